/* One cycle from a zero guess. */
#pragma once

#include "ksp/pc/amg/level.h"

/* x = M b, or M^T b. Collective, and takes `status` as comm/halo.h does. */
PETSC_INTERN PetscErrorCode AmgApplyCycle(AmgHierarchy *hierarchy, PetscBool is_transposed, const PetscScalar *b,
                                          PetscScalar *x, SellHipStatus *status);
