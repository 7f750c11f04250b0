#include "ksp/offload/gains.h"

#include "ksp/pc/amg/replace.h"

#include <petsc/private/kspimpl.h>

enum { LEAST_ITERATIONS = 10 };

PetscErrorCode KSPIteratesEnough(KSP ksp, PetscBool *enough)
{
  PetscBool only_applies;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp, &only_applies, KSPPREONLY, "none", ""));
  *enough = (PetscBool)(!only_applies && ksp->max_it >= LEAST_ITERATIONS);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A PC that has no type yet will get a factor, or block Jacobi. */
PetscErrorCode PCRunsOnDevice(PC pc, PetscBool *runs)
{
  PetscBool     is_factor, is_in_place = PETSC_FALSE;
  MatSolverType package = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)pc, &is_factor, PCILU, PCICC, ""));
  if (is_factor) {
    PetscCall(PCFactorGetUseInPlace(pc, &is_in_place));
    PetscCall(PCFactorGetMatSolverType(pc, &package));
    *runs = (PetscBool)(!is_in_place &&
                        (!package || !strcmp(package, MATSOLVERPETSC) || !strcmp(package, MATSOLVERSELLHIP)));
  } else {
    PetscCall(PetscObjectTypeCompareAny((PetscObject)pc, runs, PCNONE, PCJACOBI, PCPBJACOBI, PCVPBJACOBI, PCSOR,
                                        PCBJACOBI, PCASM, PCMG, PCGAMG, PCFIELDSPLIT, PCCOMPOSITE, PCKSP, ""));
    if (!*runs) PetscCall(PCIsSellHipAMG(pc, runs));
    if (!((PetscObject)pc)->type_name) *runs = PETSC_TRUE;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
