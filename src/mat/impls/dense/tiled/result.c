#include "mat/impls/dense/tiled/result.h"

#include <petsc/private/matimpl.h>

static PetscErrorCode CheckOperands(const Mat_Product *product, Mat C)
{
  const Mat      A = product->A, B = product->B;
  const PetscInt k_of_a = (product->type == MATPRODUCT_AtB ? A->rmap : A->cmap)->N;
  const PetscInt k_of_b = (product->type == MATPRODUCT_ABt ? B->cmap : B->rmap)->N;
  PetscBool      alike  = PETSC_TRUE;

  PetscFunctionBegin;
  PetscCheck(C != A && C != B, PetscObjectComm((PetscObject)C), PETSC_ERR_ARG_IDN,
             "The result of a dense product must be a different matrix from its operands");
  PetscCheck(k_of_a == k_of_b, PetscObjectComm((PetscObject)C), PETSC_ERR_ARG_SIZ,
             "The product %s sums over %" PetscInt_FMT " entries of A but %" PetscInt_FMT " of B",
             MatProductTypes[product->type], k_of_a, k_of_b);
  if (product->type == MATPRODUCT_AtB) PetscCall(PetscLayoutCompare(A->rmap, B->rmap, &alike));
  PetscCheck(alike, PetscObjectComm((PetscObject)C), PETSC_ERR_ARG_SIZ,
             "The product AtB needs the rows of A and B divided among the ranks in the same way");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductSetUpDense(Mat C, MatType type)
{
  const Mat_Product *product = C->product;
  const PetscLayout  rows    = product->type == MATPRODUCT_AtB ? product->A->cmap : product->A->rmap;
  const PetscLayout  columns = product->type == MATPRODUCT_ABt ? product->B->rmap : product->B->cmap;

  PetscFunctionBegin;
  PetscCall(CheckOperands(product, C));
  PetscCall(MatProductShapeDense(C, rows, columns, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductShapeDense(Mat C, PetscLayout rows, PetscLayout columns, MatType type)
{
  PetscBool is_dense = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)C, &is_dense, MATSEQDENSE, MATMPIDENSE, ""));
  if (is_dense && C->preallocated) {
    PetscCheck(C->rmap->n == rows->n && C->rmap->N == rows->N && C->cmap->N == columns->N, PETSC_COMM_SELF,
               PETSC_ERR_ARG_SIZ,
               "The result must be %" PetscInt_FMT " x %" PetscInt_FMT ", with %" PetscInt_FMT " rows on this rank",
               rows->N, columns->N, rows->n);
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatSetSizes(C, rows->n, columns->n, rows->N, columns->N));
  if (!is_dense) {
    PetscErrorCode (*const symbolic)(Mat) = C->ops->productsymbolic;

    PetscCall(MatSetType(C, type));
    C->ops->productsymbolic = symbolic;
  }
  PetscCall(MatSetUp(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}
