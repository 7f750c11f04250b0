/* What the copy of a BAIJ, SBAIJ or MAIJ needs besides its conversion. */
#pragma once

#include "sys/sellhipimpl.h"

#include <petscmat.h>

/* PETSc does not count all changes to the values of a BAIJ or SBAIJ: not MatRetrieveValues(), a write through a kept
   pointer, anything done to the diagonal block of a parallel one, or in older versions MatSeqBAIJRestoreArray().
   Nor does a MAIJ count those to the AIJ inside it. This hashes the rank's values, without converting them, and gives
   0 for a matrix of any other type. */
PETSC_INTERN PetscErrorCode MatHashBlockedValues(Mat A, uint64_t *hash);
/* An SBAIJ's product reads only the upper triangles of its diagonal blocks, so a program may leave the rest unset. Older
   versions convert those entries too. This puts the AIJ right, and does nothing for any other A. */
PETSC_INTERN PetscErrorCode MatMendSymmetricBlocks(Mat A, Mat converted);
