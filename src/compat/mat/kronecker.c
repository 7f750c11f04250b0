/* Limit: MatSeqAIJKron() asks for the exact name seqaij of its right factor, and always gives a plain AIJ.
   Versions: all. Test: tests/mat/subclass.c. */
#include "compat/mat/kronecker.h"

#include "compat/mat/exactname.h"
#include "mat/impls/sell/convert.h"

static PetscErrorCode (*petsc_kronecker)(Mat, Mat, MatReuse, Mat *);

/* The product has the type of its left factor. */
static PetscErrorCode MatSeqAIJKron_SellHip(Mat A, Mat B, MatReuse reuse, Mat *C)
{
  PetscBool renamed = PETSC_FALSE, is_sellhip;

  PetscFunctionBegin;
  PetscCall(MatSellHipBeginAsAIJ(B, &renamed));
  PetscCall(MatSellHipEndAsAIJ(B, renamed, petsc_kronecker(A, B, reuse, C)));
  PetscCall(MatIsSellHip(A, &is_sellhip));
  if (is_sellhip && reuse == MAT_INITIAL_MATRIX)
    PetscCall(MatConvert_AIJ_SellHip(*C, MATSELLHIP, MAT_INPLACE_MATRIX, C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first call is for a new matrix. */
PetscErrorCode MatSeqAIJWrapKronecker(Mat A)
{
  PetscFunctionBegin;
  if (!petsc_kronecker) PetscCall(PetscObjectQueryFunction((PetscObject)A, "MatSeqAIJKron_C", &petsc_kronecker));
  PetscCall(PetscObjectComposeFunction((PetscObject)A, "MatSeqAIJKron_C", MatSeqAIJKron_SellHip));
  PetscFunctionReturn(PETSC_SUCCESS);
}
