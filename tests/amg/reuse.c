static const char help[] = "After new values, sellhipamg keeps what it may, and no more.\n";

#include "amg.h"

static const Stencil plain = {16, .block_size = 1}, similar = {16, 1, .shift = 0.01},
                     stretched = {16, 1, .anisotropy = 1000};

/* Solves, and checks that the set-up coarsened anew or else formed only new products. */
static PetscErrorCode ExpectSetUp(KSP ksp, PetscBool rebuilds, const char what[], PetscInt *iterations)
{
  const PetscInt coarsenings = EventCount("AMGCoarsen"), products = EventCount("AMGGalerkin");

  PetscFunctionBeginUser;
  PetscCall(SolveAndCheck(ksp, iterations));
  Expect((EventCount("AMGCoarsen") > coarsenings) == rebuilds, "%s: the hierarchy was %s", what,
         rebuilds ? "kept" : "rebuilt");
  Expect(EventCount("AMGGalerkin") > products, "%s: there was no set-up", what);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestChoice(MatType type, const char options[], PetscBool after_similar, PetscBool after_stretched)
{
  PetscInt first, iterations;
  Mat      A;
  KSP      ksp;

  PetscFunctionBeginUser;
  PetscCall(CreateStencilMatrix(PETSC_COMM_WORLD, plain, type, &A));
  PetscCall(CreateAmg(A, options, &ksp));
  PetscCall(ExpectSetUp(ksp, PETSC_TRUE, "At first", &first));
  PetscCall(SetStencil(similar, A));
  PetscCall(MatScale(A, -1e-40));
  PetscCall(ExpectSetUp(ksp, after_similar, "After similar values", &iterations));
  Expect(iterations <= first + 1, "Similar values take %d iterations, after %d", (int)iterations, (int)first);
  PetscCall(SetStencil(stretched, A));
  PetscCall(ExpectSetUp(ksp, after_stretched, "After other values", &iterations));

  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  if (PetscGlobalRank == 0) PetscCall(MatSetValue(A, 0, 5, 0, INSERT_VALUES));
  PetscCall(SetStencil(stretched, A));
  PetscCall(ExpectSetUp(ksp, PETSC_TRUE, "After a new pattern on one rank", &iterations));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first solve is made to look cheap. */
static PetscErrorCode TestDecay(void)
{
  PetscInt iterations;
  Mat      A;
  Vec      b, x;
  KSP      ksp;

  PetscFunctionBeginUser;
  PetscCall(CreateStencilMatrix(PETSC_COMM_WORLD, plain, MATSELLHIP, &A));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(FillExact(b, 1));
  PetscCall(CreateAmg(A, "-ksp_rtol 1e-2", &ksp));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPSetTolerances(ksp, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, 200));
  for (int i = 0; i < 3; i++) {
    PetscCall(MatScale(A, 2));
    PetscCall(ExpectSetUp(ksp, (PetscBool)(i == 1), "Around a solve with more iterations", &iterations));
  }
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A preconditioner that is kept sees neither the new values nor the new arrays of its matrix. */
static PetscErrorCode TestKept(const char options[])
{
  Mat A;
  Vec b, before, after;
  KSP ksp;
  PC  pc;

  PetscFunctionBeginUser;
  PetscCall(CreateStencilMatrix(PETSC_COMM_WORLD, plain, MATSELLHIP, &A));
  PetscCall(MatCreateVecs(A, &before, &b));
  PetscCall(VecDuplicate(b, &after));
  PetscCall(FillExact(b, 1));
  PetscCall(CreateAmg(A, options, &ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCApply(pc, b, before));
  PetscCall(KSPSetReusePreconditioner(ksp, PETSC_TRUE));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  for (int has_new_pattern = 0; has_new_pattern < 2; has_new_pattern++) {
    if (has_new_pattern && PetscGlobalRank == 0) PetscCall(MatSetValue(A, 0, 5, 1, INSERT_VALUES));
    PetscCall(SetStencil(stretched, A));
    PetscCall(MatMult(A, b, after));
    PetscCall(PCApply(pc, b, after));
    PetscCall(ExpectNear(after, before, 0, options));
  }
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&before));
  PetscCall(VecDestroy(&after));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(PetscLogDefaultBegin());
  PetscCall(TestChoice(MATSELLHIP, "", PETSC_FALSE, PETSC_TRUE));
  PetscCall(TestChoice(MATAIJ, "-pc_sellhipamg_type aggregation -pc_sellhipamg_reuse interpolation", PETSC_FALSE,
                       PETSC_FALSE));
  PetscCall(TestChoice(MATSELLHIP, "-pc_sellhipamg_reuse none", PETSC_TRUE, PETSC_TRUE));
  PetscCall(TestDecay());
  PetscCall(TestKept(""));
  PetscCall(TestKept("-pc_sellhipamg_precision full"));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    requires: double
    nsize: {{1 2}}
    output_file: ../empty.out

TEST*/
