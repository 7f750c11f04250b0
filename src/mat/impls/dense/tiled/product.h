/* Products with a densetiled operand. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatProductSetFromOptions_DenseTiled(Mat C);
