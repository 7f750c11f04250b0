#include "ksp/plain.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/matimpl.h>
#include <petsc/private/pcimpl.h>

static PetscErrorCode (*wrapped_setup)(KSP);

void KSPNoteWrapper(PetscErrorCode (*setup)(KSP))
{
  wrapped_setup = setup;
}

PetscBool KSPScalesDiagonally(KSP ksp)
{
#if PETSC_VERSION_LT(3, 26, 0)
  return ksp->dscale;
#else
  (void)ksp;
  return PETSC_FALSE;
#endif
}

static PetscBool IsConstantAtMost(MatNullSpace space)
{
  return (PetscBool)(!space || (!space->n && !space->remove));
}

/* KSPSolve() takes the other side's null space out of b. Versions differ in which matrix they ask. */
static PetscBool RemovesConstantsAtMost(Mat A, PetscBool is_transposed)
{
  return (PetscBool)(!A || IsConstantAtMost(is_transposed ? A->nullsp : A->transnullsp));
}

static PetscBool OnlyCallsMethod(KSP ksp, PetscBool is_transposed)
{
  const PC pc = ksp->pc;

  return (PetscBool)(pc && !pc->ops->presolve && !ksp->presolve && !ksp->postsolve && !ksp->guess &&
                     !ksp->guess_knoll && !ksp->viewFinalRes && !KSPScalesDiagonally(ksp) &&
                     RemovesConstantsAtMost(pc->mat, is_transposed) && RemovesConstantsAtMost(pc->pmat, is_transposed));
}

static PetscBool MonitorTakesAnyLayout(void (*monitor)(void))
{
#if PETSC_VERSION_LT(3, 26, 0)
  if (monitor == (void (*)(void))KSPMonitorResidualShort) return PETSC_TRUE;
#endif
  return (PetscBool)(monitor == (void (*)(void))KSPMonitorResidual ||
                     monitor == (void (*)(void))KSPMonitorTrueResidual ||
                     monitor == (void (*)(void))KSPMonitorSingularValue);
}

PetscBool KSPMonitorsTakeAnyLayout(KSP ksp)
{
  for (PetscInt i = 0; i < ksp->numbermonitors; i++)
    if (!MonitorTakesAnyLayout((void (*)(void))ksp->monitor[i])) return PETSC_FALSE;
  return PETSC_TRUE;
}

PetscBool KSPConvergenceTestTakesAnyLayout(KSP ksp)
{
  return (PetscBool)(ksp->converged == KSPConvergedDefault || ksp->converged == KSPConvergedSkip ||
                     ksp->converged == KSPLSQRConvergedDefault);
}

/* One that has no type yet will get one of PETSc's. */
PetscBool KSPTakesAnyLayout(KSP ksp, PetscBool is_transposed)
{
  return (PetscBool)((ksp->ops->setup == wrapped_setup || !((PetscObject)ksp)->type_name) &&
                     OnlyCallsMethod(ksp, is_transposed) && KSPMonitorsTakeAnyLayout(ksp) &&
                     KSPConvergenceTestTakesAnyLayout(ksp));
}

PetscErrorCode KSPOnlyApplies(KSP ksp, PetscBool *only_applies)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp, only_applies, KSPPREONLY, "none", ""));
  *only_applies =
      (PetscBool)(*only_applies && OnlyCallsMethod(ksp, PETSC_FALSE) && ksp->guess_zero && !ksp->numbermonitors &&
                  !ksp->viewer && !ksp->pc->mat->nullsp && !ksp->pc->mat->transnullsp);
  PetscFunctionReturn(PETSC_SUCCESS);
}
