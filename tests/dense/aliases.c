static const char help[] = "Dense matrices and vectors that share an array see each other's writes.\n";

#include "check.h"

/* On each rank. */
enum { ROWS = 3, COLUMNS = 2, ENTRIES = ROWS * COLUMNS };

static PetscErrorCode CreateVector(PetscInt n, PetscInt N, PetscScalar value, Vec *v)
{
  PetscFunctionBeginUser;
  PetscCall(VecCreate(PETSC_COMM_WORLD, v));
  PetscCall(VecSetSizes(*v, n, N));
  PetscCall(VecSetType(*v, VECSELLHIP));
  PetscCall(VecShift(*v, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateMatrix(MatType type, PetscScalar array[], Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetSizes(*A, ROWS, PETSC_DECIDE, PETSC_DETERMINE, COLUMNS));
  PetscCall(MatSetType(*A, type));
  PetscCall(MatSeqDenseSetPreallocation(*A, array));
  PetscCall(MatMPIDenseSetPreallocation(*A, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Fill(Mat A, PetscScalar value)
{
  PetscScalar *array;

  PetscFunctionBeginUser;
  PetscCall(MatDenseGetArray(A, &array));
  for (int i = 0; i < ENTRIES; i++) array[i] = value;
  PetscCall(MatDenseRestoreArray(A, &array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectVectorMean(Vec v, PetscScalar mean, const char what[])
{
  PetscScalar sum;
  PetscInt    size;

  PetscFunctionBeginUser;
  PetscCall(VecSum(v, &sum));
  PetscCall(VecGetSize(v, &size));
  Expect(sum == mean * (PetscReal)size, "%s was lost", what);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* By a product, which takes a densetiled matrix to the device. */
static PetscErrorCode ExpectMatrixMean(Mat A, PetscScalar mean, const char what[])
{
  Vec ones, sums;

  PetscFunctionBeginUser;
  PetscCall(CreateVector(PETSC_DECIDE, COLUMNS, 1, &ones));
  PetscCall(CreateVector(ROWS, PETSC_DETERMINE, 0, &sums));
  PetscCall(MatMult(A, ones, sums));
  PetscCall(ExpectVectorMean(sums, mean * COLUMNS, what));
  PetscCall(VecDestroy(&sums));
  PetscCall(VecDestroy(&ones));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* It is scaled without a transfer, and by a kernel, only if it is on the device. */
static PetscErrorCode ExpectOnDevice(Mat A, PetscScalar mean)
{
  PetscInt64 transfers, launches;

  PetscFunctionBeginUser;
  PetscCall(ExpectMatrixMean(A, mean, "The last write"));
  transfers = Transfers();
  launches  = Counter(SELLHIP_COUNTER_LAUNCHES);
  PetscCall(MatScale(A, 2));
  Expect(DeviceIs("cpu") || (Transfers() == transfers && Counter(SELLHIP_COUNTER_LAUNCHES) > launches),
         "The matrix is not on the device");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckMatrixInVector(MatType type, PetscBool by_placing)
{
  PetscScalar *array;
  PetscInt64   transfers;
  Vec          v;
  Mat          A;

  PetscFunctionBeginUser;
  PetscCall(CreateVector(ENTRIES, PETSC_DETERMINE, 1, &v));
  PetscCall(VecGetArray(v, &array));
  PetscCall(CreateMatrix(type, by_placing ? NULL : array, &A));
  if (by_placing) PetscCall(MatDensePlaceArray(A, array));
  PetscCall(VecRestoreArray(v, &array));
  PetscCall(ExpectVectorMean(v, 1, "The first value"));
  PetscCall(MatScale(A, 3));
  PetscCall(ExpectVectorMean(v, 3, "A write to the matrix"));
  PetscCall(VecShift(v, 1));
  PetscCall(ExpectMatrixMean(A, 4, "A write to the vector"));
  PetscCall(Fill(A, 5));
  PetscCall(by_placing ? MatDenseResetArray(A) : MatDestroy(&A));
  PetscCall(ExpectVectorMean(v, 5, "The last write to the matrix"));
  transfers = Transfers();
  PetscCall(VecShift(v, 1));
  Expect(Transfers() == transfers, "The vector has not returned to the device");
  PetscCall(MatDestroy(&A));
  PetscCall(VecDestroy(&v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckOthersInMatrix(void)
{
  PetscScalar *array;
  Vec          v;
  Mat          A, B;

  PetscFunctionBeginUser;
  PetscCall(CreateMatrix(MATDENSETILED, NULL, &A));
  PetscCall(Fill(A, 1));
  PetscCall(MatDenseGetArray(A, &array));
  PetscCall(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, ROWS, array + ROWS, &v));
  PetscCall(MatDenseRestoreArray(A, &array));
  PetscCall(ExpectMatrixMean(A, 1, "The first value"));
  PetscCall(VecSet(v, 5));
  PetscCall(ExpectMatrixMean(A, 3, "A write to a vector in the matrix"));
  PetscCall(MatScale(A, 2));
  PetscCall(ExpectVectorMean(v, 10, "A write to the matrix"));
  PetscCall(VecDestroy(&v));
  PetscCall(ExpectOnDevice(A, 6));

  PetscCall(MatDenseGetArray(A, &array));
  PetscCall(CreateMatrix(MATDENSE, array, &B));
  PetscCall(MatDenseRestoreArray(A, &array));
  PetscCall(ExpectMatrixMean(A, 12, "The second value"));
  PetscCall(Fill(B, 2));
  PetscCall(MatDestroy(&B));
  PetscCall(ExpectOnDevice(A, 2));

  PetscCall(MatDenseGetColumn(A, 1, &array));
  PetscCall(ExpectMatrixMean(A, 4, "The third value"));
  for (int i = 0; i < ROWS; i++) array[i] = 8;
  PetscCall(MatDenseRestoreColumn(A, &array));
  PetscCall(ExpectOnDevice(A, 6));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckConvertedInPlace(PetscBool in_users_array)
{
  PetscScalar array[ENTRIES];
  Mat         A;

  PetscFunctionBeginUser;
  PetscCall(CreateMatrix(MATDENSE, in_users_array ? array : NULL, &A));
  PetscCall(Fill(A, 1));
  PetscCall(MatConvert(A, MATDENSETILED, MAT_INPLACE_MATRIX, &A));
  PetscCall(ExpectMatrixMean(A, 1, "The first value"));
  for (int i = 0; i < ENTRIES; i++) array[i] = 2;
  PetscCall(in_users_array ? ExpectMatrixMean(A, 2, "A write to the program's array") : ExpectOnDevice(A, 1));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* 3 I + U U', where U has a column of ones and one of twos. */
static PetscErrorCode CheckPlainWithOurVecType(void)
{
  PetscBool is_ours;
  VecType   type;
  Vec       column, x, y;
  Mat       A, U, sum;

  PetscFunctionBeginUser;
  PetscCall(MatCreateSELLHIP(PETSC_COMM_WORLD, ROWS, ROWS, PETSC_DETERMINE, PETSC_DETERMINE, 1, NULL, 0, NULL, &A));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscCall(MatShift(A, 3));
  PetscCall(MatSetVecType(A, VECSELLHIP));
  PetscCall(CreateMatrix(MATDENSE, NULL, &U));
  PetscCall(MatSetVecType(U, VECSELLHIP));
  PetscCall(MatDenseGetColumnVecWrite(U, 0, &column));
  PetscCall(VecSet(column, 1));
  PetscCall(MatDenseRestoreColumnVecWrite(U, 0, &column));
  PetscCall(MatDenseGetColumnVec(U, 1, &column));
  PetscCall(VecShift(column, 2));
  PetscCall(MatDenseRestoreColumnVec(U, 1, &column));
  PetscCall(MatDenseGetColumnVecRead(U, 1, &column));
  PetscCall(ExpectVectorMean(column, 2, "A write to a column"));
  PetscCall(MatDenseRestoreColumnVecRead(U, 1, &column));
  PetscCall(MatGetVecType(U, &type));
  PetscCall(PetscStrcmp(type, VECSELLHIP, &is_ours));
  Expect(is_ours, "The matrix has lost its vector type");

  PetscCall(MatCreateLRC(A, U, NULL, NULL, &sum));
  PetscCall(MatCreateVecs(sum, &x, &y));
  PetscCall(VecSet(x, 1));
  PetscCall(MatMult(sum, x, y));
  PetscCall(ExpectVectorMean(y, 3 + 5 * ROWS * PetscGlobalSize, "A low-rank correction"));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&x));
  PetscCall(MatDestroy(&sum));
  PetscCall(MatDestroy(&U));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  for (int i = 0; i < 4; i++) PetscCall(CheckMatrixInVector(i / 2 ? MATDENSETILED : MATDENSE, (PetscBool)(i % 2)));
  PetscCall(CheckOthersInMatrix());
  PetscCall(CheckConvertedInPlace(PETSC_TRUE));
  PetscCall(CheckConvertedInPlace(PETSC_FALSE));
  PetscCall(CheckPlainWithOurVecType());
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 2}}
    output_file: ../empty.out

TEST*/
