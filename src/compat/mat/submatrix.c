/* Limit: MPIAIJ gives its submatrices a destructor that calls ours and then frees what MAT_REUSE_MATRIX needs, even if
   the matrix is only changing its type. So that destructor is wrapped in turn. And it refills a copy of the whole
   matrix without raising its state, which would leave the mirrors stale.
   Versions: all. Test: tests/mat/retype.c. */
#include "compat/mat/submatrix.h"

#include "compat/mat/retype.h"
#include "mat/impls/sell/parent.h"

static PetscErrorCode (*petsc_create)(Mat, PetscInt, const IS[], const IS[], MatReuse, Mat *[]);
static PetscErrorCode (*petsc_destroy)(Mat);

static PetscErrorCode MatDestroy_Submatrix_SellHip(Mat A)
{
  PetscBool done = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MatAIJSetAside(A, &done));
  if (!done) PetscCall(petsc_destroy(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WrapDestroy(Mat part)
{
  PetscBool has_outer = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MatSeqAIJHasOuterDestroy(part, &has_outer)); /* a copy of the whole matrix has none */
  if (!has_outer) PetscFunctionReturn(PETSC_SUCCESS);
  petsc_destroy      = part->ops->destroy;
  part->ops->destroy = MatDestroy_Submatrix_SellHip;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreateSubMatrices_MPIAIJ_SellHip(Mat A, PetscInt count, const IS rows[], const IS columns[],
                                                          MatReuse reuse, Mat *parts[])
{
  PetscFunctionBegin;
  PetscCall(petsc_create(A, count, rows, columns, reuse, parts));
  for (PetscInt i = 0; i < count; i++) {
    PetscBool is_sellhip;

    PetscCall(MatIsSellHip((*parts)[i], &is_sellhip));
    if (reuse == MAT_INITIAL_MATRIX) PetscCall(WrapDestroy((*parts)[i]));
    else if (is_sellhip) PetscCall(PetscObjectStateIncrease((PetscObject)(*parts)[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatMPIAIJWrapSubmatrices(Mat A)
{
  petsc_create              = A->ops->createsubmatrices;
  A->ops->createsubmatrices = MatCreateSubMatrices_MPIAIJ_SellHip;
}
