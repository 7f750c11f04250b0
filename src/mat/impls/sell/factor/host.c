/* What the device does not factor is left to PETSc, whose elimination takes sorted rows for granted. */
#include "mat/impls/sell/factor/factorimpl.h"

#include "csr/upload.h"
#include "mat/impls/sell/seqsellhip.h"

static PetscErrorCode CreateSortedCopy(Mat A, Mat *copy)
{
  SellHipSortedPattern sorted = {0};
  SellHipCsrView       host   = {0};
  PetscScalar         *value;

  PetscFunctionBegin;
  PetscCall(MatSeqAIJGetHostCsr(A, &host));
  PetscCall(SellHipCheckHasValues(&host));
  SellHipCall(SellHipSortedPatternCreate(&host, &sorted));
  PetscCall(PetscMalloc1((size_t)host.entries + 1, &value));
  SellHipSortValues(&host, &sorted, value);
  PetscCall(MatCreate(PETSC_COMM_SELF, copy));
  PetscCall(MatSetSizes(*copy, host.rows, host.columns, host.rows, host.columns));
  PetscCall(MatSetType(*copy, MATSEQAIJ));
  PetscCall(MatSeqAIJSetPreallocationCSR(*copy, sorted.pattern.row_start, sorted.pattern.column, value));
  PetscCall(MatSetErrorIfFailure(*copy, A->erroriffailure));
  PetscCall(PetscFree(value));
  SellHipSortedPatternDestroy(&sorted);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatFactorNumeric_Sorting(Mat F, Mat A, const MatFactorInfo *info)
{
  Mat            sorted = NULL;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(CreateSortedCopy(A, &sorted));
  error = ((Mat_SellHipFactor *)F->spptr)->petsc_numeric(F, sorted, info);
  PetscCall(MatDestroy(&sorted));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunSymbolic(Mat F, Mat A, const MatFactorInfo *info)
{
  const Mat_SellHipFactor *factor    = F->spptr;
  PetscFunctionList        functions = ((PetscObject)A)->qlist;
  PetscErrorCode           error;

  PetscFunctionBegin;
  ((PetscObject)A)->qlist = NULL; /* or F would inherit the composed functions of our type */
  if (IsSymmetric(F)) error = factor->petsc_ops.iccfactorsymbolic(F, A, factor->rows, info);
  else error = factor->petsc_ops.ilufactorsymbolic(F, A, factor->rows, factor->columns, info);
  ((PetscObject)A)->qlist = functions;
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatFactorSymbolicOnHost_SellHip(Mat F, Mat A, const MatFactorInfo *info)
{
  Mat_SellHipFactor *factor = F->spptr;
  SellHipCsrView     host   = {0};
  Mat                sorted = NULL;
  PetscErrorCode     error;

  PetscFunctionBegin;
  PetscCall(PetscInfo(F, "Falling back to PETSc's factorization, on the host: %s\n", factor->host_reason));
  PetscCall(MatSeqAIJGetHostCsr(A, &host));
  if (!SellHipIsSortedOnHost(&host)) PetscCall(CreateSortedCopy(A, &sorted));
  error = RunSymbolic(F, sorted ? sorted : A, info);
  if (sorted && !error) {
    factor->petsc_numeric = *NumericMethod(F);
    *NumericMethod(F)     = MatFactorNumeric_Sorting;
  }
  PetscCall(MatDestroy(&sorted));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
