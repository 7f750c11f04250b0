static const char help[] = "Solvers that meet other matrices beside ours treat them as they do beside aij.\n";

#include "matrices.h"
#include "problems.h"

#include <petscsnes.h>

enum { N = 24, COLUMNS = 3 };

/* A x + x^3 - 1 */
static PetscErrorCode FormFunction(PETSC_UNUSED SNES snes, Vec x, Vec f, void *A)
{
  PetscFunctionBeginUser;
  PetscCall(VecPointwiseMult(f, x, x));
  PetscCall(VecPointwiseMult(f, f, x));
  PetscCall(VecShift(f, -1));
  PetscCall(MatMultAdd(A, x, f, f));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KeepPreconditioner(PETSC_UNUSED SNES snes, PETSC_UNUSED Vec x, Mat J, PETSC_UNUSED Mat P,
                                         PETSC_UNUSED void *context)
{
  return Assemble(J);
}

static PetscErrorCode SolveMatrixFree(MatType type, const char options[], Vec *x)
{
  PetscBool is_matrix_free;
  SNES      snes;
  Mat       A, J;

  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(type, PETSC_DECIDE, N, &A));
  PetscCall(MatShift(A, 1));
  PetscCall(MatCreateVecs(A, x, NULL));
  PetscCall(ReplaceOptions(options));
  PetscCall(SNESCreate(PETSC_COMM_WORLD, &snes));
  PetscCall(SNESSetFunction(snes, NULL, FormFunction, A));
  PetscCall(SNESSetJacobian(snes, A, A, KeepPreconditioner, NULL));
  PetscCall(SNESSetUseMatrixFree(snes, PETSC_TRUE, PETSC_TRUE));
  PetscCall(SNESSetFromOptions(snes));
  PetscCall(SNESSolve(snes, NULL, *x));
  PetscCall(SNESGetJacobian(snes, &J, NULL, NULL, NULL));
  PetscCall(PetscObjectTypeCompare((PetscObject)J, MATMFFD, &is_matrix_free));
  Expect(is_matrix_free, "%s: the Jacobian is no longer matrix-free", options);
  PetscCall(SNESDestroy(&snes));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The preconditioner has chosen our factorization by the time that it is given a matrix of another type. */
static PetscErrorCode SolveAfterSwitch(MatType first_type, MatType next_type, const char options[], Vec *x)
{
  Mat A, next;
  Vec b;
  KSP ksp;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMatrix(PETSC_COMM_SELF, (GridProblem){4, 1, 0}, first_type, &A));
  PetscCall(MatSetOption(A, MAT_SYMMETRIC, PETSC_TRUE));
  PetscCall(MatConvert(A, next_type, MAT_INITIAL_MATRIX, &next));
  PetscCall(MatCreateVecs(next, x, &b));
  PetscCall(FillExact(b, 1));
  PetscCall(CreateSolver(A, options, &ksp));
  PetscCall(KSPSolve(ksp, b, *x));
  PetscCall(KSPReset(ksp));
  PetscCall(KSPSetOperators(ksp, next, next));
  PetscCall(KSPSolve(ksp, b, *x));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&next));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `by_columns` is whether a field split took the block of vectors apart. */
static PetscErrorCode SplitBlock(MatType type, MatType block_type, const char options[], Vec *x, PetscBool *by_columns)
{
  PetscInt rows, before;
  Mat      A, B, X;
  KSP      ksp;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMatrix(PETSC_COMM_WORLD, (GridProblem){4, 2, 0.5}, type, &A));
  PetscCall(MatGetLocalSize(A, &rows, NULL));
  PetscCall(MatCreateDense(PETSC_COMM_WORLD, rows, PETSC_DECIDE, PETSC_DECIDE, COLUMNS, NULL, &B));
  PetscCall(MatSetRandom(B, NULL));
  PetscCall(MatConvert(B, block_type, MAT_INPLACE_MATRIX, &B));
  PetscCall(MatDuplicate(B, MAT_DO_NOT_COPY_VALUES, &X));
  PetscCall(MatCreateVecs(A, NULL, x));
  PetscCall(CreateSolver(A, options, &ksp));
  before = EventCount("PCApply");
  for (int i = 0; i < 2; i++) {
    PetscCall(MatShift(A, 1));
    PetscCall(KSPMatSolve(ksp, B, X));
  }
  *by_columns = (PetscBool)(EventCount("PCApply") > before);
  PetscCall(MatGetColumnVector(X, *x, 1));
  PetscCall(KSPSolve(ksp, *x, *x));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(MatDestroy(&X));
  PetscCall(MatDestroy(&B));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectSameAndDestroy(Vec x[2], const char what[])
{
  PetscFunctionBeginUser;
  PetscCall(ExpectNear(x[0], x[1], PETSC_SQRT_MACHINE_EPSILON, what));
  for (int i = 0; i < 2; i++) PetscCall(VecDestroy(&x[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestSwitch(MatType next_type, const char options[])
{
  Vec x[2];

  PetscFunctionBeginUser;
  PetscCall(SolveAfterSwitch(MATSELLHIP, next_type, options, &x[0]));
  PetscCall(SolveAfterSwitch(MATAIJ, next_type, options, &x[1]));
  PetscCall(ExpectSameAndDestroy(x, next_type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestSplit(MatType block_type, const char kind[])
{
  PetscBool by_columns[2] = {PETSC_FALSE, PETSC_FALSE};
  Vec       x[2];
  char      options[256];

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(options, sizeof(options),
                          "-ksp_type preonly -pc_type fieldsplit -fieldsplit_ksp_type preonly "
                          "-fieldsplit_pc_type jacobi -pc_fieldsplit_type %s",
                          kind));
  PetscCall(SplitBlock(MATSELLHIP, block_type, options, &x[0], &by_columns[0]));
  PetscCall(SplitBlock(MATAIJ, MATDENSE, options, &x[1], &by_columns[1]));
  Expect(by_columns[0] == by_columns[1], "A field split of type %s took a block apart, and did not with aij", kind);
  PetscCall(ExpectSameAndDestroy(x, kind));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  Vec x[2];

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(PetscLogDefaultBegin());
  PetscCall(SolveMatrixFree(MATSELLHIP, "-snes_rtol 1e-12 -mat_type sellhip", &x[0]));
  PetscCall(SolveMatrixFree(MATAIJ, "-snes_rtol 1e-12", &x[1]));
  PetscCall(ExpectSameAndDestroy(x, "A matrix-free Newton's method"));
  PetscCall(TestSwitch(MATDENSE, "-ksp_type preonly -pc_type ilu"));
  PetscCall(TestSwitch(MATBAIJ, "-ksp_type preonly -pc_type ilu"));
  PetscCall(TestSwitch(MATSBAIJ, "-ksp_type preonly -pc_type icc"));
  PetscCall(TestSplit(MATDENSE, "multiplicative"));
  PetscCall(TestSplit(MATDENSETILED, "symmetric_multiplicative"));
  PetscCall(TestSplit(MATDENSETILED, "schur"));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
