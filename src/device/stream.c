#include "device/stream.h"

#include "device/device.h"

SellHipStatus SellHipEventCreate(SellHipEvent *event)
{
  *event = NULL;
  return SellHipDeviceRuntime()->create_event(event);
}

/* A failure to release means a broken device, which the next call that can report it will. */
void SellHipEventDestroy(SellHipEvent *event)
{
  if (event && *event) {
    (void)SellHipDeviceRuntime()->destroy_event(*event);
    *event = NULL;
  }
}

SellHipStatus SellHipEventRecord(SellHipEvent event, SellHipStream stream)
{
  return SellHipDeviceRuntime()->record_event(event, stream);
}

SellHipStatus SellHipEventWait(SellHipEvent event)
{
  return SellHipDeviceRuntime()->wait_for_event(event);
}

SellHipStatus SellHipStreamWait(SellHipStream stream, SellHipEvent event)
{
  return SellHipDeviceRuntime()->order_after_event(stream, event);
}

SellHipStatus SellHipPinnedAllocate(size_t bytes, void **memory)
{
  *memory = NULL;
  return bytes ? SellHipDeviceRuntime()->allocate_pinned(bytes, memory) : SELLHIP_OK;
}

void SellHipPinnedRelease(void *memory)
{
  if (memory) (void)SellHipDeviceRuntime()->release_pinned(memory);
}
