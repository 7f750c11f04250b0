/* PETSc does not count all changes to the values of a BAIJ or SBAIJ: not MatRetrieveValues(), a write through a kept
   pointer, anything done to the diagonal block of a parallel one, or in older versions MatSeqBAIJRestoreArray().
   Nor does a MAIJ count those to the AIJ inside it. */
#pragma once

#include "sys/sellhipimpl.h"

#include <petscmat.h>

/* Of this rank's values, without converting them; 0 for a matrix of any other type. */
PETSC_INTERN PetscErrorCode MatHashBlockedValues(Mat A, uint64_t *hash);
