#include "comm/multiply.h"

static SellHipStatus MultiplyOwn(const SellHipOperator *A, const SellHipMultiplication *p)
{
  if (p->columns == 1) return SellHipMatMirrorMultiply(A->own, p->conjugate, p->x.array, p->addend, p->y.array);
  return SellHipMatMirrorMultiplyBlock(A->own, (SellHipSpmm){p->x, p->y, p->columns, false, p->pack});
}

static SellHipStatus MultiplyGhosts(const SellHipOperator *A, const SellHipMultiplication *p, SellHipBlock ghosts)
{
  const SellHipBlock x = A->is_transposed ? p->x : ghosts, y = A->is_transposed ? ghosts : p->y;
  const bool         adds = !A->is_transposed;

  if (p->columns == 1) return SellHipMatMirrorMultiply(A->ghost, p->conjugate, x.array, adds ? y.array : NULL, y.array);
  return SellHipMatMirrorMultiplyBlock(A->ghost, (SellHipSpmm){x, y, p->columns, adds, false});
}

/* The rank's own columns are multiplied while the ghosts travel. */
PetscErrorCode SellHipOperatorMultiply(const SellHipOperator *A, const SellHipMultiplication *product,
                                       SellHipStatus *status)
{
  SellHipBlock ghosts = {0};

  PetscFunctionBegin;
  if (!A->halo || !product->columns) {
    if (!*status) *status = MultiplyOwn(A, product);
  } else if (!A->is_transposed) {
    PetscCall(SellHipHaloFetchBegin(A->halo, product->columns, product->x, status));
    if (!*status) *status = MultiplyOwn(A, product);
    PetscCall(SellHipHaloFetchEnd(A->halo, &ghosts, status));
    if (!*status) *status = MultiplyGhosts(A, product, ghosts);
  } else {
    if (!*status) *status = SellHipHaloGetGhosts(A->halo, product->columns, &ghosts);
    if (!*status) *status = MultiplyGhosts(A, product, ghosts);
    PetscCall(SellHipHaloReturnBegin(A->halo, product->columns, status));
    if (!*status) *status = MultiplyOwn(A, product);
    PetscCall(SellHipHaloReturnEnd(A->halo, product->y, status));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

double SellHipOperatorFlops(const SellHipOperator *A, bool has_addend)
{
  return SellHipMatMirrorFlops(A->own, has_addend) + (A->halo ? SellHipMatMirrorFlops(A->ghost, true) : 0);
}
