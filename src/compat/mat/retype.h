#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN void MatAIJWrapDestroy(Mat A, PetscBool is_parallel);
/* Whether A is a plain or sellhip matrix whose destructor PETSc has wrapped in one of its own. */
PETSC_INTERN PetscErrorCode MatSeqAIJHasOuterDestroy(Mat A, PetscBool *has);

/* For the outermost destructor, which has nothing left to do if A is only changing its type and `done` is set. */
PETSC_INTERN PetscErrorCode MatAIJSetAside(Mat A, PetscBool *done);
/* For a constructor: the plain AIJ that holds what A held before this change of type, or NULL. */
PETSC_INTERN PetscErrorCode MatAIJGetSetAside(Mat A, Mat *holder);
PETSC_INTERN PetscErrorCode MatAIJDropSetAside(Mat A);
/* For AIJ's constructor. */
PETSC_INTERN PetscErrorCode MatAIJTakeBack(Mat A);
