#include "compat/ksp/register.h"

#include "ksp/wrap.h"

PetscErrorCode KSPRegisterWorkarounds_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(KSPRegisterHostBound_SellHip());
  PetscCall(PCRegisterExactName_SellHip());
  PetscCall(PCRegisterBlockSolves_SellHip());
  PetscCall(PCRegisterFieldSplit_SellHip());
  PetscCall(PCRegisterMG_SellHip());
  PetscCall(KSPRegisterHostVectorUsers_SellHip());
  PetscFunctionReturn(PETSC_SUCCESS);
}
