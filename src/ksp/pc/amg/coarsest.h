/* The direct solve: a product with the inverse, of which each rank keeps the rows that it has of the matrix. */
#pragma once

#include "ksp/pc/amg/level.h"

/* From the level's present values and gross. */
PETSC_INTERN PetscErrorCode AmgInvert(AmgLevel *level);
