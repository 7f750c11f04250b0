#include "mat/impls/sell/mult.h"

#include "comm/shortage.h"
#include "mat/impls/sell/mpisellhip.h"
#include "mat/impls/sell/options.h"
#include "mat/impls/sell/seqsellhip.h"
#include "sys/log.h"
#include "vec/impls/sellhip/access.h"

#include <petsc/private/vecimpl.h>

enum { X, ADDEND, Y, VECTORS };

/* AIJ has no Hermitian product of its own. */
static PetscErrorCode MultiplyHermitianOnHost(Mat A, Vec x, Vec addend, Vec y)
{
  Vec conjugate_x, product;

  PetscFunctionBegin;
  PetscCall(VecDuplicate(x, &conjugate_x));
  PetscCall(VecDuplicate(y, &product));
  PetscCall(VecCopy(x, conjugate_x));
  PetscCall(VecConjugate(conjugate_x));
  PetscCall(MatSellHipParentOps(A)->multtranspose(A, conjugate_x, product));
  PetscCall(VecConjugate(product));
  if (addend) PetscCall(VecAXPY(product, 1, addend));
  PetscCall(VecCopy(product, y));
  PetscCall(VecDestroy(&product));
  PetscCall(VecDestroy(&conjugate_x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyOnHost(Mat A, SellHipOperation operation, Vec x, Vec addend, Vec y)
{
  const struct _MatOps *aij = MatSellHipParentOps(A);

  PetscFunctionBegin;
  if (operation == SELLHIP_PLAIN) PetscCall(addend ? aij->multadd(A, x, addend, y) : aij->mult(A, x, y));
  else if (operation == SELLHIP_TRANSPOSE)
    PetscCall(addend ? aij->multtransposeadd(A, x, addend, y) : aij->multtranspose(A, x, y));
  else PetscCall(MultiplyHermitianOnHost(A, x, addend, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipGetMirrors(Mat A, SellHipOperator *mirrors)
{
  const SellHipSettings *settings;
  Mat                    own = A, ghost = NULL;

  PetscFunctionBegin;
  if (MatSellHipIsParallel(A)) {
    PetscCall(MatSellHipGetSettings(A, &settings)); /* which the blocks inherit */
    PetscCall(MatMPISellHipGetBlocks(A, &own, &ghost));
  }
  PetscCall(MatSeqSellHipGetMirror(own, mirrors->is_transposed, &mirrors->own));
  if (ghost) PetscCall(MatSeqSellHipGetMirror(ghost, mirrors->is_transposed, &mirrors->ghost));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The other ranks wait for this one's messages, so a failure to prepare is raised after the exchange. */
static PetscErrorCode MultiplyByMirrors(Mat A, Mat_SellHip *context, SellHipOperation operation, Vec x, Vec addend,
                                        Vec y)
{
  SellHipVecView        views[] = {[X]      = {.vector = x, .access = SELLHIP_READ},
                                   [ADDEND] = {.vector = addend == y ? NULL : addend, .access = SELLHIP_READ},
                                   [Y] = {.vector = y, .access = addend == y ? SELLHIP_READ_WRITE : SELLHIP_WRITE}};
  SellHipOperator       mirrors = {.is_transposed = (PetscBool)(operation != SELLHIP_PLAIN)};
  SellHipMultiplication product = {.columns = 1, .conjugate = operation == SELLHIP_HERMITIAN_TRANSPOSE};
  PetscErrorCode        error;
  SellHipStatus         status;

  PetscFunctionBegin;
  if (MatSellHipIsParallel(A)) PetscCall(MatMPISellHipGetHalo(A, &mirrors.halo));
  error = MatSellHipGetMirrors(A, &mirrors);
  if (!error) error = SellHipVecsOpen(VECTORS, views);
  status         = error ? SELLHIP_DEVICE_FAILURE : SELLHIP_OK;
  product.x      = SellHipBlockOfVector(views[X].array);
  product.y      = SellHipBlockOfVector(views[Y].array);
  product.addend = views[addend == y ? Y : ADDEND].array;
  PetscCall(SellHipOperatorMultiply(&mirrors, &product, &status));
  PetscCall(error);
  context->staged_vectors = (PetscBool)(views[X].route == SELLHIP_VEC_STAGED || views[Y].route == SELLHIP_VEC_STAGED);
  PetscCall(SellHipVecsClose(VECTORS, views, status));
  PetscCall(SellHipLogFlops(SellHipOperatorFlops(&mirrors, addend)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first product after an assembly builds the mirrors, so there the ranks also share their failures. */
static PetscErrorCode MultiplyOnDevice(Mat A, SellHipOperation operation, Vec x, Vec addend, Vec y)
{
  SellHipSpan    span    = {.ranks = A->rmap->size};
  Mat_SellHip   *context = NULL;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  if (span.ranks > 1) (void)SellHipSpanBegin(&span);
  error = MultiplyByMirrors(A, context, operation, x, addend, y);
  SellHipSpanEnd(&span);
  if (context->halo && !context->has_multiplied[operation != SELLHIP_PLAIN]) {
    context->has_multiplied[operation != SELLHIP_PLAIN] = PETSC_TRUE;
    error                                               = SellHipShareFailure(PetscObjectComm((PetscObject)A), error);
  }
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(Mat A, SellHipOperation operation, Vec x, Vec addend, Vec y)
{
  const PetscInt rows = (operation ? A->cmap : A->rmap)->n, columns = (operation ? A->rmap : A->cmap)->n;
  const PetscInt x_size = x->map->n, y_size = y->map->n;

  PetscFunctionBegin;
  /* For some of the products PETSc compares only the global sizes. */
  PetscCheck(x_size == columns && y_size == rows && (!addend || addend->map->n == rows), PETSC_COMM_SELF,
             PETSC_ERR_ARG_SIZ,
             "This rank's part of the product is %" PetscInt_FMT " by %" PetscInt_FMT
             ", which its vectors do not match: get them from MatCreateVecs()",
             rows, columns);
  PetscCall((MatSellHipIsBoundToCpu(A) ? MultiplyOnHost : MultiplyOnDevice)(A, operation, x, addend, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMult_SellHip(Mat A, Vec x, Vec y)
{
  return Multiply(A, SELLHIP_PLAIN, x, NULL, y);
}

static PetscErrorCode MatMultAdd_SellHip(Mat A, Vec x, Vec addend, Vec y)
{
  return Multiply(A, SELLHIP_PLAIN, x, addend, y);
}

static PetscErrorCode MatMultTranspose_SellHip(Mat A, Vec x, Vec y)
{
  return Multiply(A, SELLHIP_TRANSPOSE, x, NULL, y);
}

static PetscErrorCode MatMultTransposeAdd_SellHip(Mat A, Vec x, Vec addend, Vec y)
{
  return Multiply(A, SELLHIP_TRANSPOSE, x, addend, y);
}

static PetscErrorCode MatMultHermitianTranspose_SellHip(Mat A, Vec x, Vec y)
{
  return Multiply(A, SELLHIP_HERMITIAN_TRANSPOSE, x, NULL, y);
}

static PetscErrorCode MatMultHermitianTransposeAdd_SellHip(Mat A, Vec x, Vec addend, Vec y)
{
  return Multiply(A, SELLHIP_HERMITIAN_TRANSPOSE, x, addend, y);
}

void MatSellHipSetMultOps(struct _MatOps *ops)
{
  ops->mult                      = MatMult_SellHip;
  ops->multadd                   = MatMultAdd_SellHip;
  ops->multtranspose             = MatMultTranspose_SellHip;
  ops->multtransposeadd          = MatMultTransposeAdd_SellHip;
  ops->multhermitiantranspose    = MatMultHermitianTranspose_SellHip;
  ops->multhermitiantransposeadd = MatMultHermitianTransposeAdd_SellHip;
}
