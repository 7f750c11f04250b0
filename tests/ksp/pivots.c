static const char help[] = "Shifts, zero pivots and fallbacks of PCILU and PCICC are those of aij.\n";

#include "problems.h"

typedef enum { DEFINITE, INDEFINITE, ZERO_PIVOTS } Difficulty;

static PetscErrorCode CreateProblem(Difficulty difficulty, MatType type, Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(CreateGridMatrix(PETSC_COMM_SELF, (GridProblem){.side = 6, .block_size = 1}, type, A));
  if (difficulty == INDEFINITE) PetscCall(MatShift(*A, -3.1));
  if (difficulty == ZERO_PIVOTS) {
    const PetscInt rows[] = {0, 20};

    PetscCall(MatZeroRowsColumns(*A, 2, rows, 0, NULL, NULL));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  Mat            A, F;
  KSP            ksp;
  PC             pc;
  Vec            b, x;
  PCFailedReason reason;
} Run;

static PetscErrorCode Start(Difficulty difficulty, MatType type, const char options[], Run *run)
{
  PetscFunctionBeginUser;
  PetscCall(CreateProblem(difficulty, type, &run->A));
  PetscCall(MatCreateVecs(run->A, &run->x, &run->b));
  PetscCall(FillExact(run->b, 1));
  PetscCall(CreateSolver(run->A, options, &run->ksp));
  PetscCall(KSPGetPC(run->ksp, &run->pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(Run *run)
{
  PetscFunctionBeginUser;
  PetscCall(PCSetUp(run->pc));
  PetscCall(PCGetFailedReason(run->pc, &run->reason));
  PetscCall(PCFactorGetMatrix(run->pc, &run->F));
  PetscCall(PCApply(run->pc, run->b, run->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Finish(Run *run)
{
  PetscFunctionBeginUser;
  PetscCall(KSPDestroy(&run->ksp));
  PetscCall(MatDestroy(&run->A));
  PetscCall(VecDestroy(&run->b));
  PetscCall(VecDestroy(&run->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectView(Run *run, const char words[])
{
  PetscBool says;

  PetscFunctionBeginUser;
  PetscCall(ViewSays(run->ksp, words, &says));
  Expect(says, "-ksp_view does not say \"%s\"", words);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckTwins(Difficulty difficulty, const char options[], const char view[])
{
  Run ours, twin;

  PetscFunctionBeginUser;
  PetscCall(Start(difficulty, MATSELLHIP, options, &ours));
  PetscCall(Start(difficulty, MATAIJ, options, &twin));
  PetscCall(Apply(&ours));
  PetscCall(Apply(&twin));
  Expect(!ours.reason && !twin.reason, "%s failed", options);
  PetscCall(ExpectNear(ours.x, twin.x, PETSC_SQRT_MACHINE_EPSILON, options));
  PetscCall(ExpectView(&ours, view));
  PetscCall(Finish(&ours));
  PetscCall(Finish(&twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckShifts(const char where[])
{
  const char *const shifts[] = {"positive_definite", "nonzero", "inblocks", "none"};
  char              options[256];

  PetscFunctionBeginUser;
  for (int variant = 0; variant < 4; variant++) {
    for (Difficulty difficulty = DEFINITE; difficulty <= ZERO_PIVOTS; difficulty++) {
      for (int shift = 0; shift < (difficulty == ZERO_PIVOTS ? 3 : 4); shift++) {
        /* The large tolerance makes the sums along rows matter, and the small amount takes several doublings. */
        PetscCall(PetscSNPrintf(options, sizeof(options),
                                "-pc_type %s -pc_factor_mat_ordering_type %s -pc_factor_shift_type %s "
                                "-pc_factor_shift_amount 0.03 -pc_factor_zeropivot %g",
                                variant % 2 ? "icc" : "ilu", variant / 2 ? "nd" : "natural", shifts[shift],
                                shift == 3 ? 1e-6 : 0.4));
        PetscCall(CheckTwins(difficulty, options, where));
      }
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckZeroPivot(const char options[])
{
  Run                run;
  KSPConvergedReason reason;

  PetscFunctionBeginUser;
  PetscCall(Start(ZERO_PIVOTS, MATSELLHIP, options, &run));
  PetscCall(KSPSolve(run.ksp, run.b, run.x));
  PetscCall(KSPGetConvergedReason(run.ksp, &reason));
  PetscCall(PCGetFailedReason(run.pc, &run.reason));
  Expect(reason == KSP_DIVERGED_PC_FAILED && run.reason == PC_FACTOR_NUMERIC_ZEROPIVOT, "%s did not fail", options);
  PetscCall(Finish(&run));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Going on, PETSc remembers the last bad row. Stopping, it names the first. */
static PetscErrorCode CheckZeroPivotRow(void)
{
  Run       run;
  PetscReal pivot;
  PetscInt  row;

  PetscFunctionBeginUser;
  PetscCall(Start(ZERO_PIVOTS, MATSELLHIP, "-pc_type ilu", &run));
  PetscCall(Apply(&run));
  PetscCall(MatFactorGetErrorZeroPivot(run.F, &pivot, &row));
  Expect(pivot == 0 && row == 20, "The zero pivot is %g in row %" PetscInt_FMT, (double)pivot, row);
  PetscCall(PCReset(run.pc));
  PetscCall(PCSetOperators(run.pc, run.A, run.A));
  PetscCall(PCSetErrorIfFailure(run.pc, PETSC_TRUE));
  ExpectError(PCSetUp(run.pc), "Zero pivot row 0");
  PetscCall(Finish(&run));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckIndefiniteICC(void)
{
  Run      runs[2];
  PetscInt negative[2], zero[2], positive[2];

  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) {
    PetscCall(Start(INDEFINITE, i ? MATAIJ : MATSELLHIP, "-pc_type icc -pc_factor_shift_type none", &runs[i]));
    PetscCall(Apply(&runs[i]));
    PetscCall(MatGetInertia(runs[i].F, &negative[i], &zero[i], &positive[i]));
  }
  Expect(negative[0] > 0 && negative[0] == negative[1] && zero[0] == zero[1] && positive[0] == positive[1],
         "The inertia is not PETSc's");
  ExpectError(MatForwardSolve(runs[0].F, runs[0].b, runs[0].x), "real");
  PetscCall(Finish(&runs[1]));
  PetscCall(Finish(&runs[0]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckMissingDiagonal(void)
{
  const PetscInt row = 7;
  Run            run;

  PetscFunctionBeginUser;
  PetscCall(Start(DEFINITE, MATSELLHIP, "-pc_type ilu", &run));
  PetscCall(MatZeroRows(run.A, 1, &row, 0, NULL, NULL));
  ExpectError(PCSetUp(run.pc), "missing diagonal");
  PetscCall(Finish(&run));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One PC is given our type, a larger pattern, and then aij. */
static PetscErrorCode CheckChangingMatrix(const char options[])
{
  Run ours, twin;

  PetscFunctionBeginUser;
  PetscCall(Start(DEFINITE, MATSELLHIP, options, &ours));
  PetscCall(Start(DEFINITE, MATAIJ, options, &twin));
  for (int i = 0; i < 2; i++) {
    Run *run = i ? &twin : &ours;

    PetscCall(Apply(run));
    PetscCall(MatSetOption(run->A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    PetscCall(MatSetValue(run->A, 1, 6, -0.5, INSERT_VALUES));
    PetscCall(MatSetValue(run->A, 6, 1, -0.5, INSERT_VALUES));
    PetscCall(MatAssemblyBegin(run->A, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(run->A, MAT_FINAL_ASSEMBLY));
    PetscCall(Apply(run));
  }
  PetscCall(ExpectClose(ours.x, twin.x, "a larger pattern"));
  PetscCall(KSPSetOperators(ours.ksp, twin.A, twin.A));
  PetscCall(Apply(&ours));
  PetscCall(ExpectClose(ours.x, twin.x, "another type"));
  PetscCall(Finish(&ours));
  PetscCall(Finish(&twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  const char *where;

  PetscCall(StartTest(&argc, &argv, help));
  where = DeviceIs("cpu") ? "the device is the cpu" : "triangular solves on the device";
  PetscCall(CheckShifts(where));
  PetscCall(CheckTwins(DEFINITE, "", where));
  PetscCall(CheckTwins(DEFINITE, "-pc_type ilu -pc_factor_levels 2", where));
  PetscCall(CheckTwins(DEFINITE, "-pc_type icc -pc_factor_levels 1", where));
  PetscCall(CheckTwins(ZERO_PIVOTS, "-pc_factor_levels 1 -pc_factor_shift_type nonzero -pc_factor_shift_amount 0.5",
                       "[NONZERO]"));
  PetscCall(CheckTwins(DEFINITE, "-pc_type icc -pc_factor_mat_solver_type petsc", "factorization: petsc"));
  PetscCall(CheckTwins(DEFINITE, "-pc_type ilu -pc_factor_in_place", "in-place"));
  PetscCall(CheckTwins(DEFINITE, "-pc_type lu", "factorization: petsc"));
  PetscCall(CheckTwins(DEFINITE, "-pc_type cholesky", "factorization: petsc"));
  PetscCall(CheckZeroPivot("-pc_type ilu"));
  PetscCall(CheckZeroPivot("-pc_type icc -pc_factor_shift_type none"));
  PetscCall(CheckMissingDiagonal());
  PetscCall(CheckChangingMatrix("-pc_type ilu"));
  PetscCall(CheckChangingMatrix("-pc_type icc"));
  /* PETSc's own code leaks on these errors, and would try the last case for ever. */
  if (!DeviceIs("cpu")) {
    PetscCall(CheckZeroPivotRow());
    PetscCall(CheckIndefiniteICC());
    PetscCall(CheckZeroPivot("-pc_type ilu -pc_factor_shift_type nonzero -pc_factor_shift_amount 0"));
  }
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    output_file: ../empty.out

TEST*/
