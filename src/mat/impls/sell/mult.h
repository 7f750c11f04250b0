/* PETSc's six products with a vector, which are all y = addend + op(A) x. */
#pragma once

#include "comm/multiply.h"
#include "mat/impls/sell/parent.h"

PETSC_INTERN void MatSellHipSetMultOps(struct _MatOps *ops);

/* Sets the mirrors of A, on any number of ranks, that mirrors->is_transposed asks for. Not collective. */
PETSC_INTERN PetscErrorCode MatSellHipGetMirrors(Mat A, SellHipOperator *mirrors);
