/* Times Y = A X for 8 and for 32 columns. X is u v^T, so that it can be made on the device, and Y is checked there too,
   by its product with a random r. */
#include "bench/bench.h"

#include <string.h>

enum { WIDTHS = 2, MOST_COLUMNS = 32 };

static const PetscInt widths[WIDTHS] = {8, MOST_COLUMNS};

static const Column columns[] = {
    {"8: ms", "ms", 4, PETSC_TRUE},
    {"32: ms", "ms_32_columns", 4, PETSC_TRUE},
    {"8: GB/s", "gb_per_s", 1, PETSC_FALSE},
    {"32: GB/s", "gb_per_s_32_columns", 1, PETSC_FALSE},
    {0},
};

/* The last of each vendor's has X and Y stored by rows, which suits it best but which PETSc does not do. */
static const Contender peers[] = {
    {.name = "cusparse-csr1", .device = "cuda", .algorithm = VENDOR_SPMM_CSR_1},
    {.name = "cusparse-csr2", .device = "cuda", .algorithm = VENDOR_SPMM_CSR_2},
    {.name = "cusparse-csr3", .device = "cuda", .algorithm = VENDOR_SPMM_CSR_3},
    {.name = "cusparse-by-rows", .device = "cuda", .algorithm = VENDOR_SPMM_BY_ROWS},
    {.name = "hipsparse-csr1", .device = "hip", .algorithm = VENDOR_SPMM_CSR_1},
    {.name = "hipsparse-csr2", .device = "hip", .algorithm = VENDOR_SPMM_CSR_2},
    {.name = "hipsparse-csr3", .device = "hip", .algorithm = VENDOR_SPMM_CSR_3},
    {.name = "hipsparse-by-rows", .device = "hip", .algorithm = VENDOR_SPMM_BY_ROWS},
    {.name = "aij", .device = "cpu", .type = MATAIJ},
    {0},
};

typedef struct {
  Csr          matrix;
  PetscScalar *u, v[MOST_COLUMNS], r[MOST_COLUMNS], *expected, *actual; /* A u, and Y r */
  PetscReal   *tolerance;
} Problem;

static void Judge(const Problem *p, int width, Result *result)
{
  const double moved =
      CsrBytes(&p->matrix) + ((double)p->matrix.rows + p->matrix.columns) * widths[width] * sizeof(PetscScalar);
  PetscScalar dot = 0;

  for (int j = 0; j < widths[width]; j++) dot += p->v[j] * p->r[j];
  for (PetscInt row = 0; row < p->matrix.rows; row++)
    if (!(PetscAbsScalar(p->actual[row] - dot * p->expected[row]) <= 4 * widths[width] * p->tolerance[row]))
      result->is_wrong = PETSC_TRUE;
  result->values[WIDTHS + width] = moved / result->values[width] / 1e6;
}

typedef struct {
  const Bench *bench;
  VendorSpmm  *spmm;
  Mat          X, Y;
} Product;

