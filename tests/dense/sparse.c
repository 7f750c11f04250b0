static const char help[] = "sellhip times a dense matrix agrees exactly with aij's products with each column.\n";

#include "dense.h"

#include <petscksp.h>

#include <math.h>
#include <string.h>

static PetscErrorCode Multiply(PetscBool transposed, Mat A, Mat X, MatReuse reuse, Mat *Y)
{
  return (transposed ? MatTransposeMatMult : MatMatMult)(A, X, reuse, PETSC_DEFAULT, Y);
}

static PetscErrorCode CreateBlock(MatType type, Mat A, PetscBool like_rows, PetscInt columns, Mat *X)
{
  PetscInt m, n, M, N;

  PetscFunctionBeginUser;
  PetscCall(MatGetLocalSize(A, &m, &n));
  PetscCall(MatGetSize(A, &M, &N));
  PetscCall(CreateDense(type, like_rows ? m : n, PETSC_DECIDE, like_rows ? M : N, columns, 1, X));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyByColumns(PetscBool transposed, Mat twin, PetscInt columns, Mat *Y)
{
  Mat X;

  PetscFunctionBeginUser;
  PetscCall(CreateBlock(MATDENSE, twin, transposed, columns, &X));
  PetscCall(CreateBlock(MATDENSE, twin, (PetscBool)!transposed, columns, Y));
  for (PetscInt j = 0; j < columns; j++) {
    Vec x, y;

    PetscCall(MatDenseGetColumnVecRead(X, j, &x));
    PetscCall(MatDenseGetColumnVecWrite(*Y, j, &y));
    PetscCall((transposed ? MatMultTranspose : MatMult)(twin, x, y));
    PetscCall(MatDenseRestoreColumnVecWrite(*Y, j, &y));
    PetscCall(MatDenseRestoreColumnVecRead(X, j, &x));
  }
  PetscCall(MatDestroy(&X));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The second product overwrites NaN, follows new values, and needs far fewer kernels than a product for each column. */
static PetscErrorCode Compare(Mat A, Mat twin, MatType type, PetscBool transposed, PetscInt columns)
{
  PetscInt64 launches;
  Mat        X, Y, expected;

  PetscFunctionBeginUser;
  PetscCall(CreateBlock(type, A, transposed, columns, &X));
  PetscCall(Multiply(transposed, A, X, MAT_INITIAL_MATRIX, &Y));
  PetscCall(ExpectInView(Y, type));
  PetscCall(MatScale(A, -1));
  PetscCall(MatScale(twin, -1));
  PetscCall(Multiply(transposed, A, X, MAT_REUSE_MATRIX, &Y));
  PetscCall(MatScale(Y, NAN));
  launches = Counter(SELLHIP_COUNTER_LAUNCHES);
  PetscCall(Multiply(transposed, A, X, MAT_REUSE_MATRIX, &Y));
  launches = Counter(SELLHIP_COUNTER_LAUNCHES) - launches;
  Expect(columns < 32 || (launches > 0 && launches < columns), "%d kernels for %d columns", (int)launches,
         (int)columns);
  PetscCall(MultiplyByColumns(transposed, twin, columns, &expected));
  PetscCall(ExpectSameDense(Y, expected, transposed ? "AtB" : "AB"));
  PetscCall(MatDestroy(&X));
  PetscCall(MatDestroy(&Y));
  PetscCall(MatDestroy(&expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Takes over the aij matrix. */
static PetscErrorCode TestMatrix(Mat twin, PetscInt slice_height, const PetscInt columns[])
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(MatConvert(twin, MATSELLHIP, MAT_INITIAL_MATRIX, &A));
  if (slice_height)
    PetscCall(SetMatOptions(A, "-mat_sell_slice_height %d -mat_sell_column_order %s", (int)slice_height,
                            slice_height == 8 ? "popular" : "natural"));
  for (int i = 0; columns[i] >= 0; i++) {
    PetscCall(Compare(A, twin, i % 3 == 2 ? MATDENSE : MATDENSETILED, PETSC_FALSE, columns[i]));
    if (i % 2 == 0) PetscCall(Compare(A, twin, MATDENSETILED, PETSC_TRUE, columns[i]));
  }
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `length` entries at scattered columns in each `every`-th row, and a full last row. */
static PetscErrorCode CreateScattered(PetscInt M, PetscInt N, PetscInt every, PetscInt length, Mat *A)
{
  Random   random = {3};
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(CreateMatrix(MATAIJ, PETSC_DECIDE, PETSC_DECIDE, M, N, length, A));
  PetscCall(MatGetOwnershipRange(*A, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    const PetscInt count = row == M - 1 ? N : row % every == 0 && N ? length - RandomBelow(&random, 3) : 0;

    for (PetscInt i = 0; i < count; i++)
      PetscCall(
          MatSetValue(*A, row, row == M - 1 ? i : RandomBelow(&random, N), RandomExactScalar(&random), INSERT_VALUES));
  }
  PetscCall(Assemble(*A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A device reads X from a copy by rows if A's columns scatter, which takes memory, and otherwise in place. */
static PetscErrorCode ExpectCopyOfX(Mat twin, PetscBool expected)
{
  PetscInt rows;
  Mat      A, X, Y;

  PetscFunctionBeginUser;
  PetscCall(MatConvert(twin, MATSELLHIP, MAT_INITIAL_MATRIX, &A));
  PetscCall(CreateBlock(MATDENSETILED, A, PETSC_FALSE, 8, &X));
  PetscCall(MatGetSize(X, &rows, NULL));
  PetscCall(MatMatMult(A, X, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &Y));
  PetscCall(SellHipResetPeakBytes());
  PetscCall(MatProductNumeric(Y));
  Expect((Counter(SELLHIP_COUNTER_PEAK_BYTES) - Counter(SELLHIP_COUNTER_BYTES_IN_USE) >=
          8 * rows * (PetscInt64)sizeof(PetscScalar)) == expected,
         "X was read in the wrong way");
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&X));
  PetscCall(MatDestroy(&Y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The padding of the shorter rows must not meet the infinity in the first row of X. */
static PetscErrorCode TestInfinity(void)
{
  const PetscScalar *y;
  Mat                A, X, Y;
  PetscInt           first, end, leading;

  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(MATSELLHIP, PETSC_DECIDE, 40, &A));
  PetscCall(CreateBlock(MATDENSETILED, A, PETSC_FALSE, 3, &X));
  PetscCall(MatSetValue(X, 0, 1, INFINITY, INSERT_VALUES));
  PetscCall(Assemble(X));
  PetscCall(MatMatMult(A, X, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &Y));
  PetscCall(MatGetOwnershipRange(Y, &first, &end));
  PetscCall(MatDenseGetLDA(Y, &leading));
  PetscCall(MatDenseGetArrayRead(Y, &y));
  for (PetscInt i = first; i < end; i++)
    for (PetscInt j = 0; j < 3; j++)
      Expect(!PetscIsInfOrNanScalar(y[j * leading + i - first]) == (i > 1 || j != 1), "Entry (%d, %d) is wrong", (int)i,
             (int)j);
  PetscCall(MatDenseRestoreArrayRead(Y, &y));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&X));
  PetscCall(MatDestroy(&Y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* KSPMatSolve() takes densetiled columns, and its solution has a small residual. */
static PetscErrorCode TestSolve(KSPType ksp_type, PCType pc_type, PetscInt levels)
{
  Mat        A, B, X, R;
  KSP        ksp;
  PC         pc;
  PetscReal  norm;
  PetscInt64 transfers;

  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(MATSELLHIP, PETSC_DECIDE, 12, &A));
  PetscCall(CreateBlock(MATDENSETILED, A, PETSC_TRUE, 3, &X));
  PetscCall(MatMatMult(A, X, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &B));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetType(ksp, ksp_type));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, pc_type));
  PetscCall(PCFactorSetLevels(pc, levels));
  PetscCall(KSPSetUp(ksp));
  transfers = Transfers();
  PetscCall(KSPMatSolve(ksp, B, X));
  Expect(Transfers() == transfers || strcmp(pc_type, PCILU) != 0, "ILU took its columns to the host");
  PetscCall(KSPSetMatSolveBatchSize(ksp, 2));
  PetscCall(MatZeroEntries(X));
  PetscCall(KSPMatSolve(ksp, B, X));
  PetscCall(MatMatMult(A, X, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &R));
  PetscCall(MatAXPY(R, -1, B, SAME_NONZERO_PATTERN));
  PetscCall(MatNorm(R, NORM_INFINITY, &norm));
  Expect(norm < 1e-3, "%s with %s leaves a residual of %g", ksp_type, pc_type, (double)norm);
  PetscCall(KSPDestroy(&ksp));
  PetscCall(MatDestroy(&R));
  PetscCall(MatDestroy(&B));
  PetscCall(MatDestroy(&X));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  static const PetscInt many[] = {1, 3, 8, 9, 16, 17, 32, 33, 0, -1}, few[] = {5, 37, -1};
  PetscMPIInt           ranks;
  Mat                   twin;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(CreateTridiagonal(MATAIJ, PETSC_DECIDE, 131, &twin));
  if (ranks == 1) PetscCall(ExpectCopyOfX(twin, PETSC_FALSE));
  PetscCall(TestMatrix(twin, 0, many));
  PetscCall(CreateScattered(5000, 6000, 1, 8, &twin));
  if (ranks == 1) PetscCall(ExpectCopyOfX(twin, (PetscBool)!DeviceIs("cpu")));
  PetscCall(TestMatrix(twin, 0, (const PetscInt[]){8, 11, 35, -1}));
  PetscCall(CreateScattered(400, 600, 1, 24, &twin));
  PetscCall(TestMatrix(twin, 0, few));
  PetscCall(CreateScattered(400, 1100, 20, 4, &twin));
  PetscCall(TestMatrix(twin, 0, few));
  for (PetscInt height = 1; height <= 64; height *= 8) {
    PetscCall(CreateRagged(700, 900, (uint64_t)height, &twin));
    PetscCall(TestMatrix(twin, height, few));
  }
  for (PetscInt i = 0; i < 3; i++) {
    PetscCall(CreateScattered(i == 0 ? 0 : 2, i == 1 ? 0 : 2, 1, 3, &twin));
    PetscCall(TestMatrix(twin, 0, (const PetscInt[]){4, -1}));
  }
  PetscCall(TestInfinity());
  PetscCall(TestSolve(KSPCG, PCJACOBI, 0));
  if (ranks == 1) {
    PetscCall(TestSolve(KSPPREONLY, PCILU, 0));
    PetscCall(TestSolve(KSPPREONLY, PCILU, 1));
    PetscCall(TestSolve(KSPPREONLY, PCLU, 0));
    PetscCall(TestSolve(KSPPREONLY, PCCHOLESKY, 0));
  }
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
