/* A parallel matrix on the device, where it is its two blocks and a halo. */
#pragma once

#include "mat/impls/sell/context.h"

/* The diagonal and off-diagonal blocks, of our type and told of the parent's settings and changes. Not collective. */
PETSC_INTERN PetscErrorCode MatMPISellHipGetBlocks(Mat A, Mat *diagonal, Mat *off_diagonal);
/* Collective. */
PETSC_INTERN PetscErrorCode MatMPISellHipGetHalo(Mat A, SellHipHalo *halo);
PETSC_INTERN void           MatMPISellHipSetOps(struct _MatOps *ops);
