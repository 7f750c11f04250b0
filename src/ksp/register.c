#include "ksp/register.h"

#include "ksp/wrap.h"

PetscErrorCode KSPRegister_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(KSPRegisterSolvers_SellHip());
  PetscCall(PCRegisterPBJacobi_SellHip());
  PetscCall(PCRegisterASM_SellHip());
  PetscFunctionReturn(PETSC_SUCCESS);
}
