/* Spells a product of matrices on the device as stages. */
#pragma once

#include "mat/product/stage.h"

typedef struct {
  SellHipParallelCsr *matrix; /* which must outlive the chain */
  PetscBool           is_transposed;
} Factor;

/* Collective. Adds the product of the factors, from left to right. The result has this rank's rows, with global columns. */
PETSC_INTERN PetscErrorCode ChainAddFactors(Chain *chain, int count, const Factor factors[], SellHipCsr **result);
/* Says what has run, for MatView() and -info. */
PETSC_INTERN void ChainDescribe(const Chain *chain, char text[], size_t size);
