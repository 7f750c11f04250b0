#include "mat/impls/sell/mult.h"

#include "mat/impls/sell/mpisellhip.h"
#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/seqsellhip.h"
#include "sys/log.h"
#include "vec/impls/sellhip/access.h"

#include <petsc/private/vecimpl.h>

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

static PetscErrorCode NoteStaging(Mat A, Vec x, Vec y)
{
  Mat_SellHip *context     = NULL;
  PetscBool    x_is_staged = PETSC_FALSE, y_is_staged = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(SellHipVecIsStaged(x, &x_is_staged));
  PetscCall(SellHipVecIsStaged(y, &y_is_staged));
  PetscCall(MatSellHipGetContext(A, &context));
  context->staged_vectors = (PetscBool)(x_is_staged || y_is_staged);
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
  if (MatSellHipIsBoundToCpu(A)) PetscCall(MultiplyOnHost(A, operation, x, addend, y));
  else if (MatSellHipIsParallel(A)) PetscCall(MatMPISellHipMultiply(A, operation, x, addend, y));
  else PetscCall(MatSeqSellHipMultiply(A, operation, x, addend, y));
  if (!MatSellHipIsBoundToCpu(A)) PetscCall(NoteStaging(A, x, y));
  PetscCall(SellHipLogWait());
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
