/* Limit: told that two patterns differ, AIJ builds their union entry by entry, even where they are the same. GAMG does
   that to make its graphs symmetric. A sellhip matrix looks first, which also keeps its mirrors' layout.
   Versions: all. Test: tests/mat/traffic.c. */
#include "compat/mat/axpy.h"

#include "mat/impls/sell/parent.h"

static PetscErrorCode (*axpy_of_aij)(Mat, PetscScalar, Mat, MatStructure);

static PetscErrorCode MatAXPY_SeqSellHip(Mat Y, PetscScalar alpha, Mat X, MatStructure structure)
{
  PetscBool is_sellhip;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(Y, &is_sellhip));
  if (is_sellhip && structure == DIFFERENT_NONZERO_PATTERN) structure = UNKNOWN_NONZERO_PATTERN;
  PetscCall(axpy_of_aij(Y, alpha, X, structure));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatSeqAIJWrapAXPY(Mat A)
{
  if (!axpy_of_aij) axpy_of_aij = A->ops->axpy;
  if (A->ops->axpy == axpy_of_aij) A->ops->axpy = MatAXPY_SeqSellHip;
}
