/* Limit: VecSetType() clears a vector's default generator with its old type, and VecSetRandom() then fails.
   Versions: from 3.20 on. Test: CheckOthersBecomeOurs() in tests/vec/ghosts.c. */
#include "compat/vec/random.h"

#include <petsc/private/vecimpl.h>

PetscErrorCode VecRestoreRandomType(Vec v)
{
  return v->defaultrandtype ? PETSC_SUCCESS : PetscStrallocpy(PETSCRANDER48, &v->defaultrandtype);
}
