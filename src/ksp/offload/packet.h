/* Sends each rank's rows to its worker. The sender sorts the entries into the two blocks of the worker's matrix, so the
   ranks share that work, and the diagonal block arrives in place. Both calls are collective. */
#pragma once

#include "ksp/offload/entries.h"
#include "mat/product/blocks.h"

/* `pieces` are the source's matrices on this rank, as AIJ. */
PETSC_INTERN PetscErrorCode OffloadGatherMatrix(const OffloadSource *source, PetscInt count, const Blocks pieces[],
                                                Mat *gathered);
/* For the same pattern. An assembly must follow. */
PETSC_INTERN PetscErrorCode OffloadGatherValues(const OffloadSource *source, PetscInt count, const Blocks pieces[],
                                                Mat gathered);
