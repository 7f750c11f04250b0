#include "device/pages.h"

#include "device/device.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Below this a system call costs more than clearing. */
enum { SMALLEST_MAPPING = 1 << 20 };

static SellHipStatus Map(size_t bytes, int flags, void **memory)
{
  if (bytes < SMALLEST_MAPPING) *memory = calloc(bytes + 1, 1);
  else *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  if (*memory && *memory != MAP_FAILED) return SELLHIP_OK;
  *memory = NULL;
  return SellHipFail(SELLHIP_OUT_OF_MEMORY, "The host could not allocate %zu bytes", bytes);
}

SellHipStatus SellHipPagesReserve(size_t bytes, void **memory)
{
  return Map(bytes, MAP_NORESERVE, memory);
}

/* This is only a hint, so its failure is none. */
void SellHipPagesWillFill(void *memory, size_t bytes)
{
  const size_t ahead = -(uintptr_t)memory % SELLHIP_HUGE_PAGE;

#if defined(MADV_HUGEPAGE)
  if (bytes >= ahead + SELLHIP_HUGE_PAGE)
    (void)madvise((char *)memory + ahead, (bytes - ahead) / SELLHIP_HUGE_PAGE * SELLHIP_HUGE_PAGE, MADV_HUGEPAGE);
#endif
}

SellHipStatus SellHipPagesAllocate(size_t bytes, void **memory)
{
  SellHipTry(Map(bytes, 0, memory));
  SellHipPagesWillFill(*memory, bytes);
  return SELLHIP_OK;
}

void SellHipPagesRelease(void *memory, size_t bytes)
{
  if (bytes < SMALLEST_MAPPING) free(memory);
  else if (memory) (void)munmap(memory, bytes);
}
