#include "mat/impls/sell/seq/layout/build.h"

#include "device/memory.h"
#include "mat/impls/sell/seq/layout/fill.h"
#include "mat/impls/sell/seq/layout/sample.h"
#include "mat/impls/sell/seq/plan.h"

static SellHipStatus TakeStep(const SellHipBuilder *builder, SellHipStep step, int64_t items)
{
  return SellHipDeviceCurrent()->backend->sell->take_step(builder, step, items);
}

static SellHipStatus AddUp(int64_t *counts, int64_t items, int64_t *total)
{
  SellHipTry(SellHipDeviceCurrent()->backend->sell->scan(counts, items));
  return SellHipDownload(total, counts + items, sizeof(*total));
}

/* Takes a step that writes builder->count, and leaves the running sums there. */
static SellHipStatus CountWith(SellHipBuilder *builder, SellHipStep step, int64_t items, int64_t *total)
{
  if (items >= builder->count_capacity) {
    SellHipRelease(builder->count);
    SellHipTry(SellHipAllocateArray(items + 1, &builder->count));
    builder->count_capacity = items + 1;
  }
  SellHipTry(TakeStep(builder, step, items));
  return AddUp(builder->count, items, total);
}

static int64_t WindowCount(const SellHipSell *sell)
{
  return SellHipCeilDiv(sell->rows, sell->window);
}

/* Leaves out the empty rows where they are the rule, as in the off-diagonal block of a parallel matrix. */
static SellHipStatus ChooseRows(SellHipBuilder *builder, SellHipMatMirror *mirror)
{
  const SellHipIndex rows = builder->csr.rows;
  SellHipIndex      *row_start;
  int64_t            nonempty;

  SellHipTry(CountWith(builder, SELLHIP_STEP_MARK_NONEMPTY, rows, &nonempty));
  mirror->nonempty_rows = (SellHipIndex)nonempty;
  builder->sell.rows    = 4 * nonempty < rows ? (SellHipIndex)nonempty : rows;
  SellHipTry(SellHipBufferCreateArray((int64_t)builder->sell.rows + 1, &mirror->row_start, &row_start));
  if (builder->sell.rows < rows) {
    SellHipTry(SellHipBufferCreateArray(nonempty, &mirror->row_map, &builder->sell.row_map));
    builder->nonempty_row_start = row_start;
    SellHipTry(TakeStep(builder, SELLHIP_STEP_LIST_NONEMPTY, (int64_t)rows + 1));
  } else SellHipTry(SellHipCopy(row_start, builder->csr.row_start, ((size_t)rows + 1) * sizeof(*row_start)));
  builder->csr.row_start = row_start;
  builder->csr.rows      = builder->sell.rows;
  return SELLHIP_OK;
}

static SellHipStatus ChooseColumns(SellHipBuilder *builder, SellHipMatMirror *mirror)
{
  const SellHipCsrView *csr    = &builder->csr;
  int                  *order  = &mirror->plan.column_order;
  SellHipRenumbering    result = {0};
  SellHipStatus         status;

  if (*order != SELLHIP_COLUMNS_NATURAL && csr->entries && csr->columns < INT32_MAX - SELLHIP_MAX_POPULAR)
    SellHipTry(SellHipDeviceCurrent()->backend->sell->put_popular_columns_first(
        csr, SellHipPopularColumn(csr), *order ? 0 : csr->entries / 4, &result));
  *order                      = result.popular ? SELLHIP_COLUMNS_POPULAR_FIRST : SELLHIP_COLUMNS_NATURAL;
  builder->sell.columns       = csr->columns + result.popular_count;
  builder->sell.popular_count = result.popular_count;
  if (!result.popular) return SELLHIP_OK;
  builder->csr.column = builder->new_column = result.column;

  status = SellHipBufferCreateArray(result.popular_count, &mirror->popular, &builder->sell.popular);
  if (!status)
    status = SellHipCopy(builder->sell.popular, result.popular, (size_t)result.popular_count * sizeof(*result.popular));
  SellHipRelease(result.popular);
  return status ? status
                : SellHipBufferCreate((size_t)result.popular_count * sizeof(SellHipScalar), &mirror->popular_x, NULL);
}

static void UseWindow(SellHipBuilder *builder, int sort_window)
{
  builder->sell.window = sort_window > 1 ? sort_window : SellHipSortWindows[0];
  builder->sort_cost   = sort_window > 1 ? SellHipSortCost(sort_window) : -1;
}

/* Larger windows pad less and scatter more. */
static SellHipStatus ChooseWindow(SellHipBuilder *builder, int *sort_window)
{
  int64_t least_cost = INT64_MAX;

  for (const int *window = SellHipSortWindows; *window; window++) {
    int64_t cost;

    UseWindow(builder, *window);
    SellHipTry(CountWith(builder, SELLHIP_STEP_COST_WINDOW, WindowCount(&builder->sell), &cost));
    if (cost >= least_cost) break;
    least_cost   = cost;
    *sort_window = *window;
    if (*window >= builder->sell.rows) break;
  }
  return SELLHIP_OK;
}

static SellHipStatus OrderRows(SellHipBuilder *builder, SellHipMatMirror *mirror)
{
  SellHipSell *sell = &builder->sell;

  sell->slice_count = SellHipCeilDiv(sell->rows, sell->height);
  SellHipTry(SellHipAllocateArray(SellHipSlotCount(sell), &builder->slot_plan));
  SellHipTry(SellHipAllocateArray(WindowCount(sell), &builder->longest_in_window));
  SellHipTry(TakeStep(builder, SELLHIP_STEP_ORDER_WINDOW, WindowCount(sell)));
  SellHipTry(CountWith(builder, SELLHIP_STEP_COUNT_PIECES, sell->slice_count, &sell->piece_count));
  SellHipTry(SellHipBufferCreateArray(sell->piece_count, &mirror->piece, &sell->piece));
  return TakeStep(builder, SELLHIP_STEP_LIST_PIECES, sell->piece_count ? sell->slice_count : 0);
}

