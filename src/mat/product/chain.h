/* Spells a product of matrices on the device as stages. */
#pragma once

#include "mat/product/stage.h"

typedef struct {
  SellHipParallelCsr *matrix; /* which must outlive the chain */
  PetscBool           is_transposed;
} Factor;

/* Collective. Adds the product of the factors, from left to right. The result has this rank's rows, with global columns. */
PETSC_INTERN PetscErrorCode ChainAddFactors(Chain *chain, int count, const Factor factors[], SellHipCsr **result);
/* Collective. These multiply *result from the left by `rows`, whose columns are numbered as M's are, or by the transpose
   of such rows. */
PETSC_INTERN PetscErrorCode ChainAddLeftFactor(Chain *chain, SellHipParallelCsr *M, const SellHipCsr *rows,
                                               SellHipCsr **result);
PETSC_INTERN PetscErrorCode ChainAddTransposedLeftFactor(Chain *chain, SellHipParallelCsr *M,
                                                         const SellHipCsr *transpose, SellHipCsr **result);
/* Says what has run, for MatView() and -info. */
PETSC_INTERN void ChainDescribe(const Chain *chain, char text[], size_t size);
