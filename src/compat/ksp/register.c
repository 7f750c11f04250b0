#include "compat/ksp/register.h"

#include "compat/ksp/workarounds.h"

PetscErrorCode KSPRegisterWorkarounds_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(KSPRegisterChebyshev_SellHip());
  PetscCall(KSPRegisterHostBound_SellHip());
  PetscCall(PCRegisterAdditiveSplit_SellHip());
  PetscCall(PCRegisterExactName_SellHip());
  PetscCall(PCRegisterFactorColumns_SellHip());
  PetscCall(PCRegisterFieldSplit_SellHip());
  PetscCall(PCRegisterMG_SellHip());
  PetscCall(MatRegisterLMVM_SellHip());
  PetscCall(MatRegisterSchur_SellHip());
  PetscFunctionReturn(PETSC_SUCCESS);
}
