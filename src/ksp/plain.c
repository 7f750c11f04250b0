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

static PetscBool HasConstantsAtMost(Mat A)
{
  return (PetscBool)(!A || (IsConstantAtMost(A->nullsp) && IsConstantAtMost(A->transnullsp)));
}

static PetscBool OnlyCallsMethod(KSP ksp)
{
  const PC pc = ksp->pc;

  return (PetscBool)(pc && !pc->ops->presolve && !ksp->presolve && !ksp->postsolve && !ksp->guess &&
                     !ksp->guess_knoll && !ksp->viewFinalRes && !KSPScalesDiagonally(ksp) &&
                     HasConstantsAtMost(pc->mat) && HasConstantsAtMost(pc->pmat));
}

/* One that has no type yet will get one of PETSc's. */
PetscBool KSPTakesAnyLayout(KSP ksp)
{
  return (PetscBool)((ksp->ops->setup == wrapped_setup || !((PetscObject)ksp)->type_name) && OnlyCallsMethod(ksp));
}

PetscErrorCode KSPOnlyApplies(KSP ksp, PetscBool *only_applies)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp, only_applies, KSPPREONLY, "none", ""));
  *only_applies = (PetscBool)(*only_applies && OnlyCallsMethod(ksp) && ksp->guess_zero && !ksp->numbermonitors &&
                              !ksp->viewer && !ksp->pc->mat->nullsp && !ksp->pc->mat->transnullsp);
  PetscFunctionReturn(PETSC_SUCCESS);
}
