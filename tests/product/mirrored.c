static const char help[] = "A mirror gives back the matrix that it was made from, in every layout.\n";

#include "products.h"

enum { N = 700 };

static double FewRows(PetscInt row, PetscInt column)
{
  return row % 9 == 4 && (column + row) % 50 < 3 ? (double)(1 + (row + column) % 7) / 4 : NAN;
}

static double Identity(PetscInt row, PetscInt column)
{
  return row == column ? 1 : NAN;
}

/* A times the identity, after `multiply` has made a mirror of A, needs none of A's values from the host. */
static PetscErrorCode CheckRoundTrip(Mat plain, PetscErrorCode (*multiply)(Mat, Vec, Vec), const char options[])
{
  PetscInt64 uploads;
  Mat        A, unit, C;
  Vec        x, y;

  PetscFunctionBeginUser;
  PetscCall(MatConvert(plain, MATSELLHIP, MAT_INITIAL_MATRIX, &A));
  PetscCall(SetMatOptions(A, "%s", options));
  PetscCall(CreateByRule(N, N, Identity, &unit));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(VecSet(x, 1));
  PetscCall(MatMult(unit, x, y));
  PetscCall(multiply(A, x, y));
  uploads = -Counter(SELLHIP_COUNTER_UPLOADS);
  PetscCall(MatMatMult(A, unit, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  uploads += Counter(SELLHIP_COUNTER_UPLOADS);
  /* A transposed mirror gives only the values, and the pattern is two arrays. */
  Expect(uploads == (multiply == MatMult ? 0 : 2), "%d uploads with %s", (int)uploads, options);
  PetscCall(ExpectSameMatrix(C, plain, options));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&C));
  PetscCall(MatDestroy(&unit));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  static const char *const layouts[] = {"-mat_sell_sort_window 1", "-mat_sell_sort_window 256 -mat_sell_slice_height 4",
                                        "-mat_sell_max_slice_width 2", "-mat_sell_column_order popular"};
  Mat                      plain[2];

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(CreateRagged(N, N, 1, &plain[0]));
  PetscCall(CreateByRule(N, N, FewRows, &plain[1]));
  PetscCall(MatConvert(plain[1], MATAIJ, MAT_INPLACE_MATRIX, &plain[1]));
  for (int i = 0; i < 2; i++) {
    for (size_t j = 0; j < PETSC_STATIC_ARRAY_LENGTH(layouts); j++) {
      PetscCall(CheckRoundTrip(plain[i], MatMult, layouts[j]));
      PetscCall(CheckRoundTrip(plain[i], MatMultTranspose, layouts[j]));
    }
    PetscCall(MatDestroy(&plain[i]));
  }
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    suffix: on_device
    output_file: ../empty.out

TEST*/
