static const char help[] = "Inputs that have broken other sparse libraries, on one rank and with every kernel.\n";

#include "matrices.h"

#include <string.h>

typedef struct {
  PetscInt    row, column;
  PetscScalar value;
} Entry;

static PetscErrorCode CreateFromEntries(PetscInt M, PetscInt N, size_t count, const Entry entry[], Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(CreateMatrix(MATSELLHIP, M, N, M, N, 3, A));
  for (size_t k = 0; k < count; k++)
    PetscCall(MatSetValue(*A, entry[k].row, entry[k].column, entry[k].value, INSERT_VALUES));
  PetscCall(Assemble(*A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PaddingMeetsInfinity(void)
{
  const Entry        entry[] = {{0, 0, 1}, {0, 1, 2}, {0, 2, 3}, {2, 3, 5}, {3, 1, 0}};
  const PetscScalar *y;
  Vec                x_vector, y_vector;
  Mat                A;
  MatInfo            info;

  PetscFunctionBeginUser;
  PetscCall(CreateFromEntries(4, 4, 5, entry, &A));
  PetscCall(MatCreateVecs(A, &x_vector, &y_vector));
  PetscCall(SetValues(x_vector, SCALARS(INFINITY, 1, 1, INFINITY)));
  PetscCall(MatMult(A, x_vector, y_vector));
  PetscCall(VecGetArrayRead(y_vector, &y));
  Expect(PetscRealPart(y[0]) == INFINITY && y[1] == 0 && PetscRealPart(y[2]) == INFINITY && y[3] == 0,
         "Padding met an infinity");
  PetscCall(VecRestoreArrayRead(y_vector, &y));
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  Expect(info.nz_used == 5, "%g entries, not 5", info.nz_used);
  PetscCall(VecDestroy(&x_vector));
  PetscCall(VecDestroy(&y_vector));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OldOutputIsOverwritten(void)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(CreateFromEntries(3, 3, 2, (Entry[]){{0, 0, 1}, {2, 2, 3}}, &A));
  PetscCall(ExpectProduct(MatMult, A, NULL, SCALARS(1, 0, 3), "An empty row"));
  PetscCall(MatDestroy(&A));
  PetscCall(CreateFromEntries(9, 9, 1, (Entry[]){{7, 2, 3}}, &A));
  PetscCall(ExpectProduct(MatMult, A, NULL, SCALARS(0, 0, 0, 0, 0, 0, 0, 3, 0), "Mostly empty rows"));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* As in AIJ, a row that has entries saves one addition. With every fifth row filled, the layout leaves out the others. */
static PetscErrorCode FlopsSkipEmptyRows(void)
{
  enum { N = 600 };
  Entry entry[N];

  PetscFunctionBeginUser;
  for (PetscInt spacing = 1; spacing <= 5; spacing += 2) {
    const PetscInt filled = N / spacing;
    PetscLogDouble before, after;
    Vec            x, y;
    Mat            A;

    for (PetscInt i = 0; i < filled; i++) entry[i] = (Entry){i * spacing, i, 1};
    PetscCall(CreateFromEntries(N, N, (size_t)filled, entry, &A));
    PetscCall(MatCreateVecs(A, &x, &y));
    PetscCall(PetscGetFlops(&before));
    PetscCall(MatMult(A, x, y));
    PetscCall(PetscGetFlops(&after));
    Expect(after - before == PETSC_FLOPS_PER_OP * filled, "%g flops for %d entries", after - before, (int)filled);
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&y));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SliceEdges(void)
{
  PetscFunctionBeginUser;
  for (int height = 4; height <= 64; height *= 2) {
    for (int i = 0; i < 4; i++) {
      const int   n             = i < 3 ? height - 1 + i : 2 * height;
      PetscScalar expected[128] = {1};
      Mat         A;

      expected[n - 1] = 1;
      PetscCall(CreateTridiagonal(MATSELLHIP, n, n, &A));
      PetscCall(MatSetFromOptions(A));
      PetscCall(SetMatOptions(A, "-mat_sell_slice_height %d", height));
      PetscCall(ExpectProduct(MatMult, A, NULL, expected, "A slice's edge"));
      PetscCall(MatDestroy(&A));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LastSliceOfTranspose(void)
{
  Entry entry[9];
  Mat   A;

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < 9; i++) entry[i] = (Entry){i, i, i + 1};
  PetscCall(CreateFromEntries(9, 9, 9, entry, &A));
  PetscCall(ExpectProduct(MatMultTranspose, A, NULL, SCALARS(1, 2, 3, 4, 5, 6, 7, 8, 9), "diag(1..9)"));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Wide(void)
{
  Entry       entry[101] = {[100] = {1, 99, 2}};
  PetscScalar x[100], column_sums[100];
  Mat         A;

  PetscFunctionBeginUser;
  for (PetscInt j = 0; j < 100; j++) {
    entry[j]       = (Entry){0, j, 1};
    x[j]           = j + 1;
    column_sums[j] = j < 99 ? 1 : 3;
  }
  PetscCall(CreateFromEntries(2, 100, 101, entry, &A));
  PetscCall(ExpectProduct(MatMult, A, x, SCALARS(5050, 200), "2 by 100"));
  PetscCall(ExpectProduct(MatMultTranspose, A, NULL, column_sums, "2 by 100, transposed"));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NothingThere(void)
{
  static const PetscScalar zeros[200];
  const PetscInt           sizes[][2] = {{200, 100}, {0, 0}, {0, 2}, {5, 0}};

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(sizes); i++) {
    Mat A, twin;

    PetscCall(CreateFromEntries(sizes[i][0], sizes[i][1], 0, NULL, &A));
    PetscCall(ExpectProduct(MatMult, A, NULL, zeros, "No entries"));
    PetscCall(ExpectProduct(MatMultTranspose, A, NULL, zeros, "No entries, transposed"));
    PetscCall(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &twin));
    PetscCall(ExpectSameProducts(A, twin, "No entries"));
    PetscCall(MatDestroy(&twin));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DuplicateOutlivesOriginal(void)
{
  Mat A, B;

  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(MATSELLHIP, 4, 4, &A));
  PetscCall(ExpectProduct(MatMult, A, NULL, SCALARS(1, 0, 0, 1), "The original"));
  PetscCall(MatDuplicate(A, MAT_COPY_VALUES, &B));
  PetscCall(MatDestroy(&A));
  PetscCall(ExpectProduct(MatMult, B, NULL, SCALARS(1, 0, 0, 1), "The duplicate"));
  PetscCall(MatDestroy(&B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BindToCpu(void)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(CreateFromEntries(2, 3, 4, (Entry[]){{0, 0, 1}, {0, 1, 2}, {1, 1, 3}, {1, 2, 4}}, &A));
  for (int turn = 0; turn < 3; turn++) {
    const PetscBool bound = (PetscBool)(turn == 1);
    char            view[4096];

    PetscCall(MatBindToCPU(A, bound));
    PetscCall(ExpectProduct(MatMultTranspose, A, NULL, SCALARS(1, 5, 4), "MatBindToCPU"));
    PetscCall(ExpectProduct(MatMultHermitianTranspose, A, NULL, SCALARS(1, 5, 4), "MatBindToCPU"));
    PetscCall(ViewInfo(A, view, sizeof(view)));
    Expect(!strstr(view, "bound to the CPU") == !(bound && PetscDefined(HAVE_DEVICE)), "The view is\n%s", view);
  }
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RowsAcrossWaves(void)
{
  enum { N = 130 };
  static Entry entry[N * (N + 1) / 2];
  PetscScalar  expected[N];
  size_t       count = 0;
  Mat          A;

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < N; i++) {
    for (PetscInt j = 0; j <= i; j++) entry[count++] = (Entry){i, j, 1};
    expected[i] = i + 1;
  }
  PetscCall(CreateFromEntries(N, N, count, entry, &A));
  PetscCall(ExpectProduct(MatMult, A, NULL, expected, "A triangle of ones"));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MisalignedVectors(void)
{
  PetscScalar x_array[34], y_array[35] = {7, [34] = 7}, expected[33] = {1, [32] = 1};
  Vec         x, y;
  Mat         A;

  PetscFunctionBeginUser;
  for (int i = 0; i < 34; i++) x_array[i] = 1;
  PetscCall(CreateTridiagonal(MATSELLHIP, 33, 33, &A));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(VecPlaceArray(x, x_array + 1));
  PetscCall(VecPlaceArray(y, y_array + 1));
  PetscCall(MatMult(A, x, y));
  PetscCall(ExpectValues(y, expected, "Misaligned vectors"));
  PetscCall(VecResetArray(x));
  PetscCall(VecResetArray(y));
  Expect(y_array[0] == 7 && y_array[1] == 1 && y_array[34] == 7, "The placed array is wrong, or overrun");
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChangesBehindTheState(void)
{
  PetscInt rows[] = {0, 1}, columns[] = {1, 0};
  Mat      A;

  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(MATSELLHIP, 4, 4, &A));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
  PetscCall(MatStoreValues(A));
  PetscCall(MatScale(A, 2));
  PetscCall(ExpectProduct(MatMult, A, NULL, SCALARS(2, 0, 0, 2), "Stored and scaled"));
  PetscCall(MatRetrieveValues(A));
  PetscCall(ExpectProduct(MatMult, A, NULL, SCALARS(1, 0, 0, 1), "MatRetrieveValues"));
  PetscCall(MatDestroy(&A));

  PetscCall(CreateFromEntries(2, 2, 3, (Entry[]){{0, 0, 1}, {0, 1, 2}, {1, 1, 3}}, &A));
  PetscCall(ExpectProduct(MatMult, A, NULL, SCALARS(3, 3), "Before transposing"));
  PetscCall(MatTranspose(A, MAT_INPLACE_MATRIX, &A));
  PetscCall(ExpectProduct(MatMult, A, NULL, SCALARS(1, 5), "Transposed in place"));
  PetscCall(MatDestroy(&A));

  PetscCall(CreateFromEntries(2, 2, 2, (Entry[]){{0, 0, 1}, {1, 1, 1}}, &A));
  PetscCall(ExpectProduct(MatMult, A, NULL, SCALARS(1, 1), "The identity"));
  PetscCall(MatSetPreallocationCOO(A, 2, rows, columns));
  PetscCall(MatSetValuesCOO(A, SCALARS(5, 7), INSERT_VALUES));
  PetscCall(ExpectProduct(MatMult, A, SCALARS(1, 1), SCALARS(5, 7), "A new COO pattern"));
  PetscCall(ExpectProduct(MatMult, A, SCALARS(1, 2), SCALARS(10, 7), "A new COO pattern"));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunCases(void)
{
  PetscErrorCode (*const cases[])(void) = {
      PaddingMeetsInfinity,  OldOutputIsOverwritten,    SliceEdges, LastSliceOfTranspose, Wide,
      NothingThere,          DuplicateOutlivesOriginal, BindToCpu,  RowsAcrossWaves,      MisalignedVectors,
      ChangesBehindTheState, FlopsSkipEmptyRows};

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(cases); i++) PetscCall(cases[i]());
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(WithEachKernel(RunCases));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    output_file: ../empty.out

TEST*/
