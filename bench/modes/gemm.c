/* Times C = op(A) op(B), and searches the table of profiles for the shape. */
#include "bench/bench.h"

#include "mat/impls/dense/profiles.h"

#include <string.h>

enum { TIME, FLOP_RATE, BYTE_RATE, SAMPLES = 64 };

static const Column columns[] = {
    [TIME]      = {"ms", "ms", 4, PETSC_TRUE},
    [FLOP_RATE] = {"TFLOP/s", "tflop_per_s", 2, PETSC_FALSE},
    [BYTE_RATE] = {"GB/s", "gb_per_s", 1, PETSC_FALSE},
    {0},
};

/* The vendor's library gets the very arrays that our kernels get. */
static const Contender peers[] = {
    {.name = "cublas", .device = "cuda", .type = MATDENSETILED, .options = "-mat_densetiled_vendor_blas always"},
    {.name = "hipblas", .device = "hip", .type = MATDENSETILED, .options = "-mat_densetiled_vendor_blas always"},
    {0},
};

static const char *const gpu_set[] = {"NN:4096x4096x4096", "NT:4096x4096x4096",
                                      "TN:4096x4096x4096", "NN:1024x1024x1024",
                                      "NN:256x256x256",    "TN:8x8x1000000",
                                      "TN:16x16x1000000",  "TN:24x24x1000000",
                                      "TN:32x32x1000000",  "NN:1000000x8x8",
                                      "NN:1000000x32x32",  "NN:8192x1x8192",
                                      "TN:8192x1x8192",    NULL};
static const char *const cpu_set[] = {"NN:1024x1024x1024", "TN:8x8x1000000", "NN:1000000x8x8", NULL};

typedef struct {
  char transpose[2];
  int  m, n, k;
  Mat  matrix[3];
} Problem;

