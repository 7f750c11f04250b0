/* A KSP makes its work vectors as its b and x are. So where those are on the host, or not laid out as its operator is,
   copies take their places for the length of its set-up and of each solve. */
#pragma once

#include "comm/gather.h"
#include "ksp/offload/swap.h"

#include <petscksp.h>

typedef struct {
  const SellHipGather *gather; /* of this solver, or of the one that calls it; may be NULL */
  PetscBool            is_moved;
  OffloadSwap          b, x; /* start as zeros */
} OffloadVectors;

/* Collective. A solver that has not moved gets copies on the device too, if its matrix is sellhip and it gains. */
PETSC_INTERN PetscErrorCode OffloadSwapVectors(KSP ksp, PetscBool with_entries, OffloadVectors *vectors);
PETSC_INTERN PetscErrorCode OffloadRestoreVectors(KSP ksp, PetscBool with_solution, OffloadVectors *vectors);
