/* PtAP, RARt and ABC with a dense operand, as two products. PETSc would chain them too, but it runs the second through
   the result's own host method, whatever the operands are. */
#include "mat/impls/dense/tiled/triple.h"

#include "mat/impls/dense/tiled/result.h"
#include "mat/impls/dense/tiled/subclass.h"
#include "mat/impls/sell/parent.h"

static PetscErrorCode Multiply(MatProductType type, Mat A, Mat B, Mat *C)
{
  PetscFunctionBegin;
  PetscCall(MatProductCreate(A, B, NULL, C));
  PetscCall(MatProductSetType(*C, type));
  PetscCall(MatProductSetFromOptions(*C));
  PetscCall(MatProductSymbolic(*C));
  PetscCall(MatProductNumeric(*C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Chain(const Mat_Product *product, Mat *inner, Mat *outer)
{
  PetscFunctionBegin;
  if (product->type == MATPRODUCT_PtAP) {
    PetscCall(Multiply(MATPRODUCT_AB, product->A, product->B, inner));
    PetscCall(Multiply(MATPRODUCT_AtB, product->B, *inner, outer));
  } else if (product->type == MATPRODUCT_RARt) {
    PetscCall(Multiply(MATPRODUCT_AB, product->B, product->A, inner));
    PetscCall(Multiply(MATPRODUCT_ABt, *inner, product->B, outer));
  } else {
    PetscCall(Multiply(MATPRODUCT_AB, product->B, product->C, inner));
    PetscCall(Multiply(MATPRODUCT_AB, product->A, *inner, outer));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductNumeric_Triple(Mat C)
{
  Mat            inner = NULL, outer = NULL;
  PetscErrorCode error;

  PetscFunctionBegin;
  error = Chain(C->product, &inner, &outer);
  if (!error) error = MatCopy(outer, C, SAME_NONZERO_PATTERN);
  PetscCall(MatDestroy(&outer));
  PetscCall(MatDestroy(&inner));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductSymbolic_Triple(Mat C)
{
  const Mat_Product *product = C->product;
  const PetscBool    is_abc  = (PetscBool)(product->type == MATPRODUCT_ABC);
  const PetscLayout  outer   = product->type == MATPRODUCT_PtAP ? product->B->cmap : product->B->rmap;
  const bool         is_tiled =
      MatIsDenseTiled(product->A) || MatIsDenseTiled(product->B) || (is_abc && MatIsDenseTiled(product->C));

  PetscFunctionBegin;
  PetscCall(MatProductShapeDense(C, is_abc ? product->A->rmap : outer, is_abc ? product->C->cmap : outer,
                                 is_tiled ? MATDENSETILED : MATDENSE));
  C->ops->productnumeric = MatProductNumeric_Triple;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductSetFromOptions_TripleWithDense(Mat C)
{
  const Mat_Product *product    = C->product;
  const Mat          operands[] = {product->A, product->B, product->C};
  bool               has_dense = false, has_ours = false;

  PetscFunctionBegin;
  if (product->type != MATPRODUCT_PtAP && product->type != MATPRODUCT_RARt && product->type != MATPRODUCT_ABC)
    PetscFunctionReturn(PETSC_SUCCESS);
  for (int i = 0; i < (product->type == MATPRODUCT_ABC ? 3 : 2); i++) {
    PetscBool is_dense, is_sellhip;

    PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)operands[i], &is_dense, MATSEQDENSE, MATMPIDENSE, ""));
    PetscCall(MatIsSellHip(operands[i], &is_sellhip));
    has_dense |= is_dense;
    has_ours |= is_sellhip || MatIsDenseTiled(operands[i]);
  }
  if (has_dense && has_ours) C->ops->productsymbolic = MatProductSymbolic_Triple;
  PetscFunctionReturn(PETSC_SUCCESS);
}
