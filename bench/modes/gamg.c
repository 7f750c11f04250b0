/* Times the set-up of GAMG and the sparse products within it: at first, and again after new values. */
#include "bench/modes/cg.h"

enum { TIME, PRODUCT_TIME, SECOND_TIME, SECOND_PRODUCT_TIME, ITERATIONS };

static const Column columns[] = {
    [TIME]                = {"set-up ms", "ms", 1, PETSC_TRUE},
    [PRODUCT_TIME]        = {"products", "products_ms", 1, PETSC_TRUE},
    [SECOND_TIME]         = {"second ms", "second_ms", 1, PETSC_TRUE},
    [SECOND_PRODUCT_TIME] = {"products 2", "second_products_ms", 1, PETSC_TRUE},
    [ITERATIONS]          = {"iterations", "iterations", 0, PETSC_FALSE},
    {0},
};

static const Contender peers[] = {
    {.name = "aijcusparse", .device = "cuda", .type = "aijcusparse"},
    {.name = "aijhipsparse", .device = "hip", .type = "aijhipsparse"},
    {.name = "aij", .device = "cpu", .type = MATAIJ},
    {0},
};

static const char *const gpu_set[] = {"grid:160:3:0:1", NULL};
static const char *const cpu_set[] = {"grid:64:3:0:1", NULL};

/* A product that calls others through MatProduct would be counted twice; those of the GPU types do not. */
static PetscErrorCode GetProductTime(PetscLogStage stage, double *milliseconds)
{
  static const char *const names[] = {"MatMatMultSym",    "MatMatMultNum",   "MatTrnMatMultSym",
                                      "MatTrnMatMultNum", "MatPtAPSymbolic", "MatPtAPNumeric"};

  PetscFunctionBeginUser;
  *milliseconds = 0;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(names); i++) {
    PetscEventPerfInfo info;
    PetscLogEvent      event;

    PetscCall(PetscLogEventGetId(names[i], &event));
    PetscCall(PetscLogEventGetPerfInfo(stage, event, &info));
    *milliseconds += 1e3 * info.time;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUp(void *context)
{
  return KSPSetUp(context);
}

/* Each set-up of each contender has a stage of its own in -log_view. */
static PetscErrorCode GetStage(const Bench *bench, const Contender *contender, const char which[], PetscLogStage *stage)
{
  char name[256] = "Warm-up";

  PetscFunctionBeginUser;
  if (!bench->is_warming_up) PetscCall(PetscSNPrintf(name, sizeof(name), "%s set-up, %s", which, contender->name));
  PetscCall(PetscLogStageGetId(name, stage));
  if (*stage < 0) PetscCall(PetscLogStageRegister(name, stage));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TimeSetUp(const Bench *bench, const Contender *contender, const char which[], KSP ksp,
                                double *whole, double *products)
{
  PetscLogStage stage  = 0;
  double        before = 0;

  PetscFunctionBeginUser;
  PetscCall(GetStage(bench, contender, which, &stage));
  PetscCall(PetscLogStagePush(stage));
  PetscCall(GetProductTime(stage, &before));
  PetscCall(BenchTimeOnce(bench, SetUp, ksp, whole));
  PetscCall(GetProductTime(stage, products));
  PetscCall(PetscLogStagePop());
  *products -= before;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The solve must reach the tolerance in the true residual, give or take the preconditioner's norm. */
static PetscErrorCode Solve(KSP ksp, Mat A, Result *result)
{
  Vec       x, b, residual;
  PetscInt  iterations;
  PetscReal tolerance, residual_norm, norm;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecDuplicate(b, &residual));
  PetscCall(VecSet(b, 1));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(KSPGetTolerances(ksp, &tolerance, NULL, NULL, NULL));
  PetscCall(MatResidual(A, b, x, residual));
  PetscCall(VecNorm(residual, NORM_2, &residual_norm));
  PetscCall(VecNorm(b, NORM_2, &norm));
  result->values[ITERATIONS] = iterations;
  if (!(residual_norm <= 1000 * tolerance * norm)) result->is_wrong = PETSC_TRUE;
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&residual));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Measure(Bench *bench, const Contender *contender, void *context, Result *result)
{
  double *values = result->values;
  Mat     A;
  KSP     ksp;
  PC      pc;

  PetscFunctionBeginUser;
  PetscCall(BenchCreateMat(bench, contender, context, result, &A));
  PetscCall(BenchCreateCg(PCGAMG, 200, &ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCGAMGSetReuseInterpolation(pc, PETSC_TRUE));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(TimeSetUp(bench, contender, "First", ksp, &values[TIME], &values[PRODUCT_TIME]));
  PetscCall(Solve(ksp, A, result));
  PetscCall(BenchScaleOnHost(A, -1));
  PetscCall(BenchScaleOnHost(A, -1));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(TimeSetUp(bench, contender, "Second", ksp, &values[SECOND_TIME], &values[SECOND_PRODUCT_TIME]));
  PetscCall(Solve(ksp, A, result));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, const char input[])
{
  Csr matrix;

  PetscFunctionBeginUser;
  if (bench->is_warming_up) {
    PetscCall(PetscLogDefaultBegin());
#if defined(PETSC_HAVE_DEVICE)
    PetscCall(PetscLogGpuTime()); /* so that an event lasts until its kernels end */
#endif
  }
  PetscCall(BenchLoadSquare(bench, input, (Footprint){.matrices = 3, .row_vectors = 20}, &matrix));
  PetscCall(BenchMeasureEach(bench, Measure, &matrix));
  PetscCall(CsrDestroy(&matrix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Mode gamg_mode = {"gamg", columns, peers, gpu_set, cpu_set, "grid:12:3:0:1", Run};