static PetscErrorCode Multiply(void *context)
{
  Product *product = context;

  PetscFunctionBeginUser;
  if (product->spmm) VendorCall(product->bench, product->bench->vendor->spmm->multiply(product->spmm));
  else PetscCall(MatProductNumeric(product->Y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MeasureVendor(const Bench *bench, int algorithm, Problem *p, int width, Result *result)
{
  const SellHipCsrView view    = CsrView(&p->matrix);
  Product              product = {.bench = bench};

  PetscFunctionBeginUser;
  if (bench->vendor->spmm->create(&view, p->u, p->v, (int)widths[width], (VendorSpmmAlgorithm)algorithm,
                                  &product.spmm)) {
    snprintf(result->note, sizeof(result->note), "skipped: %.400s", bench->vendor->last_failure());
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(BenchTime(bench, Multiply, &product, &result->values[width]));
  VendorCall(bench, bench->vendor->spmm->combine(product.spmm, p->r, p->actual));
  VendorCall(bench, bench->vendor->spmm->destroy(product.spmm));
  Judge(p, width, result);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateBlock(Mat A, MatType type, const Problem *p, PetscInt width, Mat *X)
{
  Mat      u, v, local;
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRangeColumn(A, &first, &end));
  PetscCall(MatCreate(PETSC_COMM_WORLD, X));
  PetscCall(MatSetSizes(*X, end - first, PETSC_DECIDE, p->matrix.columns, width));
  PetscCall(MatSetType(*X, type));
  PetscCall(MatSetUp(*X));
  PetscCall(MatDenseGetLocalMatrix(*X, &local));
  PetscCall(MatCreateSeqDense(PETSC_COMM_SELF, end - first, 1, p->u + first, &u));
  PetscCall(MatCreateSeqDense(PETSC_COMM_SELF, width, 1, (PetscScalar *)p->v, &v));
  PetscCall(MatDenseTiledGemm('N', 'T', 1, u, v, 0, local));
  PetscCall(MatDestroy(&u));
  PetscCall(MatDestroy(&v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MeasureMat(const Bench *bench, Mat A, MatType dense_type, Problem *p, int width, Result *result)
{
  Product product = {0};
  Vec     r, combined;

  PetscFunctionBeginUser;
  PetscCall(CreateBlock(A, dense_type, p, widths[width], &product.X));
  PetscCall(MatMatMult(A, product.X, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &product.Y));
  PetscCall(MatScale(product.Y, 2)); /* so that an entry left unwritten shows */
  PetscCall(BenchTime(bench, Multiply, &product, &result->values[width]));
  PetscCall(MatCreateVecs(product.Y, &r, &combined));
  PetscCall(BenchSetVec(r, p->r));
  PetscCall(MatMult(product.Y, r, combined));
  PetscCall(BenchGetVec(combined, p->actual));
  Judge(p, width, result);
  PetscCall(VecDestroy(&r));
  PetscCall(VecDestroy(&combined));
  PetscCall(MatDestroy(&product.X));
  PetscCall(MatDestroy(&product.Y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Measure(Bench *bench, const Contender *contender, void *context, Result *result)
{
  Problem *p = context;
  Mat      A = NULL;

  PetscFunctionBeginUser;
  if (contender->type) PetscCall(BenchCreateMat(bench, contender, &p->matrix, result, &A));
  for (int width = 0; width < WIDTHS; width++) {
    if (!contender->type) PetscCall(MeasureVendor(bench, contender->algorithm, p, width, result));
    else if (A) PetscCall(MeasureMat(bench, A, contender->is_ours ? MATDENSETILED : MATDENSE, p, width, result));
  }
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, const char input[])
{
  Problem    p   = {0};
  const Csr *csr = &p.matrix;

  PetscFunctionBeginUser;
  PetscCall(BenchLoad(bench, input, (Footprint){1, MOST_COLUMNS + 2, MOST_COLUMNS}, &p.matrix));
  PetscCall(PetscMalloc4(csr->columns, &p.u, csr->rows, &p.expected, csr->rows, &p.actual, csr->rows, &p.tolerance));
  for (PetscInt i = 0; i < csr->columns; i++) p.u[i] = RandomScalar((uint64_t)i);
  for (uint64_t j = 0; j < MOST_COLUMNS; j++)
    p.v[j] = RandomScalar(1ull << 40 | j), p.r[j] = RandomScalar(1ull << 41 | j);
  CsrMultiply(csr, p.u, p.expected);
  for (PetscInt row = 0; row < csr->rows; row++) {
    PetscReal sum = 0;

    for (PetscInt k = csr->row_start[row]; k < csr->row_start[row + 1]; k++)
      sum += PetscAbsScalar(csr->value[k] * p.u[csr->column[k]]);
    p.tolerance[row] = (csr->row_start[row + 1] - csr->row_start[row] + MOST_COLUMNS) * PETSC_MACHINE_EPSILON * sum;
  }
  PetscCall(BenchMeasureEach(bench, Measure, &p));
  PetscCall(PetscFree4(p.u, p.expected, p.actual, p.tolerance));
  PetscCall(CsrDestroy(&p.matrix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Mode spmm_mode = {"spmm", columns, peers, spmv_gpu_set, spmv_cpu_set, "grid:8:3:0:1", Run};
