#include "ksp/pc/amg/matrix.h"

PetscErrorCode AmgMatrixConnect(AmgMatrix *M)
{
  const SellHipParallelCsr *csr = &M->csr;

  if (csr->column_layout->size == 1) return PETSC_SUCCESS;
  return SellHipHaloUpdate(csr->column_layout, csr->ghost_count, csr->ghost_column, &M->halo);
}

PetscErrorCode AmgMatrixDestroy(AmgMatrix *M)
{
  PetscFunctionBegin;
  AmgMatrixReleaseValues(M);
  PetscCall(SellHipParallelCsrDestroy(&M->csr));
  PetscCall(SellHipHaloDestroy(&M->halo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

SellHipStatus AmgMatrixNarrowValues(AmgMatrix *M)
{
  SellHipCsr *const rows = M->csr.rows;
  AmgValues         values;

  SellHipTry(SellHipBufferUse(rows->value, &values.full));
  SellHipTry(SellHipBufferProvide(rows->entries, &M->single, &values.single));
  SellHipTry(AmgForItems(AmgNarrowValue, &values, rows->entries));
  SellHipBufferRelease(&rows->value);
  return SELLHIP_OK;
}

void AmgMatrixReleaseValues(AmgMatrix *M)
{
  if (M->csr.rows) SellHipBufferRelease(&M->csr.rows->value);
  SellHipBufferRelease(&M->single);
  SellHipCsrRelease(&M->adjoint);
}

SellHipStatus AmgMatrixGetRows(const AmgMatrix *M, SellHipCsr **rows)
{
  AmgValues values;

  SellHipTry(SellHipCsrCreateLike(M->csr.rows, rows));
  SellHipCsrShareValues(*rows, M->csr.rows);
  if (!M->single) return SELLHIP_OK;
  SellHipTry(SellHipBufferUse(M->single, &values.single));
  SellHipTry(SellHipBufferProvide((*rows)->entries, &(*rows)->value, &values.full));
  return AmgForItems(AmgWidenValue, &values, (*rows)->entries);
}

SellHipStatus AmgMatrixProvideAdjoint(AmgMatrix *M)
{
  SellHipCsr   *rows = NULL;
  SellHipStatus status;

  if (M->adjoint) return SELLHIP_OK;
  status = AmgMatrixGetRows(M, &rows);
  if (!status) status = AmgCreateAdjoint(rows, &M->adjoint);
  SellHipCsrRelease(&rows);
  return status;
}

size_t AmgMatrixBytes(const AmgMatrix *M)
{
  return AmgBytes(M->csr.rows) + AmgBytes(M->adjoint) +
         (M->single ? (size_t)M->csr.rows->entries * sizeof(AmgSingle) : 0);
}

static AmgSplitVector WithGhosts(const AmgMatrix *M, const PetscScalar *own, PetscScalar *ghosts)
{
  return (AmgSplitVector){(PetscScalar *)own, M->csr.ghost_count ? ghosts : NULL, M->csr.ghosts_below,
                          M->csr.column_layout->n};
}

static AmgSplitVector WithRows(const AmgMatrix *M, const PetscScalar *own)
{
  return (AmgSplitVector){.own = (PetscScalar *)own, .owned = M->csr.row_layout->n};
}

PetscErrorCode AmgMatrixFetch(AmgMatrix *M, const PetscScalar *x, AmgSplitVector *all, SellHipStatus *status)
{
  SellHipBlock ghosts = {0};

  PetscFunctionBegin;
  if (SellHipHaloHasNeighbours(M->halo)) {
    PetscCall(SellHipHaloFetchBegin(M->halo, 1, SellHipBlockOfVector(x), status));
    PetscCall(SellHipHaloFetchEnd(M->halo, &ghosts, status));
  }
  *all = WithGhosts(M, x, ghosts.array);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgMatrixFetchBuffer(AmgMatrix *M, SellHipBuffer x, AmgSplitVector *all)
{
  PetscScalar  *own    = NULL;
  SellHipStatus status = SellHipBufferUse(x, &own);

  PetscFunctionBegin;
  PetscCall(AmgMatrixFetch(M, own, all, &status));
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgMatrixMultiply(AmgMatrix *M, const PetscScalar *x, AmgUpdate update, PetscScalar *y,
                                 SellHipStatus *status)
{
  AmgProduct product = {.y = WithRows(M, y), .update = update};

  PetscFunctionBegin;
  PetscCall(AmgMatrixFetch(M, x, &product.x, status));
  if (!*status) *status = SellHipCsrRead(M->csr.rows, &product.A);
  if (!*status) *status = SellHipBufferUse(M->single, &product.single);
  if (!*status) *status = AmgKernels()->multiply(&product);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgMatrixMultiplyAdjoint(AmgMatrix *M, PetscBool by_squares, const PetscScalar *x, PetscScalar *y,
                                        SellHipStatus *status)
{
  AmgProduct   product = {.x = WithRows(M, x)};
  SellHipBlock ghosts  = {0};

  PetscFunctionBegin;
  if (!*status) *status = AmgMatrixProvideAdjoint(M);
  if (!*status) *status = SellHipCsrRead(M->adjoint, &product.A);
  if (!*status && SellHipHaloHasNeighbours(M->halo)) *status = SellHipHaloGetGhosts(M->halo, 1, &ghosts);
  product.y = WithGhosts(M, y, ghosts.array);
  if (!*status)
    *status = by_squares ? AmgForRows(AmgMultiplyBySquares, &product, product.A) : AmgKernels()->multiply(&product);
  if (SellHipHaloHasNeighbours(M->halo)) {
    PetscCall(SellHipHaloReturnBegin(M->halo, 1, status));
    PetscCall(SellHipHaloReturnEnd(M->halo, SellHipBlockOfVector(y), status));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
