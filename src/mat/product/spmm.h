/* AB and AtB of a sellhip matrix and a dense one. */
#pragma once

#include "mat/impls/sell/seq/spmm.h"
#include "mat/impls/sell/context.h"

/* Takes the product on if it is one of these, and otherwise leaves C alone. */
PETSC_INTERN PetscErrorCode MatProductSetFromOptions_SellHip_Dense(Mat C);

/* One of y's strides must be 1. Fills in what the mirror tells. */
PETSC_INTERN SellHipStatus SellHipMultiplyBlock(const SellHipMatMirror *mirror, SellHipSpmm product);

typedef struct {
  const SellHipMatMirror *diagonal, *off_diagonal; /* already transposed, for AtB */
  SellHipBlock            x, y;
  int                     columns;
  bool                    transposed, pack;
} SellHipSpmmOperands;

static inline SellHipSpmm SellHipDiagonalProduct(const SellHipSpmmOperands *operands)
{
  return (SellHipSpmm){.x = operands->x, .y = operands->y, .columns = operands->columns, .pack = operands->pack};
}

/* Collective. As in mpi/halo.h, a rank whose `status` is a failure still takes part, and sends NaN. */
PETSC_INTERN PetscErrorCode SellHipMultiplyBlockInParallel(SellHipHalo halo, const SellHipSpmmOperands *operands,
                                                           SellHipStatus *status);
