#include "device/exit.h"

#include "device/device.h"

#include <stdlib.h>

static SellHipStatus DoNothing(void)
{
  return SELLHIP_OK;
}

static SellHipStatus LeaveMemory(void *memory)
{
  (void)memory;
  return SELLHIP_OK;
}

static SellHipStatus LeaveEvent(SellHipEvent event)
{
  (void)event;
  return SELLHIP_OK;
}

static SellHipStatus LeaveRecording(SellHipRecording recording)
{
  (void)recording;
  return SELLHIP_OK;
}

static void Abandon(void)
{
  static SellHipRuntime runtime;
  static SellHipBackend backend;
  SellHipDevice         device;

  if (!SellHipDeviceCurrent() || SellHipDeviceIsHost()) return;
  device          = *SellHipDeviceCurrent();
  backend         = *device.backend;
  runtime         = *backend.runtime;
  backend.runtime = &runtime;
  device.backend  = &backend;
  runtime.close = runtime.synchronize = DoNothing;
  runtime.release = runtime.release_pinned = runtime.unpin = LeaveMemory;
  runtime.destroy_event = runtime.wait_for_event = LeaveEvent;
  runtime.destroy_recording                      = LeaveRecording;
  SellHipDeviceSetCurrent(&device);
}

/* Handlers run in the reverse of their order, so this one comes before the module's. */
void SellHipAbandonDeviceAtExit(void)
{
  (void)atexit(Abandon);
}
