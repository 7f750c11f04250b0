/* Copies the entries of the program's matrices into a sellhip matrix, as far as they have changed. */
#pragma once

#include "comm/gather.h"

/* One matrix, or else each rank's sequential blocks, which then lie along the diagonal and must be gathered. */
typedef struct {
  const SellHipGather *gather; /* NULL if the rows stay on their ranks */
  Mat                  whole;
  PetscInt             block_count;
  const Mat           *blocks;
  PetscBool has_inodes; /* whether a gathered copy is to look for them, which takes a pass over its pattern */
} OffloadSource;

/* Collective. `copy` is NULL or came from here. If it has the pattern it gets the values, and *fresh is NULL. Else that
   is a new copy. */
PETSC_INTERN PetscErrorCode OffloadCopyEntries(const OffloadSource *source, Mat copy, Mat *fresh);
