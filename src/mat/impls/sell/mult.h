/* PETSc's six products with a vector, which are all y = addend + op(A) x. */
#pragma once

#include "mat/impls/sell/parent.h"

PETSC_INTERN void MatSellHipSetMultOps(struct _MatOps *ops);
