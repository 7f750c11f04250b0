/* Times KSPSetUp() and KSPSolve(), by default of CG with Jacobi to a relative residual of 1e-8. */
#include "bench/modes/cg.h"

#include <math.h>

enum { SOLVE_TIME, SET_UP_TIME, TOTAL_TIME, ITERATIONS, RESIDUAL };

static const Column columns[] = {
    [SOLVE_TIME] = {"solve ms", "ms", 2, PETSC_TRUE},       [SET_UP_TIME] = {"set-up ms", "set_up_ms", 2, PETSC_FALSE},
    [TOTAL_TIME] = {"first ms", "first_ms", 2, PETSC_TRUE}, [ITERATIONS] = {"iterations", "iterations", 0, PETSC_FALSE},
    [RESIDUAL] = {"residual", "residual", -1, PETSC_FALSE}, {0},
};

static const Contender peers[] = {
    {.name = "sellcuda", .device = "cuda", .type = "sellcuda"},
    {.name = "aijcusparse", .device = "cuda", .type = "aijcusparse"},
    {.name = "aijhipsparse", .device = "hip", .type = "aijhipsparse"},
    {.name = "aij", .device = "cpu", .type = MATAIJ},
    {0},
};

static const char *const gpu_set[] = {"grid:160:3:0:1", "grid:40:3:0:1", NULL};
static const char *const cpu_set[] = {"grid:64:3:0:1", "grid:40:3:0:1", NULL};

typedef struct {
  Csr          matrix;
  PetscScalar *b, *x;
  PetscReal    tolerance;
} Problem;

typedef struct {
  KSP ksp;
  Vec b, x;
} Solver;

static PetscErrorCode SetUp(void *context)
{
  const Solver *solver = context;

  PetscFunctionBeginUser;
  PetscCall(KSPSetUp(solver->ksp));
  PetscCall(KSPSetUpOnBlocks(solver->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(void *context)
{
  const Solver *solver = context;

  return KSPSolve(solver->ksp, solver->b, solver->x);
}

/* A second solve shows the time without whatever a type leaves to its first use. */
static PetscErrorCode TimeSolver(const Bench *bench, Solver *solver, Result *result)
{
  double *values = result->values, first_solve;

  PetscFunctionBeginUser;
  PetscCall(BenchBeginTurn(bench));
  PetscCall(BenchTimeOnce(bench, SetUp, solver, &values[SET_UP_TIME]));
  PetscCall(BenchTimeOnce(bench, Solve, solver, &first_solve));
  values[TOTAL_TIME] = values[SET_UP_TIME] + first_solve;
  if (first_solve < 1e3 * bench->seconds) PetscCall(BenchTime(bench, Solve, solver, &values[SOLVE_TIME]));
  else PetscCall(BenchTimeOnce(bench, Solve, solver, &values[SOLVE_TIME]));
  PetscCall(BenchEndTurn(bench));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Describe(const Solver *solver, Problem *problem, Result *result)
{
  KSPConvergedReason reason;
  PetscInt           iterations;

  PetscFunctionBeginUser;
  PetscCall(KSPGetTolerances(solver->ksp, &problem->tolerance, NULL, NULL, NULL));
  PetscCall(KSPGetIterationNumber(solver->ksp, &iterations));
  PetscCall(KSPGetConvergedReason(solver->ksp, &reason));
  PetscCall(BenchGetVec(solver->x, problem->x));
  result->values[ITERATIONS] = iterations;
  result->values[RESIDUAL]   = CsrRelativeResidual(&problem->matrix, problem->b, problem->x);
  if (reason < 0) snprintf(result->note, sizeof(result->note), "%s", KSPConvergedReasons[reason]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Measure(Bench *bench, const Contender *contender, void *context, Result *result)
{
  Problem  *problem = context;
  Solver    solver;
  PetscBool is_sell, suits_sell;
  Mat       A;
  PC        pc;

  PetscFunctionBeginUser;
  PetscCall(BenchCreateCg(PCJACOBI, PETSC_DEFAULT, &solver.ksp));
  PetscCall(KSPGetPC(solver.ksp, &pc));
  PetscCall(PCSetFromOptions(pc));
  PetscCall(PetscStrcmp(contender->type, "sellcuda", &is_sell));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)pc, &suits_sell, PCNONE, PCJACOBI, ""));
  if (is_sell && !suits_sell) {
    A = NULL;
    snprintf(result->note, sizeof(result->note), "skipped: it has only Jacobi on the device");
  } else PetscCall(BenchCreateMat(bench, contender, &problem->matrix, result, &A));
  if (A) {
    PetscCall(KSPSetOperators(solver.ksp, A, A));
    PetscCall(KSPSetFromOptions(solver.ksp));
    PetscCall(MatCreateVecs(A, &solver.x, &solver.b));
    PetscCall(BenchSetVec(solver.b, problem->b));
    PetscCall(TimeSolver(bench, &solver, result));
    PetscCall(Describe(&solver, problem, result));
    if (contender->is_ours) PetscCall(BenchNoteKernel(A, result));
    PetscCall(VecDestroy(&solver.x));
    PetscCall(VecDestroy(&solver.b));
  }
  PetscCall(KSPDestroy(&solver.ksp));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A solver watches a preconditioned residual, which may be far from the true one, and it may stop early. So a result
   is wrong if its residual is far above both the tolerance and the best of any contender's. */
static void Judge(Bench *bench, double tolerance)
{
  double best = NAN;

  for (int i = 0; i < bench->contender_count; i++) best = fmin(best, bench->results[i].values[RESIDUAL]);
  for (int i = 0; i < bench->contender_count && isfinite(best); i++) {
    Result *result = &bench->results[i];

    if (!isnan(result->values[SOLVE_TIME]) && !(result->values[RESIDUAL] <= 100 * fmax(best, tolerance)))
      result->is_wrong = PETSC_TRUE;
  }
}

static PetscErrorCode Run(Bench *bench, const char input[])
{
  Problem  problem = {0};
  PetscInt n;

  PetscFunctionBeginUser;
  PetscCall(BenchLoadSquare(bench, input, (Footprint){.matrices = 1, .row_vectors = 7}, &problem.matrix));
  n = problem.matrix.rows;
  PetscCall(PetscMalloc2(n, &problem.b, n, &problem.x));
  for (PetscInt i = 0; i < n; i++) problem.b[i] = RandomScalar((uint64_t)i);
  PetscCall(BenchMeasureEach(bench, Measure, &problem));
  Judge(bench, problem.tolerance);
  PetscCall(PetscFree2(problem.b, problem.x));
  PetscCall(CsrDestroy(&problem.matrix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Mode solve_mode = {"solve", columns, peers, gpu_set, cpu_set, "grid:12:3:0:1", Run};
