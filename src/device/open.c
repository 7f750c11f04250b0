/* Loads modules, and opens and closes the device. Nothing else in this folder calls into it. */
#define _GNU_SOURCE /* dladdr() */
#include "device/bulk.h"
#include "device/exit.h"
#include "device/memory.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const kind_names[] = {"cpu", "hip", "cuda", "emulator"};

static const SellHipBackend *backends[SELLHIP_DEVICE_EMULATOR + 1];
static char                  module_folder[PATH_MAX] = ".";

static struct {
  SellHipWarmUp work;
  pthread_t     thread;
  bool          is_running;
} warm_up;

static SellHipServices services = {
    .allocate = SellHipAllocate,
    .release  = SellHipRelease,
    .unspill  = SellHipUnspill,
    .upload   = SellHipUpload,
    .download = SellHipDownload,
    .fail     = SellHipFail,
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
  services.counters = SellHipDeviceCounters();
  backend->runtime->attach(&services);
  backends[kind] = backend;
  return SELLHIP_OK;
}

static SellHipStatus Count(SellHipDeviceKind kind, int *count)
{
  if (!backends[kind]) SellHipTry(LoadModule(kind));
  return backends[kind]->runtime->count_devices(count);
}

/* The vendor's runtime keeps a GPU's context when we close it. A failure will come again, to whoever can report it. */
static void *WarmUp(void *unused)
{
  SellHipProperties properties;
  int               count = 0;

  for (int i = 0; i < warm_up.work.kind_count && !count; i++) {
    const SellHipDeviceKind kind = warm_up.work.kinds[i];

    if (Count(kind, &count)) count = 0;
    else if (!backends[kind]->runtime->open(&warm_up.work.request, &properties)) (void)backends[kind]->runtime->close();
  }
  return unused;
}

bool SellHipDeviceBeginWarmUp(SellHipWarmUp work)
{
  if (warm_up.is_running || SellHipDeviceCurrent()) return false;
  warm_up.work       = work;
  warm_up.is_running = !pthread_create(&warm_up.thread, NULL, WarmUp, NULL);
  return warm_up.is_running;
}

void SellHipDeviceEndWarmUp(void)
{
  if (warm_up.is_running) pthread_join(warm_up.thread, NULL);
  warm_up.is_running = false;
}

SellHipStatus SellHipDeviceCount(SellHipDeviceKind kind, int *count)
{
  SellHipDeviceEndWarmUp();
  return Count(kind, count);
}

static SellHipStatus Open(SellHipDevice opened, const SellHipOpenRequest *request)
{
  SellHipDeviceEndWarmUp();
  if (!backends[opened.kind]) SellHipTry(LoadModule(opened.kind));
  opened.backend = backends[opened.kind];
  SellHipTry(opened.backend->runtime->open(request, &opened.properties));
  SellHipDeviceSetCurrent(&opened);
  if (opened.kind != SELLHIP_DEVICE_CPU) SellHipAbandonDeviceAtExit();
  *SellHipDeviceCounters() = (SellHipCounters){0};
  return SELLHIP_OK;
}

SellHipStatus SellHipDeviceOpen(SellHipDeviceKind kind, const SellHipOpenRequest *request)
{
  return Open((SellHipDevice){.kind = kind, .name = kind_names[kind], .ordinal = request->ordinal}, request);
}

SellHipStatus SellHipDeviceOpenIdle(void)
{
  return Open((SellHipDevice){.kind = SELLHIP_DEVICE_EMULATOR, .name = "idle", .is_idle = true},
              &(SellHipOpenRequest){.wave_size = 32});
}

SellHipStatus SellHipDeviceClose(void)
{
  if (!SellHipDeviceCurrent()) return SELLHIP_OK;
  SellHipMemoryTrim();
  SellHipBulkRelease();
  SellHipDeviceSetCurrent(NULL);
  SellHipDisownDevice();
  return SellHipDeviceRuntime()->close();
}

const char *SellHipDeviceKindName(SellHipDeviceKind kind)
{
  return kind_names[kind];
}
