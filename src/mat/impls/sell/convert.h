/* MatConvert() to and from sellhip. Both go through plain AIJ, which PETSc can convert to and from everything. */
#pragma once

#include "mat/impls/sell/parent.h"

/* A may have any type. */
PETSC_INTERN PetscErrorCode MatConvert_AIJ_SellHip(Mat A, MatType type, MatReuse reuse, Mat *B);
PETSC_INTERN PetscErrorCode MatConvert_SellHip_Any(Mat A, MatType type, MatReuse reuse, Mat *B);
