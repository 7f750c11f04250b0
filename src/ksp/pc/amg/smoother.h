/* Every smoother is a few steps of damped Jacobi: those of Chebyshev's are damped by the inverse roots of its polynomial. */
#pragma once

#include "ksp/pc/amg/level.h"

/* From the level's present values. Also finds whether single precision can hold them. */
PETSC_INTERN PetscErrorCode AmgSetUpSmoother(const AmgSettings *settings, int depth, AmgLevel *level);
