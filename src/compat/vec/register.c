#include "compat/vec/register.h"

#include "vec/impls/sellhip/vecsellhipimpl.h"

PetscErrorCode VecRegisterWorkarounds_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(VecRegisterGhosts_SellHip());
  PetscFunctionReturn(PETSC_SUCCESS);
}
