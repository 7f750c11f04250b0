/* Limit: PETSc restores an array and goes on using it through another object, in DMCompositeGetAccess(),
   VecGetSubVector() and more, and programs do the same. The array's owner is not told, so its copy on the device would
   hide what is written there. So an object that lies in the host array of one of ours is noted as its alias.
   Versions: all. Test: tests/vec/aliases.c. */
#include "compat/vec/aliases.h"

#include "sys/lock.h"
#include "vec/impls/sellhip/hostcopy.h"

#include <petsc/private/hashmap.h>

typedef struct {
  SellHipHostCopy *copy;
  PetscObjectState unwritten;
} Alias;

static const Alias no_alias;

PETSC_HASH_MAP(HMapAlias, void *, Alias, PetscHashPointer, PetscHashEqual, no_alias)

/* Every plain vector comes here, so on a thread-safe PETSc several threads may at once. */
static PetscHMapAlias  aliases;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static PetscErrorCode Store(void *data, Alias alias)
{
  PetscErrorCode error;

  SellHipLock(&lock);
  error = PetscHMapAliasSet(aliases, data, alias);
  SellHipUnlock(&lock);
  return error;
}

static PetscErrorCode Take(void *data, Alias *alias)
{
  PetscErrorCode error;

  SellHipLock(&lock);
  error = PetscHMapAliasGet(aliases, data, alias);
  if (!error && alias->copy) error = PetscHMapAliasDel(aliases, data);
  SellHipUnlock(&lock);
  return error;
}

PetscErrorCode SellHipAliasBegin(void *data, const PetscScalar *array, PetscObjectState unwritten)
{
  Alias alias = {.unwritten = unwritten};

  PetscFunctionBegin;
  if (!aliases) PetscFunctionReturn(PETSC_SUCCESS);
  /* A conversion in place can take our destructor away, and leave a record under `data`. No state is -1. */
  PetscCall(SellHipAliasEnd(data, -1));
  PetscCall(SellHipHostCopyAddAlias(data, array, &alias.copy));
  if (alias.copy) PetscCall(Store(data, alias));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipAliasEnd(void *data, PetscObjectState state)
{
  Alias alias = no_alias;

  PetscFunctionBegin;
  if (aliases) PetscCall(Take(data, &alias));
  if (alias.copy) PetscCall(SellHipHostCopyRemoveAlias(alias.copy, (PetscBool)(state != alias.unwritten)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Finalize(void)
{
  return PetscHMapAliasDestroy(&aliases);
}

PetscErrorCode SellHipRegisterAliases(void)
{
  PetscFunctionBegin;
  PetscCall(PetscHMapAliasCreate(&aliases));
  PetscCall(PetscRegisterFinalize(Finalize));
  PetscFunctionReturn(PETSC_SUCCESS);
}
