static const char help[] = "With no options, sellhipamg solves the kinds of problem that break other multigrids.\n"
                           "  -side N       points along a side of the grid\n"
                           "  -only TEXT    just the cases whose name has it\n"
                           "  -empty_ranks  the first rank and the last have no rows\n"
                           "  -verbose      print each one's iterations\n";

#include "kinds.h"

#include <string.h>

enum { MOST_ITERATIONS = 40 };

static const PetscReal tolerance = 1e-8;

static PetscBool is_verbose;
static char      only[64];
static int       failures;

/* sellhip's copy of a problem, and its solver. */
typedef struct {
  const Problem *problem;
  Mat            A;
  Vec            b, x, host_x, host_residual, weight;
  KSP            ksp;
  PetscReal      b_norm, residual;
} Solver;

static PetscErrorCode JudgeSolution(Solver *solver, Vec x)
{
  PetscFunctionBeginUser;
  PetscCall(VecCopy(x, solver->host_x));
  PetscCall(MatResidual(solver->problem->A, solver->problem->b, solver->host_x, solver->host_residual));
  PetscCall(VecPointwiseDivide(solver->host_residual, solver->host_residual, solver->weight));
  PetscCall(VecNorm(solver->host_residual, NORM_2, &solver->residual));
  solver->residual /= solver->b_norm;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StopByTrueResidual(KSP ksp, PetscInt iteration, PetscReal estimate, KSPConvergedReason *reason,
                                         void *context)
{
  Solver *solver = context;
  Vec     x;

  PetscFunctionBeginUser;
  (void)iteration, (void)estimate;
  PetscCall(KSPBuildSolution(ksp, NULL, &x));
  PetscCall(JudgeSolution(solver, x));
  *reason = solver->residual <= tolerance ? KSP_CONVERGED_RTOL : KSP_CONVERGED_ITERATING;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateSolver(const Problem *problem, Solver *solver)
{
  MatNullSpace space;
  PC           pc;

  PetscFunctionBeginUser;
  *solver = (Solver){.problem = problem};
  PetscCall(MatConvert(problem->A, MATSELLHIP, MAT_INITIAL_MATRIX, &solver->A));
  PetscCall(MatGetNullSpace(problem->A, &space));
  PetscCall(MatSetNullSpace(solver->A, space));
  PetscCall(MatGetNearNullSpace(problem->A, &space));
  PetscCall(MatSetNearNullSpace(solver->A, space));
  PetscCall(MatCreateVecs(solver->A, &solver->x, &solver->b));
  PetscCall(VecCopy(problem->b, solver->b));

  PetscCall(MatCreateVecs(problem->A, &solver->host_x, &solver->host_residual));
  PetscCall(VecDuplicate(problem->b, &solver->weight));
  if (problem->is_judged_by_diagonal) PetscCall(MatGetDiagonal(problem->A, solver->weight));
  else PetscCall(VecSet(solver->weight, 1));
  PetscCall(VecPointwiseDivide(solver->host_residual, problem->b, solver->weight));
  PetscCall(VecNorm(solver->host_residual, NORM_2, &solver->b_norm));

  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver->ksp));
  PetscCall(KSPSetType(solver->ksp, problem->method));
  PetscCall(KSPSetTolerances(solver->ksp, tolerance, PETSC_DEFAULT, PETSC_DEFAULT, MOST_ITERATIONS));
  PetscCall(KSPSetConvergenceTest(solver->ksp, StopByTrueResidual, solver, NULL));
  PetscCall(KSPGetPC(solver->ksp, &pc));
  PetscCall(PCSetType(pc, "sellhipamg"));
  PetscCall(KSPSetOperators(solver->ksp, solver->A, solver->A));
  PetscCall(KSPSetFromOptions(solver->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroySolver(Solver *solver)
{
  PetscFunctionBeginUser;
  PetscCall(KSPDestroy(&solver->ksp));
  PetscCall(MatDestroy(&solver->A));
  PetscCall(VecDestroy(&solver->b));
  PetscCall(VecDestroy(&solver->x));
  PetscCall(VecDestroy(&solver->host_x));
  PetscCall(VecDestroy(&solver->host_residual));
  PetscCall(VecDestroy(&solver->weight));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double SumOverRanks(SellHipCounter counter)
{
  double sum = (double)Counter(counter);

  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD);
  return sum;
}

/* x = M b, by kernels of ours. */
static PetscErrorCode Precondition(const Solver *solver)
{
  PetscBool  is_ours;
  double     launches;
  PetscInt64 own_launches;
  PC         pc;

  PetscFunctionBeginUser;
  PetscCall(KSPSetUp(solver->ksp));
  PetscCall(KSPGetPC(solver->ksp, &pc));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, "sellhipamg", &is_ours));
  launches     = SumOverRanks(SELLHIP_COUNTER_LAUNCHES);
  own_launches = Counter(SELLHIP_COUNTER_LAUNCHES);
  PetscCall(PCApply(pc, solver->b, solver->x));
  if (has_empty_ranks && PetscGlobalRank == 0 && !DeviceIs("cpu"))
    Expect(Counter(SELLHIP_COUNTER_LAUNCHES) == own_launches, "A rank without rows has got a coarse level");
  Expect(is_ours && SumOverRanks(SELLHIP_COUNTER_LAUNCHES) > launches, "sellhipamg did not run");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A failure leaves the other cases to run, since a change to a multigrid trades one against another. */
static PetscErrorCode Solve(const char name[], Solver *solver, PetscInt *iterations)
{
  KSPConvergedReason reason;
  PetscBool          is_right;

  PetscFunctionBeginUser;
  PetscCall(KSPSolve(solver->ksp, solver->b, solver->x));
  PetscCall(KSPGetIterationNumber(solver->ksp, iterations));
  PetscCall(KSPGetConvergedReason(solver->ksp, &reason));
  PetscCall(JudgeSolution(solver, solver->x));
  is_right = (PetscBool)(reason > 0 && solver->residual <= tolerance && *iterations <= MOST_ITERATIONS);
  failures += !is_right;
  if (is_verbose || !is_right)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%-8s%s%s: %" PetscInt_FMT " iterations, residual %.1e, %s\n",
                          is_right ? "" : "FAILED", name, has_empty_ranks ? ", with empty ranks" : "", *iterations,
                          (double)solver->residual, KSPConvergedReasons[reason]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  PetscInt iterations; /* 0 if it has not run */
  double   peak_bytes;
} Outcome;

static PetscErrorCode TestCase(const Case *tested, Outcome *outcome)
{
  Problem problem = {0};
  Solver  solver;

  PetscFunctionBeginUser;
  if (tested->coupling) PetscCall(CreateGrid(tested->coupling, &problem));
  if (tested->make) PetscCall(tested->make(&problem));
  PetscCall(SellHipResetPeakBytes());
  PetscCall(CreateSolver(&problem, &solver));
  PetscCall(Precondition(&solver));
  PetscCall(Solve(tested->name, &solver, &outcome->iterations));
  outcome->peak_bytes = SumOverRanks(SELLHIP_COUNTER_PEAK_BYTES);
  PetscCall(DestroySolver(&solver));
  PetscCall(DestroyProblem(&problem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestCases(void)
{
  Outcome        outcomes[PETSC_STATIC_ARRAY_LENGTH(cases)] = {0};
  const Outcome *plain                                      = &outcomes[LAPLACIAN];

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(cases); i++)
    if (strstr(cases[i].name, only)) PetscCall(TestCase(&cases[i], &outcomes[i]));
  if (!plain->iterations) PetscFunctionReturn(PETSC_SUCCESS);
  Expect(outcomes[NEGATIVE].iterations == plain->iterations,
         "-L takes %" PetscInt_FMT " iterations, and L %" PetscInt_FMT, outcomes[NEGATIVE].iterations,
         plain->iterations);
  Expect(outcomes[DENSE].peak_bytes <= 3 * plain->peak_bytes, "A dense row and column take %.1f times the memory",
         outcomes[DENSE].peak_bytes / plain->peak_bytes);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestSameBits(const Solver *solver)
{
  PetscBool is_same;
  Solver    twin;

  PetscFunctionBeginUser;
  PetscCall(CreateSolver(solver->problem, &twin));
  PetscCall(Precondition(solver));
  PetscCall(Precondition(&twin));
  PetscCall(VecEqual(solver->x, twin.x, &is_same));
  Expect(is_same, "Two set-ups give different bits");
  PetscCall(DestroySolver(&twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first set-up after new values may keep more than the very first. */
static PetscErrorCode TestSteadyMemory(const Solver *solver)
{
  double steady = 0;

  PetscFunctionBeginUser;
  for (int i = 0; i < 10; i++) {
    PetscCall(MatScale(solver->A, i % 2 ? 0.5 : 2));
    PetscCall(KSPSetOperators(solver->ksp, solver->A, solver->A));
    PetscCall(Precondition(solver));
    if (i == 1) steady = SumOverRanks(SELLHIP_COUNTER_BYTES_IN_USE);
  }
  Expect(SumOverRanks(SELLHIP_COUNTER_BYTES_IN_USE) <= steady, "The memory grows with each set-up");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestNewValues(const char name[], Coupling *coupling, Solver *solver)
{
  PetscInt iterations;

  PetscFunctionBeginUser;
  PetscCall(SetGrid(coupling, solver->problem->A));
  PetscCall(Assemble(solver->problem->A));
  PetscCall(SetGrid(coupling, solver->A));
  PetscCall(Assemble(solver->A));
  PetscCall(KSPSetOperators(solver->ksp, solver->A, solver->A));
  PetscCall(Solve(name, solver, &iterations));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestRepeatedSetUps(void)
{
  Problem problem;
  Solver  solver;

  PetscFunctionBeginUser;
  PetscCall(CreateGrid(Isotropic, &problem));
  PetscCall(CreateSolver(&problem, &solver));
  PetscCall(TestSameBits(&solver));
  PetscCall(TestSteadyMemory(&solver));
  PetscCall(MatShift(solver.A, 0.5));
  PetscCall(KSPReset(solver.ksp));
  PetscCall(KSPSetOperators(solver.ksp, solver.A, solver.A));
  PetscCall(Precondition(&solver));
  PetscCall(TestNewValues("again, after a short time step", Isotropic, &solver));
  PetscCall(TestNewValues("again, with anisotropy", AlongX, &solver));
  PetscCall(TestNewValues("again, with the anisotropy turned", AlongY, &solver));
  PetscCall(TestNewValues("again, with jumps", Jumping, &solver));
  PetscCall(DestroySolver(&solver));
  PetscCall(DestroyProblem(&problem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Whether elimination mistakes rounding error for a pivot depends on the size. */
static PetscErrorCode TestFloatingSizes(void)
{
  const Case     floating = {"truss, floating", NULL, MakeFloatingTruss};
  const PetscInt largest  = side / 6;
  Outcome        outcome;

  PetscFunctionBeginUser;
  for (side = 7; side <= largest; side++) PetscCall(TestCase(&floating, &outcome));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  Random random = {1};

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-side", &side, NULL));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-only", only, sizeof(only), NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-verbose", &is_verbose, NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-empty_ranks", &has_empty_ranks, NULL));
  Expect(!has_empty_ranks || PetscGlobalSize > 2, "-empty_ranks needs 3 ranks or more");
  PetscCall(PetscMalloc1(4 * side * side, &noise));
  for (PetscInt i = 0; i < 4 * side * side; i++) noise[i] = (PetscReal)RandomBelow(&random, 1 << 20) / (1 << 20);
  PetscCall(TestCases());
  if (strstr("again", only)) PetscCall(TestRepeatedSetUps());
  if (strstr("sizes", only)) PetscCall(TestFloatingSizes());
  Expect(!failures, "%d cases failed", failures);
  PetscCall(PetscFree(noise));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  testset:
    requires: double !complex
    output_file: ../empty.out
    test:
      suffix: on_cpu
      nsize: {{1 3}}
    test:
      suffix: on_gpu
      nsize: {{1 3}}
    test:
      suffix: small_on_emulator
      args: -side 20
    test:
      suffix: empty_ranks
      nsize: 4
      args: -empty_ranks -side 12

TEST*/
