/* Every kind of product, on any number of ranks, is a chain of stages. A stage makes one matrix on the device from
   others: its pattern when it is added, and its values whenever the chain runs. */
#pragma once

#include "comm/csr.h"
#include "mat/impls/aij/rmerge/product.h"

typedef struct Stage Stage;

typedef struct {
  PetscErrorCode (*numeric)(Stage *stage, SellHipStatus *status);
  PetscErrorCode (*destroy)(Stage *stage);
} StageOps;

struct Stage {
  const StageOps   *ops;
  const SellHipCsr *input[2];
  void             *data; /* freed with the stage */
  Stage            *next;
};

/* Set the first two, and the rest to zero. After a failure, which `status` keeps, the matrices are NULL or incomplete and
   the stages only take part in their exchanges. So the ranks need to compare notes only at the end. */
typedef struct {
  PetscBool     by_vendor;
  PetscBool     is_eager; /* each stage gets its values along with its pattern, which saves the first run */
  SellHipStatus status;
  Stage        *first, *last;
} Chain;

PETSC_INTERN PetscErrorCode ChainAdd(Chain *chain, const StageOps *ops, size_t data_bytes,
                                     const SellHipCsr *first_input, const SellHipCsr *second_input, Stage **stage);
/* A product is only counted until the next stage is added, or this is called. */
PETSC_INTERN PetscErrorCode ChainFinishPattern(Chain *chain);
PETSC_INTERN PetscErrorCode ChainRun(Chain *chain);
PETSC_INTERN PetscErrorCode ChainDestroy(Chain *chain);

/* The chain owns each result. */
PETSC_INTERN PetscErrorCode ChainAddTranspose(Chain *chain, const SellHipCsr *input, SellHipCsr **result);
PETSC_INTERN PetscErrorCode ChainAddProduct(Chain *chain, PetscBool by_vendor, const SellHipCsr *left,
                                            const SellHipCsr *right, SellHipCsr **result);
PETSC_INTERN PetscErrorCode ChainAddGlobalColumns(Chain *chain, const SellHipParallelCsr *input, SellHipCsr **result);
/* For an input whose columns are this rank's part of `layout`. */
PETSC_INTERN PetscErrorCode ChainAddShiftedColumns(Chain *chain, const SellHipCsr *input, PetscLayout layout,
                                                   SellHipCsr **result);
/* The sums of the rows of `input` that the rows of a pattern on the host name. */
PETSC_INTERN PetscErrorCode ChainAddRowSums(Chain *chain, const SellHipCsrView *pattern, const SellHipCsr *input,
                                            SellHipCsr **result);

/* NULL for a stage of another kind. */
PETSC_INTERN const SellHipProduct *StageGetProduct(const Stage *stage);
