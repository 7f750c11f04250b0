/* A matrix of the hierarchy, on any number of ranks. The cycle multiplies with its CSR, so nothing has to be laid out. */
#pragma once

#include "amg/launch.h"
#include "comm/csr.h"
#include "comm/halo.h"

typedef struct {
  SellHipParallelCsr csr;
  SellHipBuffer      single;  /* its values, once csr has given them up */
  SellHipCsr        *adjoint; /* of the rank's rows, once it is needed */
  SellHipHalo        halo;    /* NULL on one rank */
} AmgMatrix;

/* Collective, once `csr` has its pattern. */
PETSC_INTERN PetscErrorCode AmgMatrixConnect(AmgMatrix *M);
PETSC_INTERN PetscErrorCode AmgMatrixDestroy(AmgMatrix *M);

/* The first keeps them in single precision, and the second not at all. */
PETSC_INTERN SellHipStatus AmgMatrixNarrowValues(AmgMatrix *M);
PETSC_INTERN void          AmgMatrixReleaseValues(AmgMatrix *M);
/* A CSR with values in full precision, to release. */
PETSC_INTERN SellHipStatus AmgMatrixGetRows(const AmgMatrix *M, SellHipCsr **rows);
PETSC_INTERN SellHipStatus AmgMatrixProvideAdjoint(AmgMatrix *M);
PETSC_INTERN size_t        AmgMatrixBytes(const AmgMatrix *M);

/* Collective. x with its ghosts. */
PETSC_INTERN PetscErrorCode AmgMatrixFetchBuffer(AmgMatrix *M, SellHipBuffer x, AmgSplitVector *all);

/* These are collective, and take `status` as comm/halo.h does. */

/* x with its ghosts. */
PETSC_INTERN PetscErrorCode AmgMatrixFetch(AmgMatrix *M, const PetscScalar *x, AmgSplitVector *all,
                                           SellHipStatus *status);
/* y is the update with M x. The addend may be y. */
PETSC_INTERN PetscErrorCode AmgMatrixMultiply(AmgMatrix *M, const PetscScalar *x, AmgUpdate update, PetscScalar *y,
                                              SellHipStatus *status);
/* y = M^H x, or with the squares of M's magnitudes. */
PETSC_INTERN PetscErrorCode AmgMatrixMultiplyAdjoint(AmgMatrix *M, PetscBool by_squares, const PetscScalar *x,
                                                     PetscScalar *y, SellHipStatus *status);

/* `rows` has the rows of a square matrix, and its numbering of the columns. */
static inline SellHipStatus AmgReadRows(const SellHipParallelCsr *square, const SellHipCsr *rows, AmgRows *view)
{
  view->first_own = square->ghosts_below;
  view->first_row = square->row_layout->rstart;
  return SellHipCsrRead(rows, &view->csr);
}
