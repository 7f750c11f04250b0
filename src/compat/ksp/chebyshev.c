/* Limit: while KSPCHEBYSHEV iterates it keeps a work vector in the place of the solution, and after an error it would
   free that vector twice and the solution never.
   Versions: 3.18 to 3.26. Test: tests/faults/multigrid.c. */
#include "compat/ksp/workarounds.h"
#include "ksp/wrap.h"

static PetscErrorCode KSPSolve_Chebyshev_SellHip(KSP ksp, PetscErrorCode (*parent)(KSP))
{
  const Vec      solution = ksp->vec_sol;
  PetscErrorCode error;

  PetscFunctionBegin;
  error        = parent(ksp);
  ksp->vec_sol = solution;
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPRegisterChebyshev_SellHip(void)
{
  return SellHipKSPOverrideSolve(KSPCHEBYSHEV, KSPSolve_Chebyshev_SellHip);
}
