#include "sys/prefault.h"

#include "device/bulk.h"
#include "device/pages.h"

enum { WORDS_PER_PAGE = 4096 / sizeof(uint64_t) };

static PetscErrorCode (*parent_malloc)(size_t, PetscBool, int, const char[], const char[], void **);

static uint64_t TouchPages(const void *block, int64_t first, int64_t end)
{
  for (int64_t word = first; word < end; word += WORDS_PER_PAGE) ((uint64_t *)block)[word] = 0;
  return 0;
}

static PetscErrorCode PetscMalloc_Prefault(size_t bytes, PetscBool clears, int line, const char function[],
                                           const char file[], void **block)
{
  if (bytes < SELLHIP_HUGE_PAGE) return parent_malloc(bytes, clears, line, function, file, block);
  PetscFunctionBegin;
  PetscCall(parent_malloc(bytes, PETSC_FALSE, line, function, file, block));
  SellHipPagesWillFill(*block, bytes);
  (void)SellHipBulkSum(TouchPages, *block, (int64_t)(bytes / sizeof(uint64_t)));
  if (clears) PetscCall(PetscMemzero(*block, bytes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* In a thread-safe PETSc, other threads read the pointer meanwhile. */
void SellHipPrefaultBegin(void)
{
  if (PetscDefined(HAVE_THREADSAFETY)) return;
  parent_malloc = PetscTrMalloc;
  PetscTrMalloc = PetscMalloc_Prefault;
}

void SellHipPrefaultEnd(void)
{
  if (PetscTrMalloc == PetscMalloc_Prefault) PetscTrMalloc = parent_malloc;
}
