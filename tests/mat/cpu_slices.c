static const char help[] = "The CPU's kernels agree with aij on nodes of every size, and never multiply padding.\n";

#include "matrices.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { STRETCH = 128, LARGEST_NODE = 9, ROWS = 2 * LARGEST_NODE * STRETCH + 5, COLUMNS = 70000, LONGEST = 90 };

/* Each stretch has nodes of one size. The later ones are padded deeply, have empty nodes, and need 32-bit offsets. */
static PetscInt ColumnsOfRow(PetscInt row, PetscInt column[])
{
  const PetscInt size = 1 + row / STRETCH % LARGEST_NODE, node = row - row % STRETCH % size;
  const bool     is_late = row >= LARGEST_NODE * STRETCH;
  Random         random  = {(uint64_t)node + 1};
  PetscInt       length  = 40 + RandomBelow(&random, is_late ? LONGEST - 40 : 4);

  if (is_late && node % 11 == 0) length = 0;
  for (PetscInt k = 0; k < length; k++) column[k] = node + 5 * k + RandomBelow(&random, 5);
  if (is_late && length) column[length - 1] = COLUMNS - 1 - node;
  return length;
}

/* The real parts are positive, so an infinite x makes every row that is not empty infinite. */
static PetscErrorCode CreateNodes(Mat *twin)
{
  Random      random = {3};
  PetscInt    column[LONGEST];
  PetscScalar value[LONGEST];

  PetscFunctionBeginUser;
  PetscCall(CreateMatrix(MATAIJ, ROWS, COLUMNS, ROWS, COLUMNS, LONGEST, twin));
  for (PetscInt row = 0; row < ROWS; row++) {
    const PetscInt length = ColumnsOfRow(row, column);

    for (PetscInt k = 0; k < length; k++) {
      value[k] = RandomExactScalar(&random);
      value[k] += 1 + PetscAbsReal(PetscRealPart(value[k]));
    }
    PetscCall(MatSetValues(*twin, 1, &row, length, column, value, INSERT_VALUES));
  }
  PetscCall(Assemble(*twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectPaddingUnused(Mat A, const char options[])
{
  const PetscScalar *y;
  PetscScalar       *x;
  PetscInt           column[LONGEST];
  Vec                x_vector, y_vector;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, &x_vector, &y_vector));
  PetscCall(VecGetArrayWrite(x_vector, &x));
  for (PetscInt j = 0; j < COLUMNS; j++) x[j] = INFINITY;
  PetscCall(VecRestoreArrayWrite(x_vector, &x));
  PetscCall(MatMult(A, x_vector, y_vector));
  PetscCall(VecGetArrayRead(y_vector, &y));
  for (PetscInt row = 0; row < ROWS; row++)
    Expect(PetscRealPart(y[row]) == (ColumnsOfRow(row, column) ? INFINITY : 0),
           "With %s, padding met an infinity in row %" PetscInt_FMT, options, row);
  PetscCall(VecRestoreArrayRead(y_vector, &y));
  PetscCall(VecDestroy(&x_vector));
  PetscCall(VecDestroy(&y_vector));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(Mat A, Mat twin, const char options[], const char kernel[])
{
  char view[4096];

  PetscFunctionBeginUser;
  PetscCall(SetMatOptions(A, "%s", options));
  PetscCall(ExpectSameProducts(A, twin, options));
  PetscCall(ExpectPaddingUnused(A, options));
  PetscCall(ViewInfo(A, view, sizeof(view)));
  Expect(strstr(view, kernel) && !strstr(view, " 0 tagged") && !strstr(view, " 0 wide"),
         "With %s, the kernel or a kind of slice is missing:\n%s", options, view);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SweepLayouts(Mat A, Mat twin, const char kernel[], const char shown[])
{
  char options[256];

  PetscFunctionBeginUser;
  for (int height = 4; height <= 64; height *= 2) {
    for (int window = 1; window <= 256; window *= 256) {
      snprintf(options, sizeof(options),
               "-mat_sell_spmv_cpu_kernel %s -mat_sell_slice_height %d -mat_sell_sort_window %d", kernel, height,
               window);
      PetscCall(Check(A, twin, options, height < 8 ? "portable C" : shown));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  Mat A, twin, transpose;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(CreateNodes(&twin));
  PetscCall(MatConvert(twin, MATSELLHIP, MAT_INITIAL_MATRIX, &A));
  PetscCall(SweepLayouts(A, twin, "portable", "portable C"));
  if (CpuHas("avx2")) PetscCall(SweepLayouts(A, twin, "avx2", "AVX2"));
  if (CpuHas("avx512")) PetscCall(SweepLayouts(A, twin, "avx512", "AVX-512"));
  PetscCall(MatDestroy(&A));

  /* Now the transposed mirror has the nodes, and may conjugate them. */
  PetscCall(MatTranspose(twin, MAT_INITIAL_MATRIX, &transpose));
  PetscCall(MatConvert(transpose, MATSELLHIP, MAT_INITIAL_MATRIX, &A));
  PetscCall(ExpectSameProducts(A, transpose, "The transpose"));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&transpose));
  PetscCall(MatDestroy(&twin));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    suffix: on_cpu
    output_file: ../empty.out

TEST*/