static SellHipStatus PlaceSlices(SellHipBuilder *builder, SellHipMatMirror *mirror)
{
  SellHipSell  *sell  = &builder->sell;
  const int64_t count = sell->slice_count + sell->piece_count;
  int64_t       value_units, index_units, sliced_units;

  SellHipTry(SellHipBufferCreateArray(count, &mirror->slice, &sell->slice));
  SellHipTry(SellHipAllocateArray(count + 1, &builder->index_count));
  SellHipTry(CountWith(builder, SELLHIP_STEP_DESCRIBE_SLICE, count, &value_units));
  SellHipTry(AddUp(builder->index_count, count, &index_units));
  SellHipTry(SellHipDownload(&sliced_units, builder->count + sell->slice_count, sizeof(sliced_units)));
  if (SellHipMax(value_units, index_units) > UINT32_MAX)
    return SellHipFail(SELLHIP_TOO_LARGE, "A rank's SELL layout is limited to 2^34 entries: use more ranks");
  sell->sliced_values   = sliced_units * SELLHIP_VALUE_UNIT;
  mirror->stored_values = value_units * SELLHIP_VALUE_UNIT;
  /* A spare unit, so that a layout of empty rows has the array too. */
  mirror->index_words = (index_units + 1) * SELLHIP_INDEX_UNIT;
  return TakeStep(builder, SELLHIP_STEP_PLACE_SLICE, count);
}

/* Cache lines of x per entry, in a sample of the slices and pieces. */
static SellHipStatus MeasureScatter(SellHipBuilder *builder, double *scatter)
{
  const int64_t samples = SellHipCeilDiv(builder->sell.slice_count + builder->sell.piece_count, SELLHIP_SAMPLE_STRIDE);
  int64_t       lines, entries;

  SellHipTry(CountWith(builder, SELLHIP_STEP_SAMPLE_LINES, samples, &lines));
  SellHipTry(AddUp(builder->index_count, samples, &entries));
  *scatter = (double)lines / (double)SellHipMax(entries, 1);
  return SELLHIP_OK;
}

static SellHipStatus Build(SellHipBuilder *builder, const SellHipSettings *settings, SellHipMatMirror *mirror)
{
  SellHipSell     *sell = &builder->sell;
  SellHipSettings *plan = &mirror->plan;
  unsigned        *arrivals;
  double           scatter = 0;

  if ((uint64_t)builder->csr.columns >= UINT32_MAX)
    return SellHipFail(SELLHIP_TOO_LARGE, "A rank's SELL layout is limited to 2^32 columns: use more ranks");
  SellHipTry(ChooseRows(builder, mirror));
  *plan              = SellHipPlan(settings, &builder->csr);
  sell->height       = plan->slice_height;
  sell->height_log2  = __builtin_ctz((unsigned)sell->height);
  builder->max_width = plan->max_slice_width;
  SellHipTry(ChooseColumns(builder, mirror));
  if (!plan->sort_window) SellHipTry(ChooseWindow(builder, &plan->sort_window));
  UseWindow(builder, plan->sort_window);
  SellHipTry(OrderRows(builder, mirror));
  SellHipTry(PlaceSlices(builder, mirror));

  SellHipTry(SellHipBufferCreateArray(mirror->stored_values, &mirror->value, &sell->value));
  SellHipTry(SellHipBufferCreateArray(mirror->index_words, &mirror->index, &sell->index));
  SellHipTry(SellHipBufferCreate((size_t)sell->piece_count * sizeof(SellHipScalar), &mirror->piece_sum, NULL));
  SellHipTry(SellHipBufferCreateArray(sell->piece_count, &mirror->arrivals, &arrivals));
  SellHipTry(SellHipZero(arrivals, (size_t)sell->piece_count * sizeof(*arrivals)));
  SellHipTry(TakeStep(builder, SELLHIP_STEP_FILL_INDICES, SellHipFillItems(builder)));
  if (SellHipDeviceIsHost()) return SELLHIP_OK;
  if (SellHipScatterMatters(sell)) SellHipTry(MeasureScatter(builder, &scatter));
  SellHipPlanBlocks(sell, scatter, plan);
  return SELLHIP_OK;
}

/* Addresses do not outlast the call. */
static SellHipSell WithoutArrays(SellHipSell sell)
{
  sell.row_map = sell.popular = NULL;
  sell.slice                  = NULL;
  sell.piece                  = NULL;
  sell.value                  = NULL;
  sell.index                  = NULL;
  return sell;
}

SellHipStatus SellHipMatMirrorCreate(const SellHipCsr *matrix, const SellHipSettings *settings,
                                     SellHipMatMirror *mirror)
{
  SellHipBuilder builder = {.lanes_per_piece = SellHipDeviceCurrent()->properties.wave_size};
  SellHipStatus  status  = SellHipCsrRead(matrix, &builder.csr);

  *mirror = (SellHipMatMirror){.rows = matrix->rows, .columns = matrix->columns, .entries = matrix->entries};
  if (!status) status = Build(&builder, settings, mirror);
  mirror->sell = WithoutArrays(builder.sell);
  SellHipRelease(builder.count);
  SellHipRelease(builder.index_count);
  SellHipRelease(builder.longest_in_window);
  SellHipRelease(builder.slot_plan);
  SellHipRelease(builder.new_column);
  if (status) SellHipMatMirrorDestroy(mirror);
  return status;
}
