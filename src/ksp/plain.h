/* What KSPSolve() does for a solver besides calling its method. */
#pragma once

#include "sys/sellhipimpl.h"

#include <petscksp.h>

PETSC_INTERN PetscBool KSPScalesDiagonally(KSP ksp);
/* The set-up method by which a wrapped solver is known. */
PETSC_INTERN void KSPNoteWrapper(PetscErrorCode (*setup)(KSP));
/* Whether they are PETSc's, and need no object of the program's. */
PETSC_INTERN PetscBool KSPMonitorsTakeAnyLayout(KSP ksp);
PETSC_INTERN PetscBool KSPConvergenceTestTakesAnyLayout(KSP ksp);
/* Whether b and x may come gathered: the wrapper lays them out as the operator is, and nothing else reads them. */
PETSC_INTERN PetscBool KSPTakesAnyLayout(KSP ksp, PetscBool is_transposed);
/* Whether a solve is one PCApply(), which nobody watches. */
PETSC_INTERN PetscErrorCode KSPOnlyApplies(KSP ksp, PetscBool *only_applies);
