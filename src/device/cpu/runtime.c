#include "device/cpu/runtime.h"

#include "device/device.h"
#include "device/pages.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CACHE_LINE = 64 };

static void Attach(const SellHipServices *services)
{
  (void)services;
}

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

static SellHipStatus Pin(void *memory, size_t bytes)
{
  (void)memory, (void)bytes;
  return SELLHIP_OK;
}

static SellHipStatus Unpin(void *memory)
{
  (void)memory;
  return SELLHIP_OK;
}

static SellHipStatus Transfer(SellHipStream stream, SellHipDirection direction, void *to, const void *from,
                              size_t bytes)
{
  (void)stream, (void)direction;
  return Copy(to, from, bytes);
}

static SellHipStatus NothingToDo(void)
{
  return SELLHIP_OK;
}

/* All work is done when its call returns, so every event has passed, and one serves for all. */
static SellHipStatus CreateEvent(SellHipEvent *event)
{
  static char passed;

  *event = (SellHipEvent)&passed;
  return SELLHIP_OK;
}

static SellHipStatus IgnoreEvent(SellHipEvent event)
{
  (void)event;
  return SELLHIP_OK;
}

static SellHipStatus RecordEvent(SellHipEvent event, SellHipStream stream)
{
  (void)event, (void)stream;
  return SELLHIP_OK;
}

static SellHipStatus OrderAfterEvent(SellHipStream stream, SellHipEvent event)
{
  (void)stream, (void)event;
  return SELLHIP_OK;
}

/* A launch is a call here, which a recording could not make cheaper. */
static SellHipStatus Capture(SellHipGraphBody *body, void *context, SellHipRecording *recording)
{
  (void)body, (void)context;
  *recording = NULL;
  return SELLHIP_OK;
}

static SellHipStatus RefuseRecording(SellHipRecording recording)
{
  (void)recording;
  return SellHipFail(SELLHIP_DEVICE_FAILURE, "The cpu device was given a graph that another device had captured");
}

static SellHipStatus GetWorkStream(void **stream)
{
  *stream = NULL;
  return SELLHIP_OK;
}

static SellHipStatus FindReach(const void *memory, SellHipReach *reach)
{
  (void)memory;
  *reach = SELLHIP_BOTH_REACH;
  return SELLHIP_OK;
}

const SellHipRuntime SellHipCpuRuntime = {
    .attach            = Attach,
    .count_devices     = CountDevices,
    .open              = Open,
    .close             = NothingToDo,
    .free_memory       = FreeMemory,
    .allocate          = Allocate,
    .release           = Release,
    .allocate_pinned   = Allocate,
    .release_pinned    = Release,
    .pin               = Pin,
    .unpin             = Unpin,
    .start_transfer    = Transfer,
    .copy              = Copy,
    .zero              = Zero,
    .synchronize       = NothingToDo,
    .create_event      = CreateEvent,
    .destroy_event     = IgnoreEvent,
    .record_event      = RecordEvent,
    .wait_for_event    = IgnoreEvent,
    .order_after_event = OrderAfterEvent,
    .capture           = Capture,
    .replay            = RefuseRecording,
    .destroy_recording = RefuseRecording,
    .get_work_stream   = GetWorkStream,
    .find_reach        = FindReach,
};
