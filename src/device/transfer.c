/* Copies to, from and on the device, and their count. */
#include "device/device.h"
#include "device/stream.h"

static const SellHipTransferObserver *observer;

void SellHipObserveTransfers(const SellHipTransferObserver *new_observer)
{
  observer = new_observer;
}

void SellHipBeginTransfer(SellHipDirection direction)
{
  if (observer) observer->begin(direction);
}

SellHipStatus SellHipEndTransfer(SellHipDirection direction, size_t bytes, SellHipStatus outcome)
{
  SellHipCounters *counters = SellHipDeviceCounters();
  const bool       upward   = direction == SELLHIP_TO_DEVICE;

  *(upward ? &counters->uploads : &counters->downloads) += 1;
  *(upward ? &counters->upload_bytes : &counters->download_bytes) += (int64_t)bytes;
  if (observer) observer->end(direction, bytes);
  return outcome;
}

static SellHipStatus Transfer(SellHipStream stream, SellHipDirection direction, void *to, const void *from,
                              size_t bytes, bool wait)
{
  const SellHipRuntime *runtime = SellHipDeviceRuntime();
  SellHipStatus         status;

  if (!bytes) return SELLHIP_OK;
  if (SellHipDeviceIsHost()) return SellHipCopy(to, from, bytes); /* nothing crosses a bus, so nothing is counted */
  SellHipTry(SellHipClaimDevice());
  SellHipBeginTransfer(direction);
  status = runtime->start_transfer(stream, direction, to, from, bytes);
  if (!status && wait) status = runtime->synchronize();
  return SellHipEndTransfer(direction, bytes, status);
}

SellHipStatus SellHipStreamUpload(SellHipStream stream, void *to, const void *from, size_t bytes)
{
  return Transfer(stream, SELLHIP_TO_DEVICE, to, from, bytes, false);
}

SellHipStatus SellHipStreamDownload(SellHipStream stream, void *to, const void *from, size_t bytes)
{
  return Transfer(stream, SELLHIP_TO_HOST, to, from, bytes, false);
}

SellHipStatus SellHipUpload(void *to, const void *from, size_t bytes)
{
  return Transfer(SELLHIP_WORK_STREAM, SELLHIP_TO_DEVICE, to, from, bytes, true);
}

SellHipStatus SellHipDownload(void *to, const void *from, size_t bytes)
{
  return Transfer(SELLHIP_WORK_STREAM, SELLHIP_TO_HOST, to, from, bytes, true);
}

SellHipStatus SellHipCopy(void *to, const void *from, size_t bytes)
{
  return bytes && to != from ? SellHipDeviceRuntime()->copy(to, from, bytes) : SELLHIP_OK;
}

SellHipStatus SellHipZero(void *memory, size_t bytes)
{
  return bytes ? SellHipDeviceRuntime()->zero(memory, bytes) : SELLHIP_OK;
}

SellHipStatus SellHipSynchronize(void)
{
  return SellHipDeviceRuntime()->synchronize();
}
