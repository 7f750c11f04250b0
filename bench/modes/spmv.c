/* Times y = A x, or y = A^T x. */
#include "bench/bench.h"

#include <math.h>
#include <string.h>

enum { TIME, RATE, SHARE, BYTES, BYTES_OVER_CSR, FIRST_TIME };

static const Column columns[] = {
    [TIME]           = {"ms", "ms", 4, PETSC_TRUE},
    [RATE]           = {"GB/s", "gb_per_s", 1, PETSC_FALSE},
    [SHARE]          = {"of copy", "share_of_copy_rate", 2, PETSC_FALSE},
    [BYTES]          = {"B/entry", "bytes_per_entry", 2, PETSC_FALSE},
    [BYTES_OVER_CSR] = {"of CSR", "bytes_over_csr", 2, PETSC_FALSE},
    [FIRST_TIME]     = {"first ms", "first_ms", 2, PETSC_TRUE},
    {0},
};

/* sellcuda comes first so that the transposed product, which it leaves to the host, can do without it. */
static const Contender peers[] = {
    {.name = "sellcuda", .device = "cuda", .type = "sellcuda"},
    {.name = "aijcusparse", .device = "cuda", .type = "aijcusparse"},
    {.name = "cusparse-csr1", .device = "cuda", .algorithm = VENDOR_CSR_1},
    {.name = "cusparse-csr2", .device = "cuda", .algorithm = VENDOR_CSR_2},
    {.name = "cusparse-sell", .device = "cuda", .algorithm = VENDOR_SELL},
    {.name = "aijhipsparse", .device = "hip", .type = "aijhipsparse"},
    {.name = "hipsparse-csr1", .device = "hip", .algorithm = VENDOR_CSR_1},
    {.name = "hipsparse-csr2", .device = "hip", .algorithm = VENDOR_CSR_2},
    {.name = "aij", .device = "cpu", .type = MATAIJ},
    {.name = "sell", .device = "cpu", .type = MATSELL},
    {0},
};

const char *const spmv_gpu_set[] = {"grid:3000:2:0:1",
                                    "grid:200:3:0:1",
                                    "grid:128:3:1:1",
                                    "grid:64:3:1:3",
                                    "band:2000000:8:40:20000",
                                    "rmat:21:16",
                                    "cyl6x3e7",
                                    "rajat01x3e7",
                                    "soc-Slashdot0902x3e7",
                                    "cage11x3e7",
                                    "usroadsx3e7",
                                    "lp_cre_bx3e7",
                                    NULL};
const char *const spmv_cpu_set[] = {"grid:1500:2:0:1",
                                    "grid:128:3:0:1",
                                    "grid:80:3:1:1",
                                    "grid:40:3:1:3",
                                    "band:500000:8:40:20000",
                                    "rmat:19:16",
                                    "cyl6x1e7",
                                    "rajat01x1e7",
                                    "cage11x1e7",
                                    "usroadsx1e7",
                                    NULL};

typedef struct {
  PetscBool    transposed;
  Csr          matrix, applied; /* A, and what multiplies x: A or its transpose */
  PetscScalar *x, *expected, *actual;
  PetscReal   *tolerance;
  double       copy_rate;
} Problem;

