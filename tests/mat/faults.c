static const char help[] = "Each allocation of a product fails in turn on one rank. None hangs, leaks or loses data.\n";

#include "failures.h"
#include "matrices.h"

/* Sets *failed if the product had as many as `n` allocations on the failing rank. */
static PetscErrorCode FailOnce(Mat twin, PetscErrorCode (*multiply)(Mat, Vec, Vec), PetscInt64 n, PetscBool *failed)
{
  Mat A;
  Vec x, y, original_x;

  PetscFunctionBeginUser;
  PetscCall(MatConvert(twin, MATSELLHIP, MAT_INITIAL_MATRIX, &A));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(MatCreateVecs(twin, &original_x, NULL));
  PetscCall(FillExact(x, 1));
  PetscCall(FillExact(original_x, 1));

  CallWithFailure(n, multiply(A, x, y), "The product", failed);
  PetscCall(Unlock(x));
  PetscCall(ExpectClose(x, original_x, "x after a failure"));
  PetscCall(ExpectSameProducts(A, twin, "After a failure"));
  PetscCall(VecDestroy(&original_x));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&A));
  Expect(Counter(SELLHIP_COUNTER_BYTES_IN_USE) == 0, "Failing allocation %d leaks", (int)n);
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  Mat twin;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(CreateRagged(70, 70, 3, &twin));
  for (int transposed = 0; transposed < 2; transposed++) {
    PetscBool  failed = PETSC_TRUE;
    PetscInt64 n      = 0;

    while (failed) PetscCall(FailOnce(twin, transposed ? MatMultTranspose : MatMult, ++n, &failed));
    Expect(n > 5, "Only %d allocations failed", (int)n - 1);
  }
  PetscCall(MatDestroy(&twin));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 2}}
    output_file: ../empty.out

TEST*/