static PetscErrorCode ReadShape(const char input[], Problem *p)
{
  char rest;

  PetscFunctionBeginUser;
  CheckInput(sscanf(input, "%c%c:%9dx%9dx%9d%c", &p->transpose[0], &p->transpose[1], &p->m, &p->n, &p->k, &rest) == 5 &&
                 strchr("NT", p->transpose[0]) && strchr("NT", p->transpose[1]) && p->m > 0 && p->n > 0 && p->k > 0,
             "%s is no shape: write the transpositions and MxNxK, as in TN:16x16x1000000", input);
  PetscCall(CheckHostMemory(
      input, ((double)p->m * p->k + (double)p->k * p->n + (double)p->m * p->n) * sizeof(PetscScalar), 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Entry (i, j) of op(A) or op(B). */
static PetscScalar Entry(int operand, int i, int j)
{
  return RandomScalar((uint64_t)operand << 62 | (uint64_t)i << 31 | (uint64_t)j);
}

static PetscErrorCode CreateOperand(int operand, char transpose, int rows, int columns_of_op, Mat *A)
{
  const int    m = transpose == 'N' ? rows : columns_of_op, n = transpose == 'N' ? columns_of_op : rows;
  PetscScalar *array;

  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_SELF, A));
  PetscCall(MatSetSizes(*A, m, n, m, n));
  PetscCall(MatSetType(*A, MATDENSETILED));
  PetscCall(MatSetUp(*A));
  PetscCall(MatDenseGetArrayWrite(*A, &array));
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      array[(size_t)j * m + i] = transpose == 'N' ? Entry(operand, i, j) : Entry(operand, j, i);
  PetscCall(MatDenseRestoreArrayWrite(*A, &array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(void *context)
{
  const Problem *p = context;

  return MatDenseTiledGemm(p->transpose[0], p->transpose[1], 1, p->matrix[0], p->matrix[1], 0, p->matrix[2]);
}

/* Checks the last entry and some at random against plain sums, fewer where the sums are long. */
static PetscErrorCode Check(const Problem *p, Result *result)
{
  const PetscScalar *c;

  PetscFunctionBeginUser;
  PetscCall(MatDenseGetArrayRead(p->matrix[2], &c));
  for (uint64_t sample = 0; sample < (p->k > 100000 ? SAMPLES / 16 : SAMPLES); sample++) {
    const int   i   = sample ? (int)(RandomBits(sample) % (uint64_t)p->m) : p->m - 1;
    const int   j   = sample ? (int)(RandomBits(~sample) % (uint64_t)p->n) : p->n - 1;
    PetscScalar sum = 0;

    for (int l = 0; l < p->k; l++) sum += Entry(0, i, l) * Entry(1, l, j);
    if (!(PetscAbsScalar(c[(size_t)j * p->m + i] - sum) <= 16.0 * p->k * PETSC_MACHINE_EPSILON))
      result->is_wrong = PETSC_TRUE;
  }
  PetscCall(MatDenseRestoreArrayRead(p->matrix[2], &c));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A peer that is not installed, or a profile that the device has no room for, is skipped. */
static PetscErrorCode Time(const Bench *bench, Problem *p, Result *result)
{
  const double   entries = (double)p->m * p->k + (double)p->k * p->n + (double)p->m * p->n;
  PetscErrorCode error;

  PetscFunctionBeginUser;
  for (int i = 0; i < 3; i++) PetscCall(MatSetFromOptions(p->matrix[i]));
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
  error = Multiply(p);
  PetscCall(PetscPopErrorHandler());
  if (error == PETSC_ERR_SUP_SYS)
    PetscFunctionReturn(PetscStrncpy(result->note, "skipped: not available", sizeof(result->note)));
  PetscCall(MatZeroEntries(p->matrix[2]));
  PetscCall(BenchTime(bench, Multiply, p, &result->values[TIME]));
  result->values[FLOP_RATE] = (PetscDefined(USE_COMPLEX) ? 8.0 : 2.0) * p->m * p->n * p->k / result->values[TIME] / 1e9;
  result->values[BYTE_RATE] = entries * sizeof(PetscScalar) / result->values[TIME] / 1e6;
  PetscCall(Check(p, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Measure(Bench *bench, const Contender *contender, void *context, Result *result)
{
  Problem *p = context;

  PetscFunctionBeginUser;
  PetscCall(Time(bench, p, result));
  if (contender->is_ours) PetscCall(BenchNoteKernel(p->matrix[2], result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Search(Bench *bench, Problem *p)
{
  double least = INFINITY;
  int    best  = 0;

  PetscFunctionBeginUser;
  for (int i = 0; i < SELLHIP_PROFILES; i++) {
    Result result = {.values = {NAN}};

    PetscCall(PetscOptionsSetValue(NULL, "-mat_densetiled_profile", SellHipProfiles[i].name));
    PetscCall(Time(bench, p, &result));
    PetscCheck(!result.is_wrong, PETSC_COMM_SELF, PETSC_ERR_PLIB, "The profile %s is wrong", SellHipProfiles[i].name);
    PetscCall(
        PetscPrintf(PETSC_COMM_WORLD, "  profile %-8s %10.4f ms\n", SellHipProfiles[i].name, result.values[TIME]));
    if (result.values[TIME] < least) least = result.values[TIME], best = i;
  }
  PetscCall(PetscOptionsClearValue(NULL, "-mat_densetiled_profile"));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "  fastest: -mat_densetiled_profile %s\n", SellHipProfiles[best].name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, const char input[])
{
  Problem   p;
  PetscBool forced, search = (PetscBool)(strcmp(bench->device, "cpu") != 0);

  PetscFunctionBeginUser;
  CheckInput(bench->ranks == 1, "-mode gemm runs on one rank");
  PetscCall(ReadShape(input, &p));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-search", &search, NULL));
  PetscCall(PetscOptionsHasName(NULL, NULL, "-mat_densetiled_profile", &forced));
  /* Ours means our own kernels, unless a variant says otherwise. */
  PetscCall(PetscOptionsSetValue(NULL, "-mat_densetiled_vendor_blas", "never"));
  PetscCall(CreateOperand(0, p.transpose[0], p.m, p.k, &p.matrix[0]));
  PetscCall(CreateOperand(1, p.transpose[1], p.k, p.n, &p.matrix[1]));
  PetscCall(CreateOperand(2, 'N', p.m, p.n, &p.matrix[2]));
  PetscCall(BenchMeasureEach(bench, Measure, &p));
  if (search && !forced && !bench->is_warming_up) PetscCall(Search(bench, &p));
  for (int i = 0; i < 3; i++) PetscCall(MatDestroy(&p.matrix[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Mode gemm_mode = {"gemm", columns, peers, gpu_set, cpu_set, "NN:40x40x40", Run};
