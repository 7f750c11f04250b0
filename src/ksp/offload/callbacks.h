/* A program's monitors and convergence tests may mix the solver's vectors with their own. So a solver that is
   gathered, or whose x is a nest, shows them the program's operators and vectors, and builds its solutions and
   residuals like those. */
#pragma once

#include "ksp/offload/vectors.h"

/* Around a solve, while its vectors are swapped. */
PETSC_INTERN PetscErrorCode OffloadWrapCallbacks(KSP ksp, const OffloadVectors *vectors);
PETSC_INTERN void           OffloadUnwrapCallbacks(KSP ksp);
/* Whether the latest solve has kept sending x to all ranks for them. */
PETSC_INTERN PetscBool OffloadHasServedCallbacks(KSP ksp);
