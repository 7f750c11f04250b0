#include "ksp/pc/amg/products.h"

#include "comm/shortage.h"
#include "mat/product/chain.h"
#include "mat/product/ghosts.h"

static PetscErrorCode Raise(SellHipStatus status)
{
  PetscFunctionBegin;
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Share(const SellHipParallelCsr *M, SellHipStatus status)
{
  return SellHipShareFailure(M->row_layout->comm, Raise(status));
}

static PetscErrorCode TakeResult(Chain *chain, const SellHipParallelCsr *M, SellHipCsr *last, SellHipCsr **result)
{
  SellHipStatus status;

  PetscFunctionBegin;
  PetscCall(ChainFinishPattern(chain));
  status  = chain->status;
  *result = SellHipCsrShare(last);
  PetscCall(ChainDestroy(chain));
  PetscCall(Share(M, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgMultiplyOnce(SellHipParallelCsr *M, const SellHipCsr *rows, SellHipCsr *X, SellHipCsr **result)
{
  Chain chain = {.is_eager = PETSC_TRUE};

  PetscFunctionBegin;
  PetscCall(ChainAddLeftFactor(&chain, M, rows, &X));
  PetscCall(TakeResult(&chain, M, X, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgMultiplyTransposedOnce(SellHipParallelCsr *M, const SellHipCsr *transpose, SellHipCsr *X,
                                         SellHipCsr **result)
{
  Chain chain = {.is_eager = PETSC_TRUE};

  PetscFunctionBegin;
  PetscCall(ChainAddTransposedLeftFactor(&chain, M, transpose, &X));
  PetscCall(TakeResult(&chain, M, X, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgFetchRows(SellHipParallelCsr *M, SellHipCsr *X, SellHipCsr **result)
{
  Chain chain = {.is_eager = PETSC_TRUE};

  PetscFunctionBegin;
  if (M->row_layout->size > 1) PetscCall(ChainAddGhostRows(&chain, M, X, &X));
  PetscCall(TakeResult(&chain, M, X, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddGalerkinProducts(AmgLevel *level)
{
  AmgGalerkin *const galerkin  = &level->galerkin;
  const Factor       factors[] = {{.matrix = &level->A.csr}, {.matrix = &level->P.csr}};

  PetscFunctionBegin;
  PetscCall(AmgMatrixConnect(&level->P));
  galerkin->chain = (Chain){.is_eager = PETSC_TRUE, .status = AmgMatrixProvideAdjoint(&level->P)};
  PetscCall(ChainAddFactors(&galerkin->chain, 2, factors, &galerkin->product));
  galerkin->result = galerkin->product;
  PetscCall(ChainAddTransposedLeftFactor(&galerkin->chain, &level->P.csr, level->P.adjoint, &galerkin->result));
  PetscCall(ChainFinishPattern(&galerkin->chain));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestrictGross(AmgLevel *level, AmgLevel *coarse)
{
  PetscScalar  *fine_gross = NULL, *coarse_gross = NULL;
  SellHipStatus status = SellHipBufferUse(level->smoother.gross, &fine_gross);

  PetscFunctionBegin;
  if (!status) status = SellHipBufferProvide(AmgLevelLayout(coarse)->n, &coarse->smoother.gross, &coarse_gross);
  PetscCall(AmgMatrixMultiplyAdjoint(&level->P, PETSC_TRUE, fine_gross, coarse_gross, &status));
  SellHipBufferRelease(&level->smoother.gross);
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestrictFields(AmgLevel *level, AmgLevel *coarse)
{
  AmgFields     from = {0}, to = {0};
  SellHipStatus status = AmgLevelProvideFields(level, &from);

  PetscFunctionBegin;
  if (!status) status = AmgLevelProvideFields(coarse, &to);
  PetscCall(AmgMatrixMultiplyAdjoint(&level->P, PETSC_TRUE, from.field, to.field, &status));
  PetscCall(AmgMatrixMultiplyAdjoint(&level->P, PETSC_TRUE, from.ones, to.ones, &status));
  SellHipCall(status);
  SellHipCall(AmgForItems(AmgFinishField, &to, AmgLevelLayout(coarse)->n));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The products' patterns stay, for new values, but their values would be much of the hierarchy's memory. */
PetscErrorCode AmgFormCoarseMatrix(AmgLevel *level, AmgLevel *coarse)
{
  AmgGalerkin *const galerkin = &level->galerkin;
  const PetscLayout  layout   = level->P.csr.column_layout;

  PetscFunctionBegin;
  PetscCall(galerkin->result ? ChainRun(&galerkin->chain) : AddGalerkinProducts(level));
  PetscCall(Share(&level->A.csr, galerkin->chain.status));
  SellHipBufferRelease(&galerkin->product->value);
  if (!coarse->A.csr.rows) {
    PetscCall(SellHipParallelCsrFromGlobal(layout, layout, galerkin->result, &coarse->A.csr));
    PetscCall(AmgMatrixConnect(&coarse->A));
  } else SellHipCsrShareValues(coarse->A.csr.rows, galerkin->result);
  SellHipBufferRelease(&galerkin->result->value);
  PetscCall(RestrictGross(level, coarse));
  if (level->has_fields) PetscCall(RestrictFields(level, coarse));
  PetscFunctionReturn(PETSC_SUCCESS);
}
