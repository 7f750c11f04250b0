/* A KSP makes its work vectors as its b and x are. So where those are on the host, copies on the device take their
   places for the length of its set-up and of each solve. */
#pragma once

#include "ksp/offload/swap.h"

#include <petscksp.h>

/* It starts as zeros. */
typedef struct {
  OffloadSwap b, x;
} OffloadVectors;

/* Collective. A solver that has not moved gets the copies too, if its matrix is sellhip and it gains from them. */
PETSC_INTERN PetscErrorCode OffloadSwapVectors(KSP ksp, PetscBool is_moved, PetscBool with_entries,
                                               OffloadVectors *vectors);
PETSC_INTERN PetscErrorCode OffloadRestoreVectors(KSP ksp, PetscBool with_solution, OffloadVectors *vectors);
