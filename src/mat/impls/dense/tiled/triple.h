/* Products of three matrices. */
#pragma once

#include "sys/sellhipimpl.h"

/* Takes the product if one is dense and one is ours. */
PETSC_INTERN PetscErrorCode MatProductSetFromOptions_TripleWithDense(Mat C);
