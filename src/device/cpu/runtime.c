#include "device/cpu/runtime.h"

#include "device/device.h"
#include "device/pages.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CACHE_LINE = 64 };

static SellHipStatus CountDevices(int *count)
{
  *count = 1;
  return SELLHIP_OK;
}

static SellHipStatus Open(const SellHipOpenRequest *request, SellHipProperties *properties)
{
  (void)request;
  *properties = (SellHipProperties){.name = "host", .wave_size = 1, .multiprocessors = 1, .max_threads_per_block = 1};
  return SELLHIP_OK;
}

static SellHipStatus FreeMemory(size_t *bytes)
{
  /* All of it: what is free says little, as the system gives up its caches on demand. */
  *bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  return SELLHIP_OK;
}

static SellHipStatus Allocate(size_t bytes, void **memory)
{
  const bool huge = bytes >= 2 * (size_t)SELLHIP_HUGE_PAGE;

  if (posix_memalign(memory, huge ? SELLHIP_HUGE_PAGE : CACHE_LINE, bytes))
    return SellHipFail(SELLHIP_OUT_OF_MEMORY, "The host could not allocate %zu bytes", bytes);
  if (huge) SellHipPagesWillFill(*memory, bytes); /* a streamed matrix misses the TLB at every small page */
  return SELLHIP_OK;
}

static SellHipStatus Release(void *memory)
{
  free(memory);
  return SELLHIP_OK;
}

static SellHipStatus Copy(void *to, const void *from, size_t bytes)
{
  memcpy(to, from, bytes);
  return SELLHIP_OK;
}

static SellHipStatus Zero(void *memory, size_t bytes)
{
  memset(memory, 0, bytes);
  return SELLHIP_OK;
}

static SellHipStatus NothingToDo(void)
{
  return SELLHIP_OK;
}

/* Nothing is pinned or transferred here: callers leave that out on the cpu device. */
const SellHipRuntime SellHipCpuRuntime = {
    .count_devices = CountDevices,
    .open          = Open,
    .close         = NothingToDo,
    .free_memory   = FreeMemory,
    .allocate      = Allocate,
    .release       = Release,
    .copy          = Copy,
    .zero          = Zero,
    .synchronize   = NothingToDo,
    .mark          = NothingToDo,
    .wait_for_mark = NothingToDo,
};
