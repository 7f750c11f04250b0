/* Gives the dense result of a product its sizes and storage, and `type` unless it is dense already. */
#pragma once

#include "sys/sellhipimpl.h"

/* For AB, AtB and ABt, whose operands it checks too. */
PETSC_INTERN PetscErrorCode MatProductSetUpDense(Mat C, MatType type);
PETSC_INTERN PetscErrorCode MatProductShapeDense(Mat C, PetscLayout rows, PetscLayout columns, MatType type);
