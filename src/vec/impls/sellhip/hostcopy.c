#include "vec/impls/sellhip/hostcopy.h"

#include "sys/lock.h"

#include <search.h>

/* A tsearch() tree. On a thread-safe PETSc, threads that use nothing of ours search it too. */
static void           *copies;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static PetscErrorCode (*find_aliases)(void);

/* Ranges that overlap are equal. */
static int CompareRanges(const void *a, const void *b)
{
  const SellHipHostCopy *left = a, *right = b;

  return ((uintptr_t)left->begin >= (uintptr_t)right->end) - ((uintptr_t)left->end <= (uintptr_t)right->begin);
}

PetscErrorCode SellHipHostCopyCreate(SellHipHostCopy description, SellHipHostCopy **copy)
{
  void *node;

  PetscFunctionBegin;
  *copy = NULL;
  if (description.begin == description.end) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscNew(copy));
  **copy = description;
  SellHipLock(&lock);
  node = tsearch(*copy, &copies, CompareRanges);
  SellHipUnlock(&lock);
  PetscCheck(node, PETSC_COMM_SELF, PETSC_ERR_MEM, "The host is out of memory");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Aliases often outlive the array, so the last of them frees the record. */
static PetscErrorCode FreeIfUnused(SellHipHostCopy *copy)
{
  PetscFunctionBegin;
  if (!copy->owner && !copy->aliases) PetscCall(PetscFree(copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipHostCopyDestroy(SellHipHostCopy **copy)
{
  PetscFunctionBegin;
  if (!*copy) PetscFunctionReturn(PETSC_SUCCESS);
  SellHipLock(&lock);
  tdelete(*copy, &copies, CompareRanges);
  SellHipUnlock(&lock);
  (*copy)->owner = NULL;
  PetscCall(FreeIfUnused(*copy));
  *copy = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipHostCopy *Find(const PetscScalar *address)
{
  SellHipHostCopy *const *node, *copy;

  SellHipLock(&lock);
  node = tfind(&(SellHipHostCopy){.begin = address, .end = address + 1}, &copies, CompareRanges);
  copy = node ? *node : NULL;
  SellHipUnlock(&lock);
  return copy;
}

PetscErrorCode SellHipHostCopyAddAlias(const void *data, const PetscScalar *address, SellHipHostCopy **copy)
{
  SellHipHostCopy *const found = address ? Find(address) : NULL;

  PetscFunctionBegin;
  *copy = NULL;
  if (!found || found->data == data || found->is_hidden) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(found->use(found->owner, SELLHIP_READ));
  found->aliases++;
  *copy = found;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipHostCopyRemoveAlias(SellHipHostCopy *copy, PetscBool was_written)
{
  PetscFunctionBegin;
  if (copy->owner && was_written) PetscCall(copy->use(copy->owner, SELLHIP_READ_WRITE));
  copy->aliases--;
  PetscCall(FreeIfUnused(copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipFindAliases(void)
{
  return find_aliases ? find_aliases() : PETSC_SUCCESS;
}

void SellHipSetAliasFinder(PetscErrorCode (*find)(void))
{
  find_aliases = find;
}
