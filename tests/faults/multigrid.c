static const char help[] =
    "An error that unwinds a multigrid solve leaves a KSP that can be destroyed, and the user's vectors.\n";

#include "failures.h"
#include "problems.h"

/* Chebyshev has by now exchanged its vectors. */
static PetscErrorCode Refuse(KSP smoother, PetscInt iteration, PetscReal norm, void *context)
{
  PetscFunctionBeginUser;
  (void)smoother, (void)norm, (void)context;
  PetscCheck(iteration < 2, PETSC_COMM_SELF, PETSC_ERR_USER, "The monitor refuses");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(Mat A, const char options[])
{
  KSP      ksp, smoother;
  PC       pc;
  Vec      b, x, original;
  PetscInt levels, references[2];

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecDuplicate(b, &original));
  PetscCall(FillExact(b, 1));
  PetscCall(FillExact(original, 1));
  PetscCall(CreateSolver(A, options, &ksp));
  PetscCall(KSPSetUp(ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCMGGetLevels(pc, &levels));
  PetscCall(PCMGGetSmoother(pc, levels - 1, &smoother));
  PetscCall(KSPMonitorSet(smoother, Refuse, NULL, NULL));
  ExpectError(KSPSolve(ksp, b, x), "The monitor refuses");
  PetscCall(Unlock(b));
  PetscCall(Unlock(x));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(PetscObjectGetReference((PetscObject)b, &references[0]));
  PetscCall(PetscObjectGetReference((PetscObject)x, &references[1]));
  Expect(references[0] == 1 && references[1] == 1, "%s miscounts the vectors' references", options);
  PetscCall(ExpectClose(b, original, options));
  PetscCall(VecDestroy(&original));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  Mat A;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(PetscOptionsInsertString(
      NULL,
      "-pc_type gamg -pc_gamg_coarse_eq_limit 8 -mg_levels_ksp_max_it 4 -mg_levels_ksp_norm_type preconditioned"));
  PetscCall(CreateGridMatrix(PETSC_COMM_WORLD, (GridProblem){4, 1, 0}, MATSELLHIP, &A));
  PetscCall(Check(A, "-ksp_type preonly"));
  PetscCall(Check(A, "-ksp_type richardson -ksp_norm_type none"));
  PetscCall(MatDestroy(&A));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    output_file: ../empty.out

TEST*/
