/* Times MatMatMult(A, A): the first call, reuse, and reuse after A's values have changed on the host. */
#include "bench/modes/square.h"

#include <math.h>

enum { FIRST_TIME, REUSE_TIME, NEW_VALUES_TIME, COPY_TIME, ENTRIES };

static const Column columns[] = {
    [FIRST_TIME]      = {"first ms", "ms", 2, PETSC_TRUE},
    [REUSE_TIME]      = {"reuse ms", "reuse_ms", 2, PETSC_TRUE},
    [NEW_VALUES_TIME] = {"new A ms", "new_values_ms", 2, PETSC_TRUE},
    [COPY_TIME]       = {"copy ms", "copy_ms", 2, PETSC_FALSE},
    [ENTRIES]         = {"entries", "entries", -1, PETSC_FALSE},
    {0},
};

enum { SEQUENTIAL = 1, PARALLEL = 2 };

#define PETSC_ALGORITHM(via, where) \
  { \
    .name = (via), .device = "cpu", .type = MATAIJ, .options = "-matmatmult_via " via, .algorithm = (where) \
  }

static const Contender peers[] = {
    {.name = "aijcusparse", .device = "cuda", .type = "aijcusparse"},
    {.name = "aijhipsparse", .device = "hip", .type = "aijhipsparse"},
    PETSC_ALGORITHM("sorted", SEQUENTIAL),
    PETSC_ALGORITHM("rowmerge", SEQUENTIAL),
    PETSC_ALGORITHM("scalable", SEQUENTIAL | PARALLEL),
    PETSC_ALGORITHM("scalable_fast", SEQUENTIAL),
    PETSC_ALGORITHM("heap", SEQUENTIAL),
    PETSC_ALGORITHM("btheap", SEQUENTIAL),
    PETSC_ALGORITHM("llcondensed", SEQUENTIAL),
    PETSC_ALGORITHM("nonscalable", PARALLEL),
    {0},
};

typedef struct {
  Mat A, C;
} Operands;

static PetscErrorCode First(void *context)
{
  Operands *operands = context;

  return MatMatMult(operands->A, operands->A, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &operands->C);
}

static PetscErrorCode Reuse(void *context)
{
  Operands *operands = context;

  return MatMatMult(operands->A, operands->A, MAT_REUSE_MATRIX, PETSC_DEFAULT, &operands->C);
}

static PetscErrorCode Check(Mat C, Square *square, Result *result)
{
  MatInfo info;
  Vec     x, y;

  PetscFunctionBeginUser;
  PetscCall(MatGetInfo(C, MAT_GLOBAL_SUM, &info));
  PetscCall(MatCreateVecs(C, &x, &y));
  PetscCall(BenchSetVec(x, square->x));
  PetscCall(MatMult(C, x, y));
  PetscCall(BenchGetVec(y, square->actual));
  SquareJudge(square, info.nz_used, result);
  result->values[ENTRIES] = info.nz_used;
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  const Bench *bench;
  void        *host, *device;
  size_t       bytes;
} Download;

static PetscErrorCode StartDownload(void *context)
{
  const Download *copy = context;

  PetscFunctionBeginUser;
  VendorCall(copy->bench, copy->bench->vendor->runtime->start_transfer(SELLHIP_WORK_STREAM, SELLHIP_TO_HOST, copy->host,
                                                                       copy->device, copy->bytes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The floor of any reuse that leaves C on the host: one copy of its values to pinned memory. */
static PetscErrorCode TimeCopy(const Bench *bench, Result *result)
{
  const SellHipRuntime *runtime = bench->vendor->runtime;
  Download copy = {.bench = bench, .bytes = ((size_t)result->values[ENTRIES] / bench->ranks + 1) * sizeof(PetscScalar)};

  PetscFunctionBeginUser;
  VendorCall(bench, runtime->allocate(copy.bytes, &copy.device));
  VendorCall(bench, runtime->allocate_pinned(copy.bytes, &copy.host));
  PetscCall(BenchTime(bench, StartDownload, &copy, &result->values[COPY_TIME]));
  VendorCall(bench, runtime->release_pinned(copy.host));
  VendorCall(bench, runtime->release(copy.device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The least of a few calls, each after `prepare`. */
static PetscErrorCode TimeBest(const Bench *bench, PetscErrorCode (*prepare)(Operands *), Work *work,
                               Operands *operands, double *best)
{
  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) {
    double milliseconds = 0;

    PetscCall(prepare(operands));
    PetscCall(BenchTimeOnce(bench, work, operands, &milliseconds));
    *best = fmin(*best, milliseconds);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Everyone starts with A on the host. */
static PetscErrorCode PrepareFirst(Operands *operands)
{
  PetscFunctionBeginUser;
  PetscCall(MatDestroy(&operands->C));
  PetscCall(BenchScaleOnHost(operands->A, -1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PrepareNewValues(Operands *operands)
{
  return BenchScaleOnHost(operands->A, -1);
}

static PetscErrorCode Measure(Bench *bench, const Contender *contender, void *context, Result *result)
{
  Square  *square   = context;
  Operands operands = {0};

  PetscFunctionBeginUser;
  if (contender->algorithm && !(contender->algorithm & (bench->ranks > 1 ? PARALLEL : SEQUENTIAL))) {
    snprintf(result->note, sizeof(result->note), "skipped: not for this number of ranks");
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(BenchCreateMat(bench, contender, &square->matrix, result, &operands.A));
  PetscCall(TimeBest(bench, PrepareFirst, First, &operands, &result->values[FIRST_TIME]));
  PetscCall(BenchTime(bench, Reuse, &operands, &result->values[REUSE_TIME]));
  PetscCall(TimeBest(bench, PrepareNewValues, Reuse, &operands, &result->values[NEW_VALUES_TIME]));
  PetscCall(Check(operands.C, square, result));
  PetscCall(MatDestroy(&operands.C));
  PetscCall(MatDestroy(&operands.A));
  if (contender->is_ours && bench->vendor) PetscCall(TimeCopy(bench, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, const char input[])
{
  Square square;

  PetscFunctionBeginUser;
  PetscCall(SquareLoad(bench, input, &square));
  PetscCall(BenchMeasureEach(bench, Measure, &square));
  PetscCall(SquareDestroy(&square));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Mode product_mode = {"product", columns, peers, square_gpu_set, square_cpu_set, "grid:6:3:0:1", Run};
