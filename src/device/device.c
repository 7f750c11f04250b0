#define _GNU_SOURCE /* dladdr() */
#include "device/device.h"

#include "device/bulk.h"
#include "device/memory.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const kind_names[] = {"cpu", "hip", "cuda", "emulator"};

static const SellHipBackend *backends[SELLHIP_DEVICE_EMULATOR + 1];
static SellHipDevice         device;
static SellHipCounters       counters;
static char                  last_failure[1024];
static char                  module_folder[PATH_MAX] = ".";

static const SellHipTransferObserver *observer;

static const SellHipServices services = {
    .allocate = SellHipAllocate,
    .release  = SellHipRelease,
    .unspill  = SellHipUnspill,
    .upload   = SellHipUpload,
    .download = SellHipDownload,
    .fail     = SellHipFail,
    .counters = &counters,
};

/* Modules lie beside the library. Its path may be relative, so resolve it before the program can change directory. */
__attribute__((constructor)) static void FindModuleFolder(void)
{
  Dl_info library;
  char    path[PATH_MAX];

  if (!dladdr(&services, &library) || !realpath(library.dli_fname, path)) return;
  *strrchr(path, '/') = '\0';
  strcpy(module_folder, path);
}

const char *SellHipModuleFolder(void)
{
  return module_folder;
}

void SellHipDeviceRegisterCpu(const SellHipBackend *backend)
{
  backends[SELLHIP_DEVICE_CPU] = backend;
}

/* A module is never unloaded: the vendors' runtimes do not survive that. */
static SellHipStatus LoadModule(SellHipDeviceKind kind)
{
  const char           *name = kind_names[kind];
  const SellHipBackend *backend;
  char                  path[PATH_MAX + 32];
  void                 *module;

  snprintf(path, sizeof(path), "%s/libsellhip-%s.so", module_folder, name);
  module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!module)
    return SellHipFail(SELLHIP_UNAVAILABLE, "the %s module does not load (%s); `make` lists the modules that it builds",
                       name, dlerror());
  backend = dlsym(module, "SellHipModuleBackend");
  if (!backend || backend->signature != SELLHIP_SIGNATURE)
    return SellHipFail(SELLHIP_UNAVAILABLE,
                       "%s was built for another version of sellhip or other scalar or index types; rebuild it", path);
  backend->runtime->attach(&services);
  backends[kind] = backend;
  return SELLHIP_OK;
}

SellHipStatus SellHipDeviceCount(SellHipDeviceKind kind, int *count)
{
  if (!backends[kind]) SellHipTry(LoadModule(kind));
  return backends[kind]->runtime->count_devices(count);
}

SellHipStatus SellHipDeviceOpen(SellHipDeviceKind kind, const SellHipOpenRequest *request)
{
  SellHipDevice opened = {.kind = kind, .name = kind_names[kind], .ordinal = request->ordinal};

  if (!backends[kind]) SellHipTry(LoadModule(kind));
  opened.backend = backends[kind];
  SellHipTry(opened.backend->runtime->open(request, &opened.properties));
  device   = opened;
  counters = (SellHipCounters){0};
  return SELLHIP_OK;
}

SellHipStatus SellHipDeviceClose(void)
{
  const SellHipBackend *backend = device.backend;

  if (!backend) return SELLHIP_OK;
  SellHipMemoryTrim();
  SellHipBulkRelease();
  device.backend = NULL;
  return backend->runtime->close();
}

const SellHipDevice *SellHipDeviceCurrent(void)
{
  return device.backend ? &device : NULL;
}

bool SellHipDeviceIsHost(void)
{
  return device.kind == SELLHIP_DEVICE_CPU;
}

const char *SellHipDeviceKindName(SellHipDeviceKind kind)
{
  return kind_names[kind];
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
  const bool upward = direction == SELLHIP_TO_DEVICE;

  *(upward ? &counters.uploads : &counters.downloads) += 1;
  *(upward ? &counters.upload_bytes : &counters.download_bytes) += (int64_t)bytes;
  if (observer) observer->end(direction, bytes);
  return outcome;
}

static SellHipStatus Transfer(SellHipDirection direction, void *to, const void *from, size_t bytes, bool wait)
{
  const SellHipRuntime *runtime = device.backend->runtime;
  SellHipStatus         status;

  if (!bytes) return SELLHIP_OK;
  if (SellHipDeviceIsHost()) return runtime->copy(to, from, bytes);
  SellHipBeginTransfer(direction);
  status = (direction == SELLHIP_TO_DEVICE ? runtime->start_upload : runtime->start_download)(to, from, bytes);
  if (!status && wait) status = runtime->synchronize();
  return SellHipEndTransfer(direction, bytes, status);
}

SellHipStatus SellHipStartUpload(void *to, const void *from, size_t bytes)
{
  return Transfer(SELLHIP_TO_DEVICE, to, from, bytes, false);
}

SellHipStatus SellHipStartDownload(void *to, const void *from, size_t bytes)
{
  return Transfer(SELLHIP_TO_HOST, to, from, bytes, false);
}

SellHipStatus SellHipUpload(void *to, const void *from, size_t bytes)
{
  return Transfer(SELLHIP_TO_DEVICE, to, from, bytes, true);
}

SellHipStatus SellHipDownload(void *to, const void *from, size_t bytes)
{
  return Transfer(SELLHIP_TO_HOST, to, from, bytes, true);
}

SellHipStatus SellHipCopy(void *to, const void *from, size_t bytes)
{
  return bytes && to != from ? device.backend->runtime->copy(to, from, bytes) : SELLHIP_OK;
}

SellHipStatus SellHipZero(void *memory, size_t bytes)
{
  return bytes ? device.backend->runtime->zero(memory, bytes) : SELLHIP_OK;
}

SellHipStatus SellHipSynchronize(void)
{
  return device.backend->runtime->synchronize();
}
