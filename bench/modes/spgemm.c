/* Times C = A A from device to device: both passes and C's allocation, with the memory pool warm. */
#include "bench/modes/square.h"

#include "mat/impls/aij/rmerge/product.h"

enum { TIME, COUNT_TIME, NUMERIC_TIME, ENTRIES, PEAK, PEAK_OVER_MATRICES };

static const Column columns[] = {
    [TIME]               = {"ms", "ms", 3, PETSC_TRUE},
    [COUNT_TIME]         = {"count ms", "count_ms", 3, PETSC_FALSE},
    [NUMERIC_TIME]       = {"again ms", "again_ms", 3, PETSC_FALSE},
    [ENTRIES]            = {"entries", "entries", -1, PETSC_FALSE},
    [PEAK]               = {"peak MB", "peak_mb", 0, PETSC_FALSE},
    [PEAK_OVER_MATRICES] = {"of A and C", "peak_over_matrices", 2, PETSC_FALSE},
    {0},
};

static const Contender peers[] = {{.name = "cusparse", .device = "cuda"}, {.name = "hipsparse", .device = "hip"}, {0}};

static const SellHipProductEntries *library;

#define LibraryCall(...) \
  PetscCheck((__VA_ARGS__) == SELLHIP_OK, PETSC_COMM_SELF, PETSC_ERR_GPU, "%s", library->last_failure())

typedef struct {
  SellHipCsr    *a;
  SellHipProduct product;
} Operands;

static PetscErrorCode Count(void *context)
{
  Operands *operands = context;

  PetscFunctionBeginUser;
  library->release(&operands->product);
  LibraryCall(library->count(&operands->product, operands->a, operands->a));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Fill(void *context)
{
  Operands *operands = context;

  PetscFunctionBeginUser;
  LibraryCall(library->fill(&operands->product, operands->a, operands->a, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Form(void *context)
{
  PetscFunctionBeginUser;
  PetscCall(Count(context));
  PetscCall(Fill(context));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(const SellHipCsr *device, Square *square, Result *result)
{
  Csr c;

  PetscFunctionBeginUser;
  PetscCall(CsrAllocate(device->rows, device->columns, device->entries, &c));
  LibraryCall(library->download(device->row_start, ((size_t)c.rows + 1) * sizeof(PetscInt), c.row_start));
  LibraryCall(library->download(device->column, (size_t)c.entries * sizeof(PetscInt), c.column));
  LibraryCall(library->download(device->value, (size_t)c.entries * sizeof(PetscScalar), c.value));
  for (PetscInt row = 0; row < c.rows; row++) {
    for (PetscInt k = c.row_start[row], previous = -1; k < c.row_start[row + 1]; previous = c.column[k++])
      if (c.column[k] <= previous || c.column[k] >= c.columns) result->is_wrong = PETSC_TRUE;
  }
  if (!result->is_wrong) {
    CsrMultiply(&c, square->x, square->actual);
    SquareJudge(square, c.entries, result);
  }
  result->values[ENTRIES]            = c.entries;
  result->values[PEAK_OVER_MATRICES] = 1e6 * result->values[PEAK] / (CsrBytes(&square->matrix) + CsrBytes(&c));
  PetscCall(CsrDestroy(&c));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TimeAndCheck(const Bench *bench, Operands *operands, Square *square, Result *result)
{
  const int64_t *rows = operands->product.counts.rows_by;
  PetscInt64     peak = 0;

  PetscFunctionBeginUser;
  PetscCall(BenchTime(bench, Count, operands, &result->values[COUNT_TIME]));
  PetscCall(BenchTime(bench, Form, operands, &result->values[TIME]));
  PetscCall(SellHipGetCounter(SELLHIP_COUNTER_PEAK_BYTES, &peak));
  result->values[PEAK] = (double)peak / 1e6;
  PetscCall(Check(operands->product.c, square, result));
  if (operands->product.by_vendor) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(BenchTime(bench, Fill, operands, &result->values[NUMERIC_TIME]));
  snprintf(result->note, sizeof(result->note), "rows copied %lld, merged %lld, accumulated %lld, split %lld",
           (long long)rows[SELLHIP_ROW_COPIED], (long long)rows[SELLHIP_ROW_MERGED],
           (long long)rows[SELLHIP_ROW_ACCUMULATED], (long long)rows[SELLHIP_ROW_SPLIT]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Measure(Bench *bench, const Contender *contender, void *context, Result *result)
{
  Square              *square   = context;
  const SellHipCsrView host     = CsrView(&square->matrix);
  Operands             operands = {.product.by_vendor = !contender->is_ours};
  SellHipStatus        status;

  PetscFunctionBeginUser;
  PetscCall(SellHipResetPeakBytes());
  status = library->copy_csr(&host, &operands.a);
  if (!status) status = library->count(&operands.product, operands.a, operands.a);
  if (status) snprintf(result->note, sizeof(result->note), "skipped: %s", library->last_failure());
  else PetscCall(TimeAndCheck(bench, &operands, square, result));
  library->release(&operands.product);
  library->release_csr(&operands.a);
  library->trim_pool();
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindLibrary(void)
{
  const SellHipProductEntries *(*get_entries)(void) = NULL;
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_SELF, &A));
  PetscCall(MatSetType(A, MATSELLHIP));
  PetscCall(PetscObjectQueryFunction((PetscObject)A, "SellHipGetProductEntries_C", &get_entries));
  PetscCall(MatDestroy(&A));
  library = get_entries();
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, const char input[])
{
  Square square;

  PetscFunctionBeginUser;
  CheckInput(bench->ranks == 1, "-mode spgemm runs on one rank; -mode product runs on several");
  PetscCall(FindLibrary());
  PetscCall(SquareLoad(bench, input, &square));
  PetscCall(BenchMeasureEach(bench, Measure, &square));
  PetscCall(SquareDestroy(&square));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Mode spgemm_mode = {"spgemm", columns, peers, square_gpu_set, square_cpu_set, "grid:6:3:0:1", Run};
