/* The ways into a sequential matrix's host array, each of which must first bring it up to date. */
#include "mat/impls/dense/tiled/seq.h"

#include "mat/impls/dense/tiled/access.h"
#include "mat/impls/dense/tiled/arithmetic.h"

enum {
  GET_ARRAY,
  GET_READ,
  GET_WRITE,
  RESTORE_ARRAY,
  RESTORE_READ,
  RESTORE_WRITE,
  GET_COLUMN,
  RESTORE_COLUMN,
  PLACE,
  RESET,
  REPLACE,
  PREALLOCATE,
  SET_LDA,
  GET_WINDOW,
  RESTORE_WINDOW,
  QR,
  RANGE,
  RANGE_ADD,
  ADJOINT_RANGE,
  ADJOINT_RANGE_ADD,
  METHODS
};

static MatTiledMethod methods[METHODS + 1];

#define parent (MatTiledSeq.parent_ops)

static PetscErrorCode FindHost(Mat A)
{
  Mat_DenseTiled *tiled = MatTiled(A);

  PetscFunctionBegin;
  MatTiledCallParent(methods[GET_READ], (Mat, PetscScalar **), (A, &tiled->host));
  PetscCall(MatDenseGetLDA(A, &tiled->host_leading));
  if (tiled->rows != A->rmap->n || tiled->columns != A->cmap->n) {
    SellHipBufferRelease(&tiled->buffer);
    tiled->rows    = A->rmap->n;
    tiled->columns = A->cmap->n;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OpenArray(Mat A, SellHipAccess access, PetscScalar **array)
{
  PetscFunctionBegin;
  MatTiledCallParent(methods[GET_READ], (Mat, PetscScalar **), (A, array));
  PetscCall(MatTiledUseHost(A, access));
  PetscCall(MatTiledListHostArray(A));
  for (Mat_DenseTiled *tiled = MatTiled(A); tiled; tiled = tiled->owner) {
    tiled->open_arrays++;
    if (access & SELLHIP_WRITE) tiled->open_for_writing = PETSC_TRUE;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* MatDenseGetArrayWrite() comes here too, since PETSc uses it to write a part and keep the rest. */
static PetscErrorCode MatDenseGetArray_SeqDenseTiled(Mat A, PetscScalar **array)
{
  return OpenArray(A, SELLHIP_READ_WRITE, array);
}

static PetscErrorCode MatDenseGetArrayRead_SeqDenseTiled(Mat A, PetscScalar **array)
{
  return OpenArray(A, SELLHIP_READ, array);
}

static PetscErrorCode MatDenseRestoreArray_SeqDenseTiled(Mat A, PetscScalar **array)
{
  PetscFunctionBegin;
  MatTiledCallParent(methods[RESTORE_ARRAY], (Mat, PetscScalar **), (A, array));
  for (Mat_DenseTiled *tiled = MatTiled(A); tiled; tiled = tiled->owner)
    if (tiled->open_arrays && --tiled->open_arrays == 0) tiled->open_for_writing = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The parent's restores the array before it returns the column. */
static PetscErrorCode MatDenseGetColumn_SeqDenseTiled(Mat A, PetscInt column, PetscScalar **entries)
{
  PetscScalar *array = NULL;

  PetscFunctionBegin;
  MatTiledCallParent(methods[GET_COLUMN], (Mat, PetscInt, PetscScalar **), (A, column, entries));
  PetscCall(OpenArray(A, SELLHIP_READ_WRITE, &array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDenseRestoreColumn_SeqDenseTiled(Mat A, PetscScalar **entries)
{
  PetscFunctionBegin;
  PetscCall(MatDenseRestoreArray_SeqDenseTiled(A, entries));
  MatTiledCallParent(methods[RESTORE_COLUMN], (Mat, PetscScalar **), (A, entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Before the matrix moves to another host array, or reads its own in another way. */
static PetscErrorCode LeaveArray(Mat A)
{
  PetscFunctionBegin;
  PetscCall(MatTiledCheckNoColumn(A));
  PetscCall(MatTiledUseHost(A, SELLHIP_READ_WRITE));
  if (MatTiled(A)->owner) MatTiled(A)->owner->user_array = MatTiled(A)->user_array = PETSC_TRUE;
  MatTiled(A)->owner = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDensePlaceArray_SeqDenseTiled(Mat A, const PetscScalar *array)
{
  PetscFunctionBegin;
  PetscCall(LeaveArray(A));
  MatTiledCallParent(methods[PLACE], (Mat, const PetscScalar *), (A, array));
  MatTiled(A)->placed_array = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDenseResetArray_SeqDenseTiled(Mat A)
{
  PetscFunctionBegin;
  PetscCall(LeaveArray(A));
  MatTiledCallParent(methods[RESET], (Mat), (A));
  MatTiled(A)->placed_array = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDenseReplaceArray_SeqDenseTiled(Mat A, const PetscScalar *array)
{
  PetscFunctionBegin;
  PetscCall(LeaveArray(A));
  MatTiledCallParent(methods[REPLACE], (Mat, const PetscScalar *), (A, array));
  PetscCall(SellHipHostCopyDestroy(&MatTiled(A)->host_copy));
  MatTiled(A)->user_array = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSeqDenseSetPreallocation_SeqDenseTiled(Mat A, PetscScalar *array)
{
  PetscFunctionBegin;
  PetscCall(LeaveArray(A));
  PetscCall(SellHipHostCopyDestroy(&MatTiled(A)->host_copy));
  MatTiledCallParent(methods[PREALLOCATE], (Mat, PetscScalar *), (A, array));
  MatTiled(A)->user_array = (PetscBool)(array != NULL);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDenseSetLDA_SeqDenseTiled(Mat A, PetscInt leading)
{
  PetscInt old = 0;

  PetscFunctionBegin;
  if (A->preallocated) PetscCall(MatDenseGetLDA(A, &old)); /* which would otherwise allocate */
  if (leading != old) PetscCall(LeaveArray(A));
  MatTiledCallParent(methods[SET_LDA], (Mat, PetscInt), (A, leading));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDenseGetSubMatrix_SeqDenseTiled(Mat A, PetscInt first_row, PetscInt end_row,
                                                         PetscInt first_column, PetscInt end_column, Mat *window)
{
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(MatTiledCheckNoColumn(A));
  PetscCall(FindHost(A));
  PetscCall(MatTiledListHostArray(A));
  MatTiledHideHostArray(A, PETSC_TRUE);
  error = MatTiledParent(methods[GET_WINDOW], (Mat, PetscInt, PetscInt, PetscInt, PetscInt, Mat *))(
      A, first_row, end_row, first_column, end_column, window);
  MatTiledHideHostArray(A, PETSC_FALSE);
  PetscCall(error);
  if (!MatIsDenseTiled(*window)) PetscCall(MatTiledSeq.adopt(*window, PETSC_TRUE));
  MatTiled(*window)->options      = MatTiled(A)->options;
  MatTiled(*window)->owner        = MatTiled(A);
  MatTiled(*window)->first_row    = first_row;
  MatTiled(*window)->first_column = first_column;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDenseRestoreSubMatrix_SeqDenseTiled(Mat A, Mat *window)
{
  PetscErrorCode error;

  PetscFunctionBegin;
  if (*window && MatIsDenseTiled(*window) && MatTiled(*window)->owner == MatTiled(A)) MatTiled(*window)->owner = NULL;
  MatTiledHideHostArray(A, PETSC_TRUE);
  error = MatTiledParent(methods[RESTORE_WINDOW], (Mat, Mat *))(A, window);
  MatTiledHideHostArray(A, PETSC_FALSE);
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The rest read the parent's array without asking for it. */

static PetscErrorCode MatLUFactor_SeqDenseTiled(Mat A, IS rows, IS columns, const MatFactorInfo *info)
{
  PetscFunctionBegin;
  PetscCall(MatTiledUseHost(A, SELLHIP_READ_WRITE));
  PetscCall(parent.lufactor(A, rows, columns, info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCholeskyFactor_SeqDenseTiled(Mat A, IS order, const MatFactorInfo *info)
{
  PetscFunctionBegin;
  PetscCall(MatTiledUseHost(A, SELLHIP_READ_WRITE));
  PetscCall(parent.choleskyfactor(A, order, info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatQRFactor_SeqDenseTiled(Mat A, IS columns, const MatFactorInfo *info)
{
  PetscFunctionBegin;
  PetscCall(MatTiledUseHost(A, SELLHIP_READ_WRITE));
  MatTiledCallParent(methods[QR], (Mat, IS, const MatFactorInfo *), (A, columns, info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSOR_SeqDenseTiled(Mat A, Vec b, PetscReal omega, MatSORType type, PetscReal shift,
                                           PetscInt sweeps, PetscInt local_sweeps, Vec x)
{
  PetscFunctionBegin;
  PetscCall(MatTiledUseHost(A, SELLHIP_READ));
  PetscCall(parent.sor(A, b, omega, type, shift, sweeps, local_sweeps, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreateSubMatrix_SeqDenseTiled(Mat A, IS rows, IS columns, MatReuse reuse, Mat *part)
{
  PetscFunctionBegin;
  PetscCall(MatTiledUseHost(A, SELLHIP_READ));
  PetscCall(parent.createsubmatrix(A, rows, columns, reuse, part));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreateSubMatrices_SeqDenseTiled(Mat A, PetscInt count, const IS rows[], const IS columns[],
                                                         MatReuse reuse, Mat *parts[])
{
  PetscFunctionBegin;
  PetscCall(MatTiledUseHost(A, SELLHIP_READ));
  PetscCall(parent.createsubmatrices(A, count, rows, columns, reuse, parts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyRange(int method, Mat A, Vec x, Vec addend, Vec y, PetscInt first, PetscInt end)
{
  PetscFunctionBegin;
  PetscCall(MatTiledUseHost(A, SELLHIP_READ));
  if (addend)
    MatTiledCallParent(methods[method], (Mat, Vec, Vec, Vec, PetscInt, PetscInt), (A, x, addend, y, first, end));
  else MatTiledCallParent(methods[method], (Mat, Vec, Vec, PetscInt, PetscInt), (A, x, y, first, end));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultRange(Mat A, Vec x, Vec y, PetscInt first, PetscInt end)
{
  return MultiplyRange(RANGE, A, x, NULL, y, first, end);
}

static PetscErrorCode MultAddRange(Mat A, Vec x, Vec addend, Vec y, PetscInt first, PetscInt end)
{
  return MultiplyRange(RANGE_ADD, A, x, addend, y, first, end);
}

static PetscErrorCode AdjointRange(Mat A, Vec x, Vec y, PetscInt first, PetscInt end)
{
  return MultiplyRange(ADJOINT_RANGE, A, x, NULL, y, first, end);
}

static PetscErrorCode AdjointAddRange(Mat A, Vec x, Vec addend, Vec y, PetscInt first, PetscInt end)
{
  return MultiplyRange(ADJOINT_RANGE_ADD, A, x, addend, y, first, end);
}

/* The parent's would leave any type but its own without storage. */
static PetscErrorCode MatDuplicate_SeqDenseTiled(Mat A, MatDuplicateOption option, Mat *twin)
{
  PetscInt leading = 0;

  PetscFunctionBegin;
  PetscCall(MatCreate(PetscObjectComm((PetscObject)A), twin));
  PetscCall(PetscLayoutReference(A->rmap, &(*twin)->rmap));
  PetscCall(PetscLayoutReference(A->cmap, &(*twin)->cmap));
  PetscCall(MatSetType(*twin, MATSEQDENSETILED));
  MatTiled(*twin)->options = MatTiled(A)->options;
  PetscCall(MatDenseGetLDA(A, &leading));
  if (option == MAT_SHARE_NONZERO_PATTERN) PetscCall(MatDenseSetLDA(*twin, leading));
  PetscCall(MatSetUp(*twin));
  if (option == MAT_COPY_VALUES) PetscUseTypeMethod(A, copy, *twin, SAME_NONZERO_PATTERN);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void InstallOps(Mat A)
{
  A->ops->lufactor          = MatLUFactor_SeqDenseTiled;
  A->ops->choleskyfactor    = MatCholeskyFactor_SeqDenseTiled;
  A->ops->sor               = MatSOR_SeqDenseTiled;
  A->ops->createsubmatrix   = MatCreateSubMatrix_SeqDenseTiled;
  A->ops->createsubmatrices = MatCreateSubMatrices_SeqDenseTiled;
  A->ops->duplicate         = MatDuplicate_SeqDenseTiled;
  MatTiledInstallArithmetic(A);
}

static MatTiledMethod methods[METHODS + 1] = {
    [GET_ARRAY]         = MatTiledOverride("MatDenseGetArray_C", MatDenseGetArray_SeqDenseTiled),
    [GET_READ]          = MatTiledOverride("MatDenseGetArrayRead_C", MatDenseGetArrayRead_SeqDenseTiled),
    [GET_WRITE]         = MatTiledOverride("MatDenseGetArrayWrite_C", MatDenseGetArray_SeqDenseTiled),
    [RESTORE_ARRAY]     = MatTiledOverride("MatDenseRestoreArray_C", MatDenseRestoreArray_SeqDenseTiled),
    [RESTORE_READ]      = MatTiledOverride("MatDenseRestoreArrayRead_C", MatDenseRestoreArray_SeqDenseTiled),
    [RESTORE_WRITE]     = MatTiledOverride("MatDenseRestoreArrayWrite_C", MatDenseRestoreArray_SeqDenseTiled),
    [GET_COLUMN]        = MatTiledOverride("MatDenseGetColumn_C", MatDenseGetColumn_SeqDenseTiled),
    [RESTORE_COLUMN]    = MatTiledOverride("MatDenseRestoreColumn_C", MatDenseRestoreColumn_SeqDenseTiled),
    [PLACE]             = MatTiledOverride("MatDensePlaceArray_C", MatDensePlaceArray_SeqDenseTiled),
    [RESET]             = MatTiledOverride("MatDenseResetArray_C", MatDenseResetArray_SeqDenseTiled),
    [REPLACE]           = MatTiledOverride("MatDenseReplaceArray_C", MatDenseReplaceArray_SeqDenseTiled),
    [PREALLOCATE]       = MatTiledOverride("MatSeqDenseSetPreallocation_C", MatSeqDenseSetPreallocation_SeqDenseTiled),
    [SET_LDA]           = MatTiledOverride("MatDenseSetLDA_C", MatDenseSetLDA_SeqDenseTiled),
    [GET_WINDOW]        = MatTiledOverride("MatDenseGetSubMatrix_C", MatDenseGetSubMatrix_SeqDenseTiled),
    [RESTORE_WINDOW]    = MatTiledOverride("MatDenseRestoreSubMatrix_C", MatDenseRestoreSubMatrix_SeqDenseTiled),
    [QR]                = MatTiledOverride("MatQRFactor_C", MatQRFactor_SeqDenseTiled),
    [RANGE]             = MatTiledOverride("MatMultColumnRange_C", MultRange),
    [RANGE_ADD]         = MatTiledOverride("MatMultAddColumnRange_C", MultAddRange),
    [ADJOINT_RANGE]     = MatTiledOverride("MatMultHermitianTransposeColumnRange_C", AdjointRange),
    [ADJOINT_RANGE_ADD] = MatTiledOverride("MatMultHermitianTransposeAddColumnRange_C", AdjointAddRange),
};

MatTiledClass MatTiledSeq = {.name        = MATSEQDENSETILED,
                             .parent_name = MATSEQDENSE,
                             .methods     = methods,
                             .install_ops = InstallOps,
                             .find_host   = FindHost};