/* The tolerance is twice the most that rounding can do to a row's sum, in any order. */
static PetscErrorCode PrepareCheck(Problem *problem)
{
  const Csr *csr = &problem->applied;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc4(csr->columns, &problem->x, csr->rows, &problem->expected, csr->rows, &problem->actual,
                         csr->rows, &problem->tolerance));
  for (PetscInt i = 0; i < csr->columns; i++) problem->x[i] = RandomScalar((uint64_t)i);
  CsrMultiply(csr, problem->x, problem->expected);
  for (PetscInt row = 0; row < csr->rows; row++) {
    const PetscInt first = csr->row_start[row], end = csr->row_start[row + 1];
    PetscReal      sum = 0;

    for (PetscInt k = first; k < end; k++) sum += PetscAbsScalar(csr->value[k] * problem->x[csr->column[k]]);
    problem->tolerance[row] = (end - first + 4) * 2 * PETSC_MACHINE_EPSILON * sum;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The rate counts the bytes that CSR must move, so a leaner layout can pass the copy rate. */
static void Judge(const Problem *problem, double matrix_bytes, Result *result)
{
  const Csr   *csr   = &problem->applied;
  const double moved = CsrBytes(csr) + ((double)csr->rows + csr->columns) * sizeof(PetscScalar);

  for (PetscInt row = 0; row < csr->rows; row++)
    if (!(PetscAbsScalar(problem->actual[row] - problem->expected[row]) <= problem->tolerance[row]))
      result->is_wrong = PETSC_TRUE;
  result->values[RATE]           = moved / result->values[TIME] / 1e6;
  result->values[SHARE]          = result->values[RATE] / problem->copy_rate;
  result->values[BYTES]          = csr->entries ? matrix_bytes / csr->entries : NAN;
  result->values[BYTES_OVER_CSR] = matrix_bytes / CsrBytes(csr);
}

typedef struct {
  const Bench *bench;
  VendorSpmv  *spmv;
} VendorProduct;

static PetscErrorCode MultiplyByVendor(void *context)
{
  const VendorProduct *product = context;

  PetscFunctionBeginUser;
  VendorCall(product->bench, product->bench->vendor->spmv->multiply(product->spmv));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The library's own transposed product is slow, so it is given the transpose. */
static PetscErrorCode MeasureVendor(const Bench *bench, const Contender *contender, Problem *problem, Result *result)
{
  const SellHipCsrView view    = CsrView(&problem->applied);
  VendorProduct        product = {.bench = bench};
  double               bytes   = 0;

  PetscFunctionBeginUser;
  if (bench->vendor->spmv->create(&view, problem->x, (VendorAlgorithm)contender->algorithm, &product.spmv, &bytes)) {
    snprintf(result->note, sizeof(result->note), "skipped: %.400s", bench->vendor->last_failure());
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(BenchTime(bench, MultiplyByVendor, &product, &result->values[TIME]));
  VendorCall(bench, bench->vendor->spmv->get_product(product.spmv, problem->actual));
  VendorCall(bench, bench->vendor->spmv->destroy(product.spmv));
  Judge(problem, bytes, result);
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  PetscErrorCode (*multiply)(Mat, Vec, Vec);
  Mat A;
  Vec x, y;
} Product;

static PetscErrorCode Multiply(void *context)
{
  const Product *product = context;

  return product->multiply(product->A, product->x, product->y);
}

static PetscErrorCode TimeMat(const Bench *bench, Mat A, Problem *problem, Result *result)
{
  Product product = {.multiply = problem->transposed ? MatMultTranspose : MatMult, .A = A};

  PetscFunctionBeginUser;
  if (problem->transposed) PetscCall(MatCreateVecs(A, &product.y, &product.x));
  else PetscCall(MatCreateVecs(A, &product.x, &product.y));
  PetscCall(BenchSetVec(product.x, problem->x));
  PetscCall(VecSet(product.y, 1));
  PetscCall(BenchBeginTurn(bench));
  PetscCall(BenchTimeOnce(bench, Multiply, &product, &result->values[FIRST_TIME]));
  PetscCall(BenchTime(bench, Multiply, &product, &result->values[TIME]));
  PetscCall(BenchEndTurn(bench));
  PetscCall(VecSet(product.y, PETSC_MAX_REAL / 4)); /* so that a row left unwritten shows */
  PetscCall(Multiply(&product));
  PetscCall(BenchGetVec(product.y, problem->actual));
  PetscCall(VecDestroy(&product.x));
  PetscCall(VecDestroy(&product.y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Measure(Bench *bench, const Contender *contender, void *context, Result *result)
{
  Problem   *problem = context;
  PetscInt64 before, after;
  double     bytes;
  Mat        A;

  PetscFunctionBeginUser;
  if (!contender->type) PetscFunctionReturn(MeasureVendor(bench, contender, problem, result));
  PetscCall(SellHipGetCounter(SELLHIP_COUNTER_BYTES_IN_USE, &before));
  PetscCall(BenchCreateMat(bench, contender, &problem->matrix, result, &A));
  if (!A) PetscFunctionReturn(PETSC_SUCCESS);
  if (problem->transposed && strstr(contender->type, "sparse"))
    PetscCall(MatSetOption(A, MAT_FORM_EXPLICIT_TRANSPOSE, PETSC_TRUE));
  PetscCall(TimeMat(bench, A, problem, result));
  PetscCall(SellHipGetCounter(SELLHIP_COUNTER_BYTES_IN_USE, &after));
  bytes = (double)(after - before);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD));
  Judge(problem, contender->is_ours ? bytes : NAN, result);
  if (!strcmp(contender->type, "sellcuda")) result->values[FIRST_TIME] = NAN; /* it uploads during assembly */
  if (contender->is_ours) PetscCall(BenchNoteKernel(A, result));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, const char input[])
{
  Problem problem = {.transposed = (PetscBool)(bench->mode == &transpose_mode)};

  PetscFunctionBeginUser;
  PetscCall(BenchGetCopyRate(bench, &problem.copy_rate));
  PetscCall(BenchLoad(bench, input, problem.transposed ? (Footprint){3, 1, 5} : (Footprint){1, 4, 1}, &problem.matrix));
  if (problem.transposed) PetscCall(CsrTranspose(&problem.matrix, &problem.applied));
  else problem.applied = problem.matrix;
  PetscCall(PrepareCheck(&problem));
  PetscCall(BenchMeasureEach(bench, Measure, &problem));
  PetscCall(PetscFree4(problem.x, problem.expected, problem.actual, problem.tolerance));
  if (problem.transposed) PetscCall(CsrDestroy(&problem.applied));
  PetscCall(CsrDestroy(&problem.matrix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Mode spmv_mode      = {"spmv", columns, peers, spmv_gpu_set, spmv_cpu_set, "grid:8:3:0:1", Run};
const Mode transpose_mode = {"transpose", columns, peers + 1, spmv_gpu_set, spmv_cpu_set, "grid:8:3:0:1", Run};
