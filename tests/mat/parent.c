static const char help[] = "A sellhip matrix loses nothing to MatSetType(A, MATAIJ), and can be a KAIJ's factor.\n";

#include "matrices.h"

#include <petscts.h>
#include <string.h>

enum { N = 30 };

static PetscErrorCode ExpectEqual(Mat A, Mat twin, const char what[])
{
  PetscBool equal;

  PetscFunctionBeginUser;
  PetscCall(MatMultEqual(A, twin, 2, &equal));
  Expect(equal, "%s: the matrix is not aij's", what);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BecomeAIJ(Mat A)
{
  PetscBool is_aij;

  PetscFunctionBeginUser;
  PetscCall(MatSetType(A, MATAIJ));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &is_aij, MATSEQAIJ, MATMPIAIJ, ""));
  Expect(is_aij, "MatSetType() did not give aij");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestAssembled(void)
{
  MatNullSpace space, kept;
  PetscInt64   launches;
  PetscInt     rows;
  Mat          A, twin, local;

  PetscFunctionBeginUser;
  PetscCall(CreateTwins(N, &A, &twin));
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &space));
  PetscCall(MatSetNearNullSpace(A, space));
  PetscCall(ExpectSameProducts(A, twin, "Before MatSetType()"));
  PetscCall(BecomeAIJ(A));
  launches = Counter(SELLHIP_COUNTER_LAUNCHES);
  PetscCall(ExpectEqual(A, twin, "Assembled"));
  Expect(Counter(SELLHIP_COUNTER_LAUNCHES) == launches, "An aij matrix ran our kernels");
  PetscCall(MatGetNearNullSpace(A, &kept));
  Expect(kept == space, "The near null space is gone");
  PetscCall(MatAIJGetLocalMat(A, &local));
  PetscCall(MatGetSize(local, &rows, NULL));
  Expect(PetscGlobalSize == 1 || rows < N, "MatAIJGetLocalMat() gave the whole matrix");
  PetscCall(MatDestroy(&local));
  PetscCall(MatSetType(A, MATSELLHIP));
  PetscCall(ExpectSameProducts(A, twin, "There and back"));

  /* Between two assemblies, with an entry on its way to the first rank. */
  PetscCall(MatSetValue(A, 0, N - 1, 1, ADD_VALUES));
  PetscCall(MatSetValue(twin, 0, N - 1, 1, ADD_VALUES));
  PetscCall(BecomeAIJ(A));
  PetscCall(Assemble(A));
  PetscCall(Assemble(twin));
  PetscCall(ExpectEqual(A, twin, "Between assemblies"));
  PetscCall(MatNullSpaceDestroy(&space));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateEmpty(Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetSizes(*A, PETSC_DECIDE, PETSC_DECIDE, N, N));
  PetscCall(MatSetType(*A, MATSELLHIP));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FillAndDestroy(Mat *A, Mat twin, const char what[])
{
  PetscFunctionBeginUser;
  PetscCall(MatSetUp(*A));
  PetscCall(FillTridiagonal(*A));
  PetscCall(ExpectEqual(*A, twin, what));
  PetscCall(MatDestroy(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestUnassembled(Mat twin)
{
  MatInfo   info;
  PetscReal norm;
  Mat       A;

  PetscFunctionBeginUser;
  PetscCall(CreateEmpty(&A));
  PetscCall(BecomeAIJ(A));
  PetscCall(FillAndDestroy(&A, twin, "New"));

  PetscCall(CreateEmpty(&A));
  PetscCall(MatSetUp(A));
  PetscCall(BecomeAIJ(A));
  PetscCall(FillAndDestroy(&A, twin, "After MatSetUp()"));

  PetscCall(MatCreateSELLHIP(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, N, N, 3, NULL, 1, NULL, &A));
  PetscCall(BecomeAIJ(A));
  PetscCall(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
  Expect(info.nz_allocated >= 3 * N, "The preallocation is gone");
  PetscCall(FillAndDestroy(&A, twin, "Preallocated"));

  if (PETSC_VERSION_GE(3, 19, 0)) { /* which keeps these entries in a hash table */
    PetscCall(CreateEmpty(&A));
    PetscCall(MatSetValue(A, 0, 0, 1, INSERT_VALUES));
    PetscCall(BecomeAIJ(A));
    PetscCall(Assemble(A));
    PetscCall(MatNorm(A, NORM_INFINITY, &norm));
    Expect(norm == 1, "The hash table's entry is gone");
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* As with aij, another type starts empty, and the old entries do not come back. */
static PetscErrorCode TestByWayOfAnotherType(void)
{
  PetscBool assembled;
  Mat       A;

  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(MATSELLHIP, PETSC_DECIDE, N, &A));
  PetscCall(MatSetType(A, MATBAIJ));
  PetscCall(BecomeAIJ(A));
  PetscCall(MatAssembled(A, &assembled));
  Expect(!assembled, "The entries outlived another type");
  PetscCall(MatDestroy(&A));
  PetscCall(CreateTridiagonal(MATSELLHIP, PETSC_DECIDE, N, &A));
  PetscCall(MatSetType(A, MATDENSE));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestKronecker(void)
{
  Mat     factor[2], K[2];
  MatType name;

  PetscFunctionBeginUser;
  PetscCall(CreateTwins(N, &factor[0], &factor[1]));
  PetscCall(MatGetType(factor[0], &name));
  for (int i = 0; i < 2; i++)
    PetscCall(MatCreateKAIJ(factor[i], 2, 2, SCALARS(1, 2, 3, 4), SCALARS(5, 6, 7, 8), &K[i]));
  Expect(strstr(name, MATSELLHIP), "The factor is now named %s", name);
  PetscCall(ExpectEqual(K[0], K[1], "KAIJ"));
  for (int i = 0; i < 2; i++) PetscCall(MatScale(factor[i], 2));
  PetscCall(ExpectEqual(K[0], K[1], "KAIJ with new values"));
  PetscCall(ExpectSameProducts(factor[0], factor[1], "A KAIJ's factor"));
  /* This looks at the name before it calls any method. */
  if (PetscGlobalSize == 1) ExpectError(MatKAIJSetAIJ(K[0], factor[0]), MATSELLHIP);
  PetscCall(MatDestroy(&K[0]));

  /* One that is built in steps, with other objects made in between. */
  PetscCall(MatCreate(PETSC_COMM_WORLD, &K[0]));
  PetscCall(MatSetType(K[0], MATKAIJ));
  PetscCall(ExpectEqual(factor[0], factor[1], "Beside an unfinished KAIJ"));
  PetscCall(MatKAIJSetAIJ(K[0], factor[0]));
  PetscCall(MatKAIJSetS(K[0], 2, 2, SCALARS(1, 2, 3, 4)));
  PetscCall(MatKAIJSetT(K[0], 2, 2, SCALARS(5, 6, 7, 8)));
  PetscCall(MatSetUp(K[0]));
  PetscCall(ExpectEqual(K[0], K[1], "KAIJ in steps"));
  PetscCall(ExpectSellHip(factor[0], "The factor of a KAIJ in steps"));
  PetscCall(MatDestroy(&K[0]));

  /* One that is never set up. */
  PetscCall(MatCreate(PETSC_COMM_WORLD, &K[0]));
  PetscCall(MatSetType(K[0], MATKAIJ));
  PetscCall(MatDestroy(&K[0]));
  PetscCall(ExpectSellHip(factor[0], "Beside an abandoned KAIJ"));
  PetscCall(MatDestroy(&K[1]));
  for (int i = 0; i < 2; i++) PetscCall(MatDestroy(&factor[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* u' = -A u by an implicit Runge-Kutta method, whose stages are a KAIJ system. */
static PetscErrorCode Diffuse(MatType type, Vec *u)
{
  SNES snes;
  KSP  ksp;
  PC   pc;
  Mat  A;
  TS   ts;

  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(type, 10, PETSC_DECIDE, &A));
  PetscCall(MatScale(A, -1));
  PetscCall(MatCreateVecs(A, u, NULL));
  PetscCall(FillExact(*u, 1));
  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetRHSFunction(ts, NULL, TSComputeRHSFunctionLinear, NULL));
  PetscCall(TSSetRHSJacobian(ts, A, A, TSComputeRHSJacobianConstant, NULL));
  PetscCall(TSSetType(ts, TSIRK));
  PetscCall(TSSetMaxSteps(ts, 2));
  PetscCall(TSSetExactFinalTime(ts, TS_EXACTFINALTIME_STEPOVER));
  PetscCall(TSGetSNES(ts, &snes));
  PetscCall(SNESGetKSP(snes, &ksp));
  PetscCall(KSPSetTolerances(ksp, 1e-14, 0, 1e4, 100));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, PCPBJACOBI));
  PetscCall(TSSetFromOptions(ts));
  PetscCall(TSSolve(ts, *u));
  PetscCall(TSDestroy(&ts));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  Mat twin;
  Vec u, expected;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(TestAssembled());
  PetscCall(CreateTridiagonal(MATAIJ, PETSC_DECIDE, N, &twin));
  PetscCall(TestUnassembled(twin));
  PetscCall(MatDestroy(&twin));
  PetscCall(TestByWayOfAnotherType());
  PetscCall(TestKronecker());
  PetscCall(Diffuse(MATAIJ, &expected));
  PetscCall(Diffuse(MATSELLHIP, &u));
  PetscCall(ExpectClose(u, expected, "-ts_type irk"));
  PetscCall(VecDestroy(&u));
  PetscCall(VecDestroy(&expected));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
