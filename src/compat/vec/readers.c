/* Limit: VecRestoreArrayRead() calls no method of a vector that is marked `petscnative`, as those that derive from seq
   and mpi are. So a mirror cannot know that an array is still being read, as by a NumPy view, and must see each write.
   The mark is therefore taken off while one is open.
   Versions: all. Test: CheckOpenForReading() in tests/vec/aliases.c. */
#include "compat/vec/readers.h"

#include "vec/impls/sellhip/mirror.h"

static PetscErrorCode (*get_array_read)(Vec, const PetscScalar **);

static PetscErrorCode VecGetArrayRead_Counted(Vec v, const PetscScalar **array)
{
  SellHipMirror *holder = NULL;

  PetscFunctionBegin;
  PetscCall(get_array_read(v, array));
  PetscCall(SellHipMirrorGetHolder(v, &holder));
  if (holder->placed) PetscFunctionReturn(PETSC_SUCCESS);
  holder->open_for_reading++;
  v->petscnative = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecRestoreArrayRead_Counted(Vec v, PETSC_UNUSED const PetscScalar **array)
{
  SellHipMirror *holder = NULL;

  PetscFunctionBegin;
  /* An alias of this array may be written and destroyed before anything else looks for it. */
  PetscCall(SellHipFindAliases());
  PetscCall(SellHipMirrorGetHolder(v, &holder));
  if (holder->open_for_reading > 0 && !holder->placed) holder->open_for_reading--;
  v->petscnative = (PetscBool)!holder->open_for_reading;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void VecCountReaders(Vec v)
{
  if (!VecHasMirror_SellHip(v)) return;
  get_array_read           = v->ops->getarrayread;
  v->ops->getarrayread     = VecGetArrayRead_Counted;
  v->ops->restorearrayread = VecRestoreArrayRead_Counted;
}
