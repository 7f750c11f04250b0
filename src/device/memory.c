#include "device/memory.h"

#include <search.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct Block {
  void         *memory;
  size_t        bytes;
  bool          has_spilled;
  struct Block *next_pooled;
} Block;

/* Rounding a size up to its class wastes a sixteenth at most. */
enum { CLASSES_PER_DOUBLING = 16, SMALLEST_BLOCK = 512, SIZE_CLASSES = 64 * CLASSES_PER_DOUBLING };

static SellHipMemoryPolicy policy;
static void               *blocks_in_use; /* a tsearch() tree, by address */
static Block              *pool[SIZE_CLASSES];
static size_t              bytes_pooled;

static int CompareAddresses(const void *a, const void *b)
{
  const uintptr_t left = (uintptr_t)((const Block *)a)->memory, right = (uintptr_t)((const Block *)b)->memory;

  return (left > right) - (left < right);
}

/* Rounds `bytes` up to its class. */
static int SizeClass(size_t *bytes)
{
  const size_t last  = (*bytes < SMALLEST_BLOCK ? SMALLEST_BLOCK : *bytes) - 1;
  const int    shift = 63 - __builtin_clzll(last / CLASSES_PER_DOUBLING);

  *bytes = ((last >> shift) + 1) << shift;
  return shift * CLASSES_PER_DOUBLING + (int)(last >> shift) - CLASSES_PER_DOUBLING;
}

static Block *FindBlock(void *memory)
{
  Block **found = memory ? tfind(&(Block){.memory = memory}, &blocks_in_use, CompareAddresses) : NULL;

  return found ? *found : NULL;
}

/* In use, and on the device. */
static size_t BytesHeld(void)
{
  return (size_t)(SellHipDeviceCounters()->bytes_in_use - SellHipDeviceCounters()->bytes_spilled);
}

static void FreeBlock(Block *block)
{
  /* A failure here means a broken device, which the next call that can report it will. PetscFinalize() may
     destroy an object after it has closed the device. */
  if (SellHipDeviceCurrent()) {
    const SellHipRuntime *runtime = SellHipDeviceCurrent()->backend->runtime;

    (void)(block->has_spilled ? runtime->release_pinned : runtime->release)(block->memory);
  }
  free(block);
}

static SellHipStatus OutOfMemory(size_t bytes, const char *cause)
{
  return SellHipFail(SELLHIP_OUT_OF_MEMORY,
                     "Could not allocate %zu bytes on the %s device, where sellhip already holds %lld: %s", bytes,
                     SellHipDeviceCurrent()->name, (long long)BytesHeld(), cause);
}

static SellHipStatus NewBlock(size_t bytes, Block **block)
{
  const SellHipRuntime *runtime = SellHipDeviceCurrent()->backend->runtime;
  const size_t          in_use  = BytesHeld();
  SellHipStatus         status;
  void                 *memory;

  if (policy.limit && in_use + bytes > policy.limit)
    return OutOfMemory(bytes, SellHipDeviceCurrent()->is_idle
                                  ? "this rank has left its GPU to another. Use -sellhip_gather none"
                                  : "raise -sellhip_memory_limit");
  if (policy.limit && in_use + bytes_pooled + bytes > policy.limit) SellHipMemoryTrim();
  status = runtime->allocate(bytes, &memory);
  if (status == SELLHIP_OUT_OF_MEMORY && bytes_pooled) {
    SellHipMemoryTrim();
    status = runtime->allocate(bytes, &memory);
  }
  if (status == SELLHIP_OUT_OF_MEMORY)
    return OutOfMemory(bytes, "it is full. Spread the problem over more devices, or use -sellhip_device cpu");
  SellHipTry(status);
  *block = malloc(sizeof(**block));
  if (!*block) {
    (void)runtime->release(memory);
    return OutOfMemory(bytes, "the host is out of memory");
  }
  **block = (Block){.memory = memory, .bytes = bytes};
  return SELLHIP_OK;
}

