/* A rank's rows of an AIJ matrix, as PETSc keeps them. */
#pragma once

#include "sys/sellhipimpl.h"

enum { OWN, GHOST };

/* Borrowed from the matrix. A sequential one is its own first block, and has no second. */
typedef struct {
  PetscBool       is_sellhip;
  Mat             block[2];
  SellHipCsrView  host[2];
  const PetscInt *ghost_column;
} Blocks;

PETSC_INTERN PetscErrorCode MatGetBlocks_RMerge(Mat A, Blocks *blocks);

/* These show the changes that PETSc's states miss. */
typedef struct {
  uint64_t pattern, values;
} Hashes;

PETSC_INTERN Hashes BlocksHash(Hashes earlier, const Blocks *blocks);
/* Of this rank's part of the AIJ inside. */
PETSC_INTERN PetscErrorCode MatMAIJHash(Mat A, Hashes *hashes);

/* Tells a pattern from any other, as far as PETSc's states do. */
typedef struct {
  PetscObjectId    id, block_id;
  PetscObjectState nonzerostate;
} Stamp;

/* Takes MAIJ and virtual transposes too. */
PETSC_INTERN PetscErrorCode MatRenewStamp(Mat A, Stamp *stamp, PetscBool *has_changed);
