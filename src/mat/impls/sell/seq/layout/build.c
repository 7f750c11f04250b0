#include "mat/impls/sell/seq/layout/build.h"

#include "device/memory.h"
#include "mat/impls/sell/seq/layout/fill.h"
#include "mat/impls/sell/seq/layout/sample.h"
#include "mat/impls/sell/seq/plan.h"

static SellHipStatus TakeStep(const SellHipBuilder *builder, SellHipStep step, int64_t items)
{
  return SellHipDeviceCurrent()->backend->sell->take_step(builder, step, items);
}

/* Takes a step that writes one or two runs of counts, and leaves the running sums of all in builder->count. */
static SellHipStatus AddUp(SellHipBuilder *builder, SellHipStep step, int64_t items, int runs)
{
  const int64_t terms = runs * items;

  if (terms >= builder->count_capacity) {
    SellHipRelease(builder->count);
    SellHipTry(SellHipAllocateArray(terms + 1, &builder->count));
    builder->count_capacity = terms + 1;
  }
  builder->second_count = builder->count + items;
  SellHipTry(TakeStep(builder, step, items));
  return SellHipDeviceCurrent()->backend->sell->scan(builder->count, terms);
}

static SellHipStatus CountWith(SellHipBuilder *builder, SellHipStep step, int64_t items, int64_t *total)
{
  SellHipTry(AddUp(builder, step, items, 1));
  return SellHipDownload(total, builder->count + items, sizeof(*total));
}

static int64_t WindowCount(const SellHipSell *sell)
{
  return SellHipCeilDiv(sell->rows, sell->window);
}

/* Empty rows are left out where they are the rule, as in the off-diagonal block of a parallel matrix. */
static bool KeepsEmptyRows(int64_t nonempty, int64_t rows)
{
  return 4 * nonempty >= rows;
}

static SellHipStatus ListNonemptyRows(SellHipBuilder *builder, SellHipMatMirror *mirror)
{
  const int64_t nonempty = mirror->nonempty_rows;

  SellHipTry(SellHipBufferCreateArray(nonempty + 1, &mirror->row_start, &builder->nonempty_row_start));
  SellHipTry(SellHipBufferCreateArray(nonempty, &mirror->row_map, &builder->sell.row_map));
  SellHipTry(TakeStep(builder, SELLHIP_STEP_LIST_NONEMPTY, (int64_t)builder->csr.rows + 1));
  builder->csr.row_start = builder->nonempty_row_start;
  builder->csr.rows = builder->sell.rows = mirror->nonempty_rows;
  return SELLHIP_OK;
}

static SellHipStatus ChooseRows(SellHipBuilder *builder, const SellHipCsr *matrix, SellHipMatMirror *mirror)
{
  const int64_t rows     = matrix->rows;
  const size_t  bytes    = (size_t)(rows + 1) * sizeof(SellHipIndex);
  int64_t       nonempty = matrix->nonempty_rows;

  /* Either no survey has counted them, or listing them needs their running sums. */
  if (!KeepsEmptyRows(nonempty, rows)) SellHipTry(CountWith(builder, SELLHIP_STEP_MARK_NONEMPTY, rows, &nonempty));
  mirror->nonempty_rows = (SellHipIndex)nonempty;
  if (!KeepsEmptyRows(nonempty, rows)) return ListNonemptyRows(builder, mirror);
  builder->sell.rows = matrix->rows;
  /* On the cpu device the array may be the host's, which can move. */
  if (SellHipDeviceIsHost()) return SellHipBufferCreateCopy(builder->csr.row_start, bytes, &mirror->row_start);
  mirror->row_start = SellHipBufferShare(matrix->row_start);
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
  SellHipSell       *sell  = &builder->sell;
  const int64_t      count = sell->slice_count + sell->piece_count;
  SellHipLayoutUnits units = {0};

  SellHipTry(SellHipBufferCreateArray(count, &mirror->slice, &sell->slice));
  SellHipTry(SellHipAllocateArray(1, &builder->units));
  SellHipTry(AddUp(builder, SELLHIP_STEP_DESCRIBE_SLICE, count, 2));
  SellHipTry(TakeStep(builder, SELLHIP_STEP_PLACE_SLICE, count));
  if (count) SellHipTry(SellHipDownload(&units, builder->units, sizeof(units)));
  if (SellHipMax(units.values, units.indices) > UINT32_MAX)
    return SellHipFail(SELLHIP_TOO_LARGE, "A rank's SELL layout is limited to 2^34 entries: use more ranks");
  sell->sliced_values   = units.sliced_values * SELLHIP_VALUE_UNIT;
  mirror->stored_values = units.values * SELLHIP_VALUE_UNIT;
  /* A spare unit, so that a layout of empty rows has the array too. */
  mirror->index_words = (units.indices + 1) * SELLHIP_INDEX_UNIT;
  return SELLHIP_OK;
}

/* Cache lines of x per entry, in a sample of the slices and pieces. */
static SellHipStatus MeasureScatter(SellHipBuilder *builder, double *scatter)
{
  const int64_t samples = SellHipCeilDiv(builder->sell.slice_count + builder->sell.piece_count, SELLHIP_SAMPLE_STRIDE);
  int64_t       lines, lines_and_entries;

  SellHipTry(AddUp(builder, SELLHIP_STEP_SAMPLE_LINES, samples, 2));
  SellHipTry(SellHipDownload(&lines, builder->count + samples, sizeof(lines)));
  SellHipTry(SellHipDownload(&lines_and_entries, builder->second_count + samples, sizeof(lines_and_entries)));
  *scatter = (double)lines / (double)SellHipMax(lines_and_entries - lines, 1);
  return SELLHIP_OK;
}

static SellHipStatus Build(SellHipBuilder *builder, const SellHipCsr *matrix, const SellHipSettings *settings,
                           SellHipMatMirror *mirror)
{
  SellHipSell     *sell = &builder->sell;
  SellHipSettings *plan = &mirror->plan;
  unsigned        *arrivals;
  double           scatter = 0;

  if ((uint64_t)matrix->columns >= UINT32_MAX)
    return SellHipFail(SELLHIP_TOO_LARGE, "A rank's SELL layout is limited to 2^32 columns: use more ranks");
  SellHipTry(ChooseRows(builder, matrix, mirror));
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
  SellHipBuilder builder = {.wave_log2 = __builtin_ctz((unsigned)SellHipDeviceCurrent()->properties.wave_size)};
  SellHipStatus  status  = SellHipCsrRead(matrix, &builder.csr);

  *mirror = (SellHipMatMirror){.rows = matrix->rows, .columns = matrix->columns, .entries = matrix->entries};
  if (!status) status = Build(&builder, matrix, settings, mirror);
  mirror->sell = WithoutArrays(builder.sell);
  SellHipRelease(builder.count);
  SellHipRelease(builder.units);
  SellHipRelease(builder.longest_in_window);
  SellHipRelease(builder.slot_plan);
  SellHipRelease(builder.new_column);
  if (status) SellHipMatMirrorDestroy(mirror);
  return status;
}
