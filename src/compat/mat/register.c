#include "compat/mat/register.h"

#include "compat/dm/interpolation.h"
#include "compat/mat/mat.h"

PetscErrorCode MatRegisterWorkarounds_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(MatRegisterKAIJ_SellHip());
  PetscCall(MatRegisterMatrixFree_SellHip());
  PetscCall(MatRegisterRetyping_SellHip());
  PetscCall(MatRegisterOrderings_SellHip());
  PetscCall(MatRegisterExactName_SellHip());
  PetscCall(DMRegister_SellHip());
  PetscFunctionReturn(PETSC_SUCCESS);
}