/* Pinned memory cannot be paged out, so a rank takes a quarter of the host's at most. NULL if it cannot spill. */
static Block *Spill(size_t bytes)
{
  const SellHipRuntime *runtime = SellHipDeviceCurrent()->backend->runtime;
  const size_t          most    = (size_t)sysconf(_SC_PHYS_PAGES) / 4 * (size_t)sysconf(_SC_PAGESIZE);
  const size_t          spilled = (size_t)SellHipDeviceCounters()->bytes_spilled;
  Block                *block   = policy.on_spill && spilled + bytes <= most ? malloc(sizeof(*block)) : NULL;

  if (!block) return NULL;
  *block = (Block){.bytes = bytes, .has_spilled = true};
  if (runtime->allocate_pinned(bytes, &block->memory)) {
    free(block);
    return NULL;
  }
  policy.on_spill(SellHipLastFailure());
  return block;
}

static SellHipStatus GetBlock(size_t bytes, Block **block)
{
  if (++SellHipDeviceCounters()->allocations == policy.fail_allocation)
    return OutOfMemory(bytes, "this failure was asked for");
  if (policy.pool) {
    Block **pooled = &pool[SizeClass(&bytes)];

    *block = *pooled;
    if (*block) {
      *pooled = (*block)->next_pooled;
      bytes_pooled -= bytes;
      return SELLHIP_OK;
    }
  }
  return NewBlock(bytes, block);
}

SellHipMemoryPolicy *SellHipMemoryGetPolicy(void)
{
  return &policy;
}

SellHipStatus SellHipAllocate(size_t bytes, void **memory)
{
  SellHipCounters *counters = SellHipDeviceCounters();
  Block           *block    = NULL;
  SellHipStatus    status;

  *memory = NULL;
  SellHipTry(SellHipClaimDevice());
  if (!bytes) return SELLHIP_OK;
  if (bytes > SIZE_MAX / 4) return OutOfMemory(bytes, "no device is that large");
  status = GetBlock(bytes, &block);
  if (status == SELLHIP_OUT_OF_MEMORY && !policy.may_fail) block = Spill(bytes);
  if (!block) return status;
  if (!tsearch(block, &blocks_in_use, CompareAddresses)) {
    FreeBlock(block);
    return OutOfMemory(bytes, "the host is out of memory");
  }
  if (block->has_spilled) counters->bytes_spilled += (int64_t)block->bytes;
  counters->bytes_in_use += (int64_t)block->bytes;
  counters->peak_bytes_in_use = SellHipMax(counters->peak_bytes_in_use, counters->bytes_in_use);
  *memory                     = block->memory;
  return SELLHIP_OK;
}

void SellHipRelease(void *memory)
{
  Block *const block = FindBlock(memory);
  size_t       class_bytes;
  int          size_class;

  if (!block) return;
  tdelete(block, &blocks_in_use, CompareAddresses);
  if (block->has_spilled) SellHipDeviceCounters()->bytes_spilled -= (int64_t)block->bytes;
  SellHipDeviceCounters()->bytes_in_use -= (int64_t)block->bytes;
  class_bytes = block->bytes;
  size_class  = SizeClass(&class_bytes);
  if (policy.pool && class_bytes == block->bytes && !block->has_spilled) {
    block->next_pooled = pool[size_class];
    pool[size_class]   = block;
    bytes_pooled += block->bytes;
  } else FreeBlock(block);
}

SellHipStatus SellHipUnspill(void **memory)
{
  const Block  *block = SellHipDeviceCounters()->bytes_spilled && !policy.keeps_spilled ? FindBlock(*memory) : NULL;
  SellHipStatus status;
  void         *moved;

  if (!block || !block->has_spilled) return SELLHIP_OK;
  SellHipTry(SellHipAllocate(block->bytes, &moved));
  status = SellHipCopy(moved, *memory, block->bytes);
  SellHipRelease(status ? moved : *memory);
  if (!status) *memory = moved;
  return status;
}

SellHipStatus SellHipMemoryAvailable(size_t *bytes)
{
  const size_t in_use = BytesHeld();

  SellHipTry(SellHipDeviceCurrent()->backend->runtime->free_memory(bytes));
  *bytes += bytes_pooled;
  if (policy.limit && !policy.on_spill && *bytes + in_use > policy.limit)
    *bytes = policy.limit > in_use ? policy.limit - in_use : 0;
  return SELLHIP_OK;
}

void SellHipMemoryTrim(void)
{
  for (int size_class = 0; size_class < SIZE_CLASSES; size_class++) {
    while (pool[size_class]) {
      Block *block = pool[size_class];

      pool[size_class] = block->next_pooled;
      FreeBlock(block);
    }
  }
  bytes_pooled = 0;
}
