/* The product of a matrix on any number of ranks with a vector, or with dense columns. */
#pragma once

#include "comm/halo.h"
#include "mat/impls/sell/seq/multiply.h"

/* A rank's rows, as the mirrors of its own columns and of its ghosts'. A sequential matrix has only the first. */
typedef struct {
  const SellHipMatMirror *own, *ghost;
  SellHipHalo             halo;
  PetscBool               is_transposed; /* and so are the mirrors */
} SellHipOperator;

/* y = addend + A x */
typedef struct {
  SellHipBlock x, y;
  int          columns;
  bool         pack; /* as in seq/spmm.h */

  /* For one column only. The addend may be y, or NULL for 0. */
  const PetscScalar *addend;
  bool               conjugate;
} SellHipMultiplication;

/* Collective, and takes `status` as comm/halo.h does. After a failure only the halo and is_transposed are read. */
PETSC_INTERN PetscErrorCode SellHipOperatorMultiply(const SellHipOperator *A, const SellHipMultiplication *product,
                                                    SellHipStatus *status);
/* For each column, as PETSc counts them for aij. */
PETSC_INTERN double SellHipOperatorFlops(const SellHipOperator *A, bool has_addend);
