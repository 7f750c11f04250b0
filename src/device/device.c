/* The state that every other file reads: the open device, its counters and the latest failure. */
#include "device/device.h"

#include <stdarg.h>
#include <stdio.h>

static SellHipDevice   device;
static bool            is_open;
static SellHipCounters counters;
static char            last_failure[1024];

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
