/* Times CG with algebraic multigrid, set-up included: from the host's matrix, from the device's, and after new values. */
#include "bench/modes/amg/driver.h"

#include <math.h>

enum { FROM_HOST, ON_DEVICE, NEW_VALUES, SET_UP_TIME, SOLVE_TIME, ITERATIONS, RESIDUAL, PEAK };

static const Column columns[] = {
    [FROM_HOST]   = {"from host", "ms", 1, PETSC_TRUE},
    [ON_DEVICE]   = {"on device", "on_device_ms", 1, PETSC_TRUE},
    [NEW_VALUES]  = {"new values", "new_values_ms", 1, PETSC_TRUE},
    [SET_UP_TIME] = {"set-up ms", "set_up_ms", 1, PETSC_FALSE},
    [SOLVE_TIME]  = {"solve ms", "solve_ms", 1, PETSC_FALSE},
    [ITERATIONS]  = {"iterations", "iterations", 0, PETSC_FALSE},
    [RESIDUAL]    = {"residual", "residual", -1, PETSC_FALSE},
    [PEAK]        = {"peak MB", "peak_mb", 1, PETSC_TRUE},
    {0},
};

static const Contender peers[] = {
    {.name = "hypre-cuda", .device = "cuda", .is_built = AmgHasHypreModule},
    {.name = "gamg", .device = "cpu", .type = MATAIJ, .options = "-pc_type gamg -pc_gamg_reuse_interpolation"},
#if defined(PETSC_HAVE_HYPRE) && !defined(PETSC_HAVE_HYPRE_DEVICE)
    {.name = "hypre", .device = "cpu", .type = MATAIJ, .options = "-pc_type hypre"},
    {.name    = "hypre-pmis",
     .device  = "cpu",
     .type    = MATAIJ,
     .options = "-pc_type hypre -pc_hypre_boomeramg_coarsen_type PMIS -pc_hypre_boomeramg_interp_type ext+i "
                "-pc_hypre_boomeramg_P_max 4 -pc_hypre_boomeramg_no_CF"},
#endif
    {0},
};

static const char *const gpu_set[] = {"grid:160:3:0:1",       "grid:128:3:1:1",    "grid:2000:2:0:1",
                                      "diffusion:160:1e-3:0", "diffusion:160:1:6", "mesh:140",
                                      "elasticity:72",        "grid:40:3:0:1",     NULL};
static const char *const cpu_set[] = {"grid:100:3:0:1", "diffusion:100:1:6", "mesh:80", "elasticity:36", NULL};

typedef struct {
  double set_up, solve;
} Times;

static void KeepLeast(Result *result, int column, double value)
{
  result->values[column] = fmin(result->values[column], value);
}

