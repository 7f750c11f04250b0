/* A column as a Vec of the matrix's vector type. While the entries are on the device, the vector is a copy made there,
   so that they need not travel; otherwise it lies in the host's array, as the parent's does. */
#include "mat/impls/dense/tiled/column.h"

#include "mat/impls/dense/tiled/access.h"

/* A transposition in place or MatSetVecType() outdates the vector. */
static PetscErrorCode PrepareVector(Mat A)
{
  Vec        *vector = &MatTiled(A)->column.vector;
  PetscLayout layout = NULL;

  PetscFunctionBegin;
  if (*vector) PetscCall(VecGetLayout(*vector, &layout));
  if (layout != A->rmap || strcmp(MatTiled(A)->column.type, A->defaultvectype) != 0) {
    PetscCall(VecDestroy(vector));
    PetscCall(MatCreateVecs(A, NULL, vector));
    PetscCall(PetscStrncpy(MatTiled(A)->column.type, A->defaultvectype, sizeof(MatTiled(A)->column.type)));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CopyOnDevice(Mat A, PetscInt number, Vec vector, PetscBool to_vector)
{
  SellHipDenseView matrix = {.matrix = A, .access = to_vector ? SELLHIP_READ : SELLHIP_READ_WRITE};
  SellHipVecView   column = {.vector = vector, .access = to_vector ? SELLHIP_WRITE : SELLHIP_READ};
  SellHipStatus    status = SELLHIP_OK;

  PetscFunctionBegin;
  PetscCall(SellHipDenseOpen(1, &matrix));
  PetscCall(SellHipVecsOpen(1, &column));
  if (matrix.rows) {
    PetscScalar *const own   = matrix.array + (size_t)number * matrix.leading;
    const size_t       bytes = (size_t)matrix.rows * sizeof(PetscScalar);

    status = to_vector ? SellHipCopy(column.array, own, bytes) : SellHipCopy(own, column.array, bytes);
  }
  PetscCall(SellHipVecsClose(1, &column, status));
  PetscCall(SellHipDenseClose(1, &matrix, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetColumn(Mat A, PetscInt number, SellHipAccess access, Vec *vector)
{
  Mat_DenseTiled *tiled   = MatTiled(A);
  Mat             local   = NULL;
  PetscInt        leading = 0;
  PetscErrorCode  error;

  PetscFunctionBegin;
  PetscCall(MatTiledCheckNoColumn(A));
  PetscCall(PrepareVector(A));
  PetscCall(MatDenseGetLocalMatrix(A, &local));
  tiled->column.is_copy = MatTiledIsOnDevice(local);
  if (tiled->column.is_copy) PetscCall(CopyOnDevice(A, number, tiled->column.vector, PETSC_TRUE));
  else {
    PetscCall(MatDenseGetLDA(local, &leading));
    PetscCall(SellHipDenseGetHost(local, access, &tiled->column.host_array));
    MatTiledHideHostArray(local, PETSC_TRUE);
    error = VecPlaceArray(tiled->column.vector,
                          tiled->column.host_array ? tiled->column.host_array + (size_t)number * leading : NULL);
    MatTiledHideHostArray(local, PETSC_FALSE);
    PetscCall(error);
  }
  if (access == SELLHIP_READ) PetscCall(VecLockReadPush(tiled->column.vector));
  tiled->column.number = number;
  tiled->column.access = access;
  *vector              = tiled->column.vector;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDenseGetColumnVec_DenseTiled(Mat A, PetscInt number, Vec *vector)
{
  return GetColumn(A, number, SELLHIP_READ_WRITE, vector);
}

static PetscErrorCode MatDenseGetColumnVecRead_DenseTiled(Mat A, PetscInt number, Vec *vector)
{
  return GetColumn(A, number, SELLHIP_READ, vector);
}

static PetscErrorCode MatDenseRestoreColumnVec_DenseTiled(Mat A, PetscInt unused, Vec *vector)
{
  Mat_DenseTiled *tiled = MatTiled(A);
  Mat             local = NULL;

  PetscFunctionBegin;
  (void)unused;
  PetscCheck(tiled->column.number >= 0, PETSC_COMM_SELF, PETSC_ERR_ORDER, "Need to call MatDenseGetColumnVec() first");
  if (tiled->column.access == SELLHIP_READ) PetscCall(VecLockReadPop(tiled->column.vector));
  if (!tiled->column.is_copy) {
    PetscCall(VecResetArray(tiled->column.vector));
    PetscCall(MatDenseGetLocalMatrix(A, &local));
    PetscCall(SellHipDenseRestoreHost(local, tiled->column.access, &tiled->column.host_array));
  } else if (tiled->column.access != SELLHIP_READ)
    PetscCall(CopyOnDevice(A, tiled->column.number, tiled->column.vector, PETSC_FALSE));
  tiled->column.number = -1;
  if (vector) *vector = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

const MatTiledMethod MatTiledColumnMethods[MAT_TILED_COLUMN_METHODS] = {
    MatTiledOverride("MatDenseGetColumnVec_C", MatDenseGetColumnVec_DenseTiled),
    MatTiledOverride("MatDenseGetColumnVecRead_C", MatDenseGetColumnVecRead_DenseTiled),
    MatTiledOverride("MatDenseGetColumnVecWrite_C", MatDenseGetColumnVec_DenseTiled),
    MatTiledOverride("MatDenseRestoreColumnVec_C", MatDenseRestoreColumnVec_DenseTiled),
    MatTiledOverride("MatDenseRestoreColumnVecRead_C", MatDenseRestoreColumnVec_DenseTiled),
    MatTiledOverride("MatDenseRestoreColumnVecWrite_C", MatDenseRestoreColumnVec_DenseTiled),
};
