/* Exchanges the entries of a vector, or the rows of dense columns, of which other ranks hold ghosts. Nothing else leaves
   the device.

   An exchange has two halves, and device work launched between them overlaps it. Both are collective, and take
   `status`, the outcome of the work so far. A rank that has failed still takes part, and sends NaN. */
#pragma once

#include "csr/kernels.h"
#include "sys/sellhipimpl.h"

#include <petscsf.h>

typedef struct SellHipHaloData *SellHipHalo;

/* Collective, and does not touch the device. The ghosts may come in any order, and are quickest by owner. */
PETSC_INTERN PetscErrorCode SellHipHaloCreate(MPI_Comm comm, PetscInt ghost_count, const PetscSFNode owner[],
                                              SellHipHalo *halo);
/* The same for ghosts that are global indices of `layout`. *halo is kept if it exists, and every rank's are as before. */
PETSC_INTERN PetscErrorCode SellHipHaloUpdate(PetscLayout layout, PetscInt ghost_count, const PetscInt ghost[],
                                              SellHipHalo *halo);
PETSC_INTERN PetscErrorCode SellHipHaloDestroy(SellHipHalo *halo);
/* A rank that has none, as the only worker of a gather, may leave out its exchanges. `halo` may be NULL. */
PETSC_INTERN PetscBool SellHipHaloHasNeighbours(SellHipHalo halo);

/* The ghosts' place on the device, with `columns` scalars side by side for each. */
PETSC_INTERN SellHipStatus SellHipHaloGetGhosts(SellHipHalo halo, int columns, SellHipBlock *ghosts);
/* Fills the ghosts from the owners' x. */
PETSC_INTERN PetscErrorCode SellHipHaloFetchBegin(SellHipHalo halo, int columns, SellHipBlock x, SellHipStatus *status);
PETSC_INTERN PetscErrorCode SellHipHaloFetchEnd(SellHipHalo halo, SellHipBlock *ghosts, SellHipStatus *status);
/* Adds the ghosts to the owners' y, in the order of their ranks. */
PETSC_INTERN PetscErrorCode SellHipHaloReturnBegin(SellHipHalo halo, int columns, SellHipStatus *status);
PETSC_INTERN PetscErrorCode SellHipHaloReturnEnd(SellHipHalo halo, SellHipBlock y, SellHipStatus *status);

static inline SellHipBlock SellHipBlockOfVector(const PetscScalar *array)
{
  return (SellHipBlock){(PetscScalar *)array, 1, 0};
}
