/* A rank's rows of an AIJ matrix, which PETSc keeps in two blocks and the kernels take as one. A joined row has its
   entries in the order of their global columns: ghosts, the rank's own, and ghosts again. */
#pragma once

#include "sys/sellhipimpl.h"

/* Borrowed from the matrix, on the host. A sequential matrix has no ghosts. */
typedef struct {
  Mat             own_block, ghost_block;
  SellHipCsrView  own, ghost; /* a symbolic product of PETSc's has no values yet */
  PetscInt        first_own;  /* its global column */
  const PetscInt *ghost_column;
  PetscInt        ghosts_below; /* how many of them come before first_own */
} Blocks;

PETSC_INTERN PetscErrorCode MatGetBlocks_RMerge(Mat A, Blocks *blocks);

PETSC_INTERN void BlocksJoinRowStarts(const Blocks *blocks, PetscInt row_start[]);
/* Unless they are global, columns are numbered from 0 among those that the rank has. */
PETSC_INTERN void BlocksJoinColumns(const Blocks *blocks, PetscBool global, PetscInt column[]);
PETSC_INTERN void BlocksJoinValues(const Blocks *blocks, PetscScalar value[]);
/* The reverse. */
PETSC_INTERN PetscErrorCode BlocksSetValues(const Blocks *blocks, const PetscScalar value[]);
