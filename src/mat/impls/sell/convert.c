#include "mat/impls/sell/convert.h"

#include "mat/impls/sell/install.h"

/* With an empty options database, or -matconvert_type would send this call back to its caller. */
static PetscErrorCode ConvertWithoutOptions(Mat A, MatType type, MatReuse reuse, Mat *B)
{
  const PetscOptions options = ((PetscObject)A)->options;
  PetscOptions       none;
  PetscErrorCode     error;

  PetscFunctionBegin;
  PetscCall(PetscOptionsCreate(&none));
  ((PetscObject)A)->options = none;
  error                     = MatConvert(A, type, reuse, B);
  ((PetscObject)A)->options = options;
  if (!error && (*B) != A && ((PetscObject)*B)->options == none) ((PetscObject)*B)->options = options;
  PetscCall(PetscOptionsDestroy(&none));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Older versions take an MPIBAIJ apart to convert it, and so free arrays that a colouring of it points into. They
   also lose its ghost block if it ignores new entries. */
static PetscErrorCode ConvertUnharmed(Mat A, MatType type, MatReuse reuse, Mat *B)
{
  PetscBool is_at_risk = PETSC_FALSE;
  Mat       copy       = NULL;

  PetscFunctionBegin;
  if (PETSC_VERSION_LT(3, 26, 0) && reuse == MAT_INITIAL_MATRIX)
    PetscCall(PetscObjectTypeCompare((PetscObject)A, MATMPIBAIJ, &is_at_risk));
  if (is_at_risk) {
    PetscCall(MatDuplicate(A, MAT_COPY_VALUES, &copy));
    PetscCall(MatSetOption(copy, MAT_NEW_NONZERO_LOCATIONS, PETSC_TRUE));
  }
  PetscCall(ConvertWithoutOptions(copy ? copy : A, type, reuse, B));
  PetscCall(MatDestroy(&copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* seqaij or mpiaij, as `type` says or else as A is. */
static PetscErrorCode ChooseParent(Mat A, MatType type, MatType *parent)
{
  PetscBool   wants_seq, wants_mpi, is_mpi;
  PetscMPIInt size;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)A), &size));
  PetscCall(PetscStrbeginswith(type, "seq", &wants_seq));
  PetscCall(PetscStrbeginswith(type, "mpi", &wants_mpi));
  PetscCall(PetscStrbeginswith(((PetscObject)A)->type_name, "mpi", &is_mpi));
  *parent = !wants_seq && (wants_mpi || is_mpi || size > 1) ? MATMPIAIJ : MATSEQAIJ;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* B's pattern grows where it must. MatCopy() would copy by position, or drop B's null spaces and options. */
static PetscErrorCode CopyEntries(Mat A, Mat B)
{
  PetscFunctionBegin;
  PetscCheck(A->rmap->N == B->rmap->N && A->cmap->N == B->cmap->N, PetscObjectComm((PetscObject)A), PETSC_ERR_ARG_SIZ,
             "The matrix to be reused has other sizes: convert with MAT_INITIAL_MATRIX");
  PetscCall(MatZeroEntries(B));
  PetscCall(MatSetOption(B, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  for (PetscInt row = A->rmap->rstart; row < A->rmap->rend; row++) {
    const PetscScalar *values;
    const PetscInt    *columns;
    PetscInt           count;

    PetscCall(MatGetRow(A, row, &count, &columns, &values));
    PetscCall(MatSetValues(B, 1, &row, count, columns, values, INSERT_VALUES));
    PetscCall(MatRestoreRow(A, row, &count, &columns, &values));
  }
  PetscCall(MatAssemblyBegin(B, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(B, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CopyInto(Mat A, MatType parent, Mat B)
{
  PetscBool is_aij;
  Mat       plain = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)A, parent, &is_aij));
  if (!is_aij) PetscCall(ConvertUnharmed(A, parent, MAT_INITIAL_MATRIX, &plain));
  PetscCall(CopyEntries(is_aij ? A : plain, B));
  PetscCall(MatDestroy(&plain));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatConvert_AIJ_SellHip(Mat A, MatType type, MatReuse reuse, Mat *B)
{
  MatType   parent = NULL;
  PetscBool is_sellhip, derives_from_parent, is_parent;

  PetscFunctionBegin;
  PetscCall(ChooseParent(A, type, &parent));
  PetscCall(MatIsSellHip(A, &is_sellhip));
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)A, parent, &derives_from_parent));
  PetscCall(PetscObjectTypeCompare((PetscObject)A, parent, &is_parent));
  if (reuse == MAT_REUSE_MATRIX) PetscCall(CopyInto(A, parent, *B));
  else if (is_parent || (is_sellhip && derives_from_parent)) {
    if (reuse == MAT_INITIAL_MATRIX) PetscCall(MatDuplicate(A, MAT_COPY_VALUES, B));
    if (is_parent) PetscCall(MatSellHipInstall(*B));
  } else {
    PetscCall(ConvertUnharmed(A, parent, reuse, B));
    PetscCall(MatSellHipInstall(*B));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatConvert_SellHip_Any(Mat A, MatType type, MatReuse reuse, Mat *B)
{
  const MatType parent = MatSellHipIsParallel(A) ? MATMPIAIJ : MATSEQAIJ;
  PetscBool     wants_aij, wants_parent;
  Mat           plain = A;

  PetscFunctionBegin;
  PetscCall(PetscStrcmp(type, MATAIJ, &wants_aij));
  PetscCall(PetscStrcmp(type, parent, &wants_parent));
  wants_parent = (PetscBool)(wants_parent || wants_aij);
  if (wants_parent && reuse == MAT_REUSE_MATRIX) {
    PetscCall(CopyEntries(A, *B));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (reuse != MAT_INPLACE_MATRIX) {
    PetscCall(MatDuplicate(A, MAT_COPY_VALUES, &plain));
    PetscCall(MatPropagateSymmetryOptions(A, plain));
  }
  PetscCall(MatSellHipUninstall(plain));
  if (wants_parent) *B = plain;
  else {
    const PetscErrorCode error = ConvertWithoutOptions(plain, type, reuse, B);

    if (reuse != MAT_INPLACE_MATRIX) PetscCall(MatDestroy(&plain));
    else if (error) PetscCall(MatSellHipInstall(A));
    PetscCall(error);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
