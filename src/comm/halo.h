/* Moves the entries of a vector that other ranks need, and nothing else, between devices. They pass through host
   buffers, so MPI need not know of GPUs. A rank's ghosts are the columns of its off-diagonal block.

   An exchange has two halves, and device work launched between them overlaps it. Both are collective, and take
   `status`, the outcome of the work so far. A rank that has failed still takes part, and sends NaN. */
#pragma once

#include "sys/sellhipimpl.h"

typedef struct _n_SellHipHalo *SellHipHalo;

/* Collective. Keeps *halo if every rank's ghosts are as they were, and fails on all ranks or none. */
PETSC_INTERN PetscErrorCode SellHipHaloUpdate(PetscLayout columns, PetscInt ghost_count, const PetscInt ghost_column[],
                                              SellHipHalo *halo);
PETSC_INTERN PetscErrorCode SellHipHaloDestroy(SellHipHalo *halo);
/* Collective. Raises `error`, a product's outcome. The first product after an update builds the mirrors, so there the
   ranks also share their failures and shortages. The halo is NULL if the update failed. */
PETSC_INTERN PetscErrorCode SellHipHaloFinishProduct(SellHipHalo halo, PetscBool transposed, PetscErrorCode error);
/* The exchanges below do this themselves. */
PETSC_INTERN SellHipStatus SellHipHaloUnspill(SellHipHalo halo);
/* On the device. */
PETSC_INTERN PetscScalar *SellHipHaloGhosts(SellHipHalo halo);

/* For whoever sends more than one scalar for each entry. */
typedef struct {
  PetscSF         sf; /* from the shared entries as roots to the ghosts as leaves */
  PetscInt        shared_count, ghost_count;
  const PetscInt *shared_index; /* on the device */
} SellHipHaloRoutes;

PETSC_INTERN SellHipHaloRoutes SellHipHaloGetRoutes(SellHipHalo halo);

/* Fills the ghosts from the owners' x. */
PETSC_INTERN PetscErrorCode SellHipHaloFetchBegin(SellHipHalo halo, const PetscScalar *x, SellHipStatus *status);
PETSC_INTERN PetscErrorCode SellHipHaloFetchEnd(SellHipHalo halo, SellHipStatus *status);
/* Adds the ghosts to the owners' y. */
PETSC_INTERN PetscErrorCode SellHipHaloReturnBegin(SellHipHalo halo, SellHipStatus *status);
PETSC_INTERN PetscErrorCode SellHipHaloReturnEnd(SellHipHalo halo, PetscScalar *y, SellHipStatus *status);
