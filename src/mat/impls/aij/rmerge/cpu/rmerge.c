/* RMerge on the host. The values of a row are summed in a dense table, from which its pattern picks them. */
#include "mat/impls/aij/rmerge/cpu/pattern.h"

#include "device/buffer.h"
#include "device/memory.h"
#include "device/pages.h"

#if !defined(SELLHIP_COMPLEX)
typedef SellHipScalar Pair __attribute__((vector_size(2 * sizeof(SellHipScalar)), may_alias));
#endif

struct SellHipProductPlan {
  SellHipRowMerger *merger; /* until the columns are written */
  SellHipBuffer     steps;  /* one byte for each row of C */
  SellHipScalar    *sums;   /* two for each column; zero between rows */
  size_t            sums_bytes;
};

static void Release(SellHipProductPlan *plan)
{
  if (!plan) return;
  SellHipRowMergerDestroy(plan->merger);
  SellHipPagesRelease(plan->sums, plan->sums_bytes);
  SellHipBufferRelease(&plan->steps);
  SellHipPagesRelease(plan, sizeof(*plan));
}

static SellHipStatus Count(const SellHipCsrView *a, const SellHipCsrView *b, SellHipIndex *row_start,
                           SellHipProductCounts *counts, SellHipProductPlan **result)
{
  SellHipProductPlan *plan;
  uint8_t            *step;
  SellHipStatus       status;

  SellHipTry(SellHipPagesAllocate(sizeof(*plan), (void **)&plan));
  *plan  = (SellHipProductPlan){.sums_bytes = 2 * (size_t)b->columns * sizeof(SellHipScalar)};
  status = SellHipPagesReserve(plan->sums_bytes, (void **)&plan->sums);
  if (!status) status = SellHipBufferCreateArray(a->rows, &plan->steps, &step);
  if (!status) status = SellHipRowMergerCreate(b, step, &plan->merger);
  if (status) {
    Release(plan);
    return status;
  }
  SellHipRowMergerCount(plan->merger, a, b, row_start, counts);
  SellHipDeviceCounters()->launches++;
  *result = plan;
  return SELLHIP_OK;
}

/* A row's columns differ, so two sums may be read before either is written. Gathers and scatters of eight are slower. */
static inline void AddRow(SellHipScalar scale, const SellHipCsrView *b, SellHipIndex row, SellHipScalar *restrict sums)
{
  const SellHipIndex  *column = b->column;
  const SellHipScalar *value  = b->value;
  const int64_t        end    = b->row_start[row + 1];
  int64_t              k      = b->row_start[row];

#if !defined(SELLHIP_COMPLEX)
  #pragma GCC unroll 2
  for (; k + 2 <= end; k += 2) {
    SellHipScalar *const first = sums + column[k], *const second = sums + column[k + 1];
    const Pair sum = (Pair){*first, *second} + scale * (Pair){value[k], value[k + 1]};

    *first  = sum[0];
    *second = sum[1];
  }
#endif
  for (; k < end; k++) sums[column[k]] += scale * value[k];
}

#if !defined(SELLHIP_COMPLEX)
/* Two rows whose products fall alike share the first one's columns, and are summed side by side. */
static void FillTwins(const SellHipCsrView *a, const SellHipCsrView *b, SellHipIndex row, Pair *restrict sums,
                      const SellHipProductOutput *c)
{
  const int64_t begin = a->row_start[row], terms = a->row_start[row + 1] - begin;
  const int64_t first = c->row_start[row], length = c->row_start[row + 1] - first;

  for (int64_t k = begin; k < begin + terms; k++) {
    const int64_t        start = b->row_start[a->column[k]], count = b->row_start[a->column[k] + 1] - start;
    const SellHipIndex  *column = b->column + start;
    const SellHipScalar *value = b->value + start, *twin = b->value + b->row_start[a->column[k + terms]];
    const Pair           scale = {a->value[k], a->value[k + terms]};

  #pragma GCC unroll 2
    for (int64_t i = 0; i < count; i++) sums[column[i]] += scale * (Pair){value[i], twin[i]};
  }
  for (int64_t k = first; k < first + length; k++) {
    const Pair sum = sums[c->column[k]];

    sums[c->column[k]]   = (Pair){0, 0};
    c->value[k]          = sum[0];
    c->value[k + length] = sum[1];
  }
}
#endif

static void FillValues(const SellHipProductPlan *plan, const uint8_t *step, const SellHipCsrView *a,
                       const SellHipCsrView *b, const SellHipProductOutput *c)
{
  SellHipScalar *const sums     = plan->sums;
  const SellHipIndex  *column   = c->column;
  SellHipScalar *restrict value = c->value;

  for (SellHipIndex row = 0; row < a->rows; row++) {
    const int64_t begin = a->row_start[row], end = a->row_start[row + 1];
    const int64_t first = c->row_start[row], stop = c->row_start[row + 1];

    if (end - begin == 1) {
      const int64_t offset = b->row_start[a->column[begin]] - first;

      for (int64_t k = first; k < stop; k++) value[k] = a->value[begin] * b->value[offset + k];
      continue;
    }
#if !defined(SELLHIP_COMPLEX)
    if (row + 1 < a->rows && step[row + 1] != OTHER_COLUMNS) {
      FillTwins(a, b, row++, (Pair *)sums, c);
      continue;
    }
#else
    (void)step;
#endif
    for (int64_t k = begin; k < end; k++) AddRow(a->value[k], b, a->column[k], sums);
    for (int64_t k = first; k < stop; k++) {
      value[k]        = sums[column[k]];
      sums[column[k]] = 0;
    }
  }
}

static SellHipStatus Fill(SellHipProductPlan *plan, const SellHipCsrView *a, const SellHipCsrView *b,
                          const SellHipProductOutput *c)
{
  const uint8_t *step;

  SellHipTry(SellHipBufferUse(plan->steps, &step));
  if (!c->has_columns) {
    SellHipRowMergerList(plan->merger, a, b, c);
    SellHipRowMergerDestroy(plan->merger);
    plan->merger = NULL;
  }
  if (c->value) FillValues(plan, step, a, b, c);
  SellHipDeviceCounters()->launches++;
  return SELLHIP_OK;
}

const SellHipProductKernels SellHipCpuRMergeKernels = {.count = Count, .fill = Fill, .release = Release};
