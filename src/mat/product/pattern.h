/* Gives an AIJ matrix the pattern of a product, far sooner than PETSc's own functions would. */
#pragma once

#include "sys/sellhipimpl.h"

/* Allocates a seqaij matrix whose sizes are set, and gives the arrays that the caller must fill. */
PETSC_INTERN PetscErrorCode MatSeqAIJAllocateRows(Mat C, const PetscInt row_start[], PetscInt **column,
                                                  PetscScalar **value);
/* Collective. The same for an mpiaij and its diagonal block, from the lengths of the rows in its two blocks. */
PETSC_INTERN PetscErrorCode MatMPIAIJAllocateRows(Mat C, const PetscInt own[], const PetscInt ghosts[],
                                                  PetscInt **column, PetscScalar **value);
/* Collective. Makes C, whose sizes are set, an assembled matrix with this rank's rows as in `pattern`, which has
   global columns. It is NULL if MatSeqAIJAllocateRows() was used. */
PETSC_INTERN PetscErrorCode MatAIJSetPattern(Mat C, const SellHipCsrView *pattern);
/* Fails if C lacks a place for some entry. */
PETSC_INTERN PetscErrorCode MatCheckHoldsPattern(Mat C, const SellHipCsrView *pattern);
/* Collective. For a matrix in which no rank has set another's entries. */
PETSC_INTERN PetscErrorCode MatAssembleLocally(Mat C);
