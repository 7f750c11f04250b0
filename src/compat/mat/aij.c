/* Limit: PETSc has no registry of product algorithms, and no way to add to a type but to register it again. This is the
   one wrapper of AIJ's constructors, which gives plain and sellhip matrices our products and the other workarounds.
   Versions: all. Test: tests/product/kinds.c. */
#include "compat/mat/aij.h"

#include "compat/mat/axpy.h"
#include "compat/mat/hash.h"
#include "compat/mat/kronecker.h"
#include "compat/mat/retype.h"
#include "compat/mat/submatrix.h"
#include "compat/vec/localform.h"
#include "ksp/offload/foresee.h"
#include "mat/impls/sell/install.h"
#include "mat/product/rmerge.h"

/* Exported, but declared only in headers that PETSc does not install. */
PETSC_EXTERN PetscErrorCode MatCreate_SeqAIJ(Mat);
PETSC_EXTERN PetscErrorCode MatCreate_MPIAIJ(Mat);

/* The methods of SeqAIJ and of MPIAIJ. */
static struct _MatOps unwrapped[2], wrapped[2];

static PetscErrorCode Create(Mat A, PetscBool is_parallel)
{
  struct _MatOps before;
  PetscBool      is_plain; /* unless -mat_seqaij_type is given */

  PetscFunctionBegin;
  PetscCall(is_parallel ? MatCreate_MPIAIJ(A) : MatCreate_SeqAIJ(A));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &is_plain, MATSEQAIJ, MATMPIAIJ, ""));
  before = *A->ops;
  MatAIJWrapProducts(A, is_parallel);
  if (!is_parallel) MatSeqAIJWrapAXPY(A);
  if (is_plain) {
    MatAIJWrapDestroy(A, is_parallel);
    PetscCall(MatAIJWrapHashing(A, is_parallel));
    if (is_parallel) MatMPIAIJWrapSubmatrices(A);
    else PetscCall(MatSeqAIJWrapKronecker(A));
    unwrapped[is_parallel] = before;
    wrapped[is_parallel]   = *A->ops;
  }
  PetscCall(MatAIJTakeBack(A));
  PetscCall(OffloadForesee(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_SeqAIJ_SellHip(Mat A)
{
  return Create(A, PETSC_FALSE);
}

static PetscErrorCode MatCreate_MPIAIJ_SellHip(Mat A)
{
  return Create(A, PETSC_TRUE);
}

/* An AIJ has missed the wrapper if it is older than the registration, or has been another subclass. */
static PetscErrorCode ExtendSellHip(Mat A, PetscBool install)
{
  const PetscBool       is_parallel = MatSellHipIsParallel(A);
  const struct _MatOps *petsc       = &unwrapped[is_parallel];

  PetscFunctionBegin;
  if (install && (A->ops->productsetfromoptions == petsc->productsetfromoptions || A->ops->destroy == petsc->destroy))
    MatReplaceMethods(A, petsc, &wrapped[is_parallel]);
  if (install && !is_parallel) PetscCall(MatSeqAIJWrapKronecker(A));
  PetscCall(MatProductCompose_SellHip(A, install));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatRegisterAIJ_SellHip(void)
{
  PetscFunctionBegin;
  MatSellHipDefineExtension(ExtendSellHip);
  MatGiveVectorsLocalForms();
  PetscCall(MatRegister(MATSEQAIJ, MatCreate_SeqAIJ_SellHip));
  PetscCall(MatRegister(MATMPIAIJ, MatCreate_MPIAIJ_SellHip));
  PetscFunctionReturn(PETSC_SUCCESS);
}