static PetscErrorCode TimeSolve(const AmgDriver *driver, AmgRun *run, Times *times)
{
  PetscFunctionBeginUser;
  PetscCall(BenchTimeOnce(run->bench, driver->set_up, run, &times->set_up));
  PetscCall(BenchTimeOnce(run->bench, driver->solve, run, &times->solve));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The solution was for the problem's matrix times `scale`. CG's own residual drifts from the true one, hence the 2. */
static PetscErrorCode Check(const AmgDriver *driver, AmgRun *run, PetscReal scale)
{
  const AmgProblem *problem    = run->problem;
  double           *values     = run->result->values, residual;
  PetscInt          iterations = 0;

  PetscFunctionBeginUser;
  PetscCall(driver->get_solution(run, &iterations));
  for (PetscInt i = 0; i < problem->matrix.rows; i++) problem->x[i] *= scale;
  residual           = CsrRelativeResidual(&problem->matrix, problem->b, problem->x);
  values[ITERATIONS] = fmax(values[ITERATIONS], iterations);
  values[RESIDUAL]   = fmax(values[RESIDUAL], residual);
  if (!(residual <= 2 * run->tolerance)) run->result->is_wrong = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A contender may share the problem's arrays, and doubling can be undone exactly. */
static PetscErrorCode MeasureRound(const AmgDriver *driver, AmgRun *run)
{
  Result *result = run->result;
  Times   first = {0}, again = {0};
  double  peak = 0;

  PetscFunctionBeginUser;
  PetscCall(driver->create(run));
  PetscCall(driver->renew_solver(run));
  PetscCall(TimeSolve(driver, run, &first));
  PetscCall(Check(driver, run, 1));
  KeepLeast(result, FROM_HOST, first.set_up + first.solve);

  if (run->contender->is_ours || !run->contender->type) { /* a peer on the host has uploaded nothing */
    PetscCall(driver->renew_solver(run));
    PetscCall(TimeSolve(driver, run, &first));
    PetscCall(Check(driver, run, 1));
  }
  KeepLeast(result, ON_DEVICE, first.set_up + first.solve);
  KeepLeast(result, SET_UP_TIME, first.set_up);
  KeepLeast(result, SOLVE_TIME, first.solve);

  PetscCall(driver->scale(run, 2));
  PetscCall(TimeSolve(driver, run, &again));
  PetscCall(driver->scale(run, 0.5));
  PetscCall(Check(driver, run, 2));
  KeepLeast(result, NEW_VALUES, again.set_up + again.solve);

  PetscCall(driver->get_peak_bytes(run, &peak));
  result->values[PEAK] = fmax(result->values[PEAK], peak / 1e6);
  PetscCall(driver->destroy(run));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LacksPreconditioner(PetscBool *lacks)
{
  PetscErrorCode (*create)(PC) = NULL;
  PetscBool is_chosen;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsHasName(NULL, NULL, "-pc_type", &is_chosen));
  PetscCall(PetscFunctionListFind(PCList, "sellhipamg", &create));
  *lacks = (PetscBool)(!create && !is_chosen);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On a GPU the first round fills the memory pool. */
static PetscErrorCode Measure(Bench *bench, const Contender *contender, void *context, Result *result)
{
  const AmgDriver *driver    = contender->type ? &amg_petsc_driver : &amg_hypre_driver;
  const PetscBool  is_on_gpu = (PetscBool)(bench->vendor && (contender->is_ours || !contender->type));
  AmgRun           run       = {bench, contender, context, result, BENCH_TOLERANCE, NULL};
  PetscBool        lacks     = PETSC_FALSE;
  int              rounds    = 0;

  PetscFunctionBeginUser;
  if (contender->is_ours) PetscCall(LacksPreconditioner(&lacks));
  if (lacks) {
    snprintf(result->note, sizeof(result->note), "skipped: this sellhip has no sellhipamg");
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-ksp_rtol", &run.tolerance, NULL));
  do {
    PetscCall(MeasureRound(driver, &run));
    rounds++;
  } while (!bench->is_warming_up && !result->is_wrong &&
           ((is_on_gpu && rounds < 2) || rounds * result->values[FROM_HOST] < 1e3 * bench->seconds));
  if (driver == &amg_hypre_driver) AmgTrimHypre();
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, const char input[])
{
  AmgProblem problem = {0};
  PetscInt   n;

  PetscFunctionBeginUser;
  PetscCall(BenchLoadSquare(bench, input, (Footprint){.matrices = 2, .row_vectors = 10}, &problem.matrix));
  n = problem.matrix.rows;
  PetscCall(PetscMalloc2(n, &problem.b, n, &problem.x));
  for (PetscInt i = 0; i < n; i++) problem.b[i] = HashFraction(7 * (uint64_t)i + 1) - 0.3;
  PetscCall(BenchMeasureEach(bench, Measure, &problem));
  PetscCall(PetscFree2(problem.b, problem.x));
  PetscCall(CsrDestroy(&problem.matrix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Mode amg_mode = {"amg", columns, peers, gpu_set, cpu_set, "grid:12:3:0:1", Run};
