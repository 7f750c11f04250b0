/* The state that every other file reads: the open device, its counters and the latest failure. */
#include "device/device.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

static SellHipDevice   device;
static bool            is_open;
static SellHipCounters counters;

static _Thread_local char last_failure[1024];

static _Atomic uintptr_t owner; /* a thread, or 0 */
static atomic_bool       admits_any_thread;

void SellHipDeviceSetCurrent(const SellHipDevice *opened)
{
  is_open = opened;
  if (opened) device = *opened;
}

const SellHipDevice *SellHipDeviceCurrent(void)
{
  return is_open ? &device : NULL;
}

const SellHipRuntime *SellHipDeviceRuntime(void)
{
  return device.backend->runtime;
}

bool SellHipDeviceIsHost(void)
{
  return device.kind == SELLHIP_DEVICE_CPU;
}

SellHipCounters *SellHipDeviceCounters(void)
{
  return &counters;
}

SellHipStatus SellHipClaimDevice(void)
{
  const uintptr_t self  = (uintptr_t)pthread_self();
  uintptr_t       first = 0;

  if (admits_any_thread || owner == self || atomic_compare_exchange_strong(&owner, &first, self)) return SELLHIP_OK;
  return SellHipFail(SELLHIP_UNAVAILABLE,
                     "sellhip is not thread-safe, and another thread has used it. Keep its objects "
                     "to one thread, or pass -sellhip_any_thread if only one is in PETSc at a time");
}

void SellHipDeviceAdmitAnyThread(bool admits)
{
  admits_any_thread = admits;
}

void SellHipDisownDevice(void)
{
  admits_any_thread = false;
  owner             = 0;
}

SellHipStatus SellHipFail(SellHipStatus status, const char *format, ...)
{
  va_list arguments;

  va_start(arguments, format);
  vsnprintf(last_failure, sizeof(last_failure), format, arguments);
  va_end(arguments);
  return status;
}

const char *SellHipLastFailure(void)
{
  return last_failure;
}
