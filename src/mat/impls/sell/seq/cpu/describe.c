/* Chooses how each slice stores its columns, which ascend within a row. A pattern and a shift for each row would take
   more registers than a CPU has, so tags here have no shifts, and only name nodes: runs of rows with the same columns. */
#include "mat/impls/sell/seq/cpu/build.h"

#include "mat/impls/sell/seq/cpu/padding.h"
#include "mat/impls/sell/seq/layout/slices.h"

/* A node has a loop of its own, which must be long enough to repay its start. */
enum { LEAST_NODE_ENTRIES = 48 };

typedef struct {
  const SellHipIndex *column[SELLHIP_MAX_HEIGHT];
  int                 length[SELLHIP_MAX_HEIGHT];
  int                 height;
  SellHipSlotPlan    *plan;
} Rows;

static bool IsShiftedBy(const SellHipIndex *row, const SellHipIndex *leader, int length, SellHipIndex shift)
{
  for (int k = 0; k < length; k++)
    if (row[k] - leader[k] != shift) return false;
  return true;
}

static bool IsRegular(const Rows *rows, int width)
{
  for (int place = 0; place < rows->height; place++)
    if (rows->length[place] != width || (place && !IsShiftedBy(rows->column[place], rows->column[0], width, place)))
      return false;
  return width > 0;
}

/* Gives each node a pattern. Returns how many there are, or 0 if that is over `most`. */
static int FindNodes(const Rows *rows, int most)
{
  int patterns = 0;

  for (int place = 0; place < rows->height; place++) {
    const bool leads = place == 0 || rows->length[place] != rows->length[place - 1] ||
                       !IsShiftedBy(rows->column[place], rows->column[place - 1], rows->length[place], 0);

    patterns += leads;
    if (patterns > most) return 0;
    rows->plan[place].tag   = (uint16_t)((patterns - 1) << SELLHIP_SHIFT_BITS);
    rows->plan[place].leads = leads;
  }
  return patterns;
}

/* Nodes of two rows gain nothing. */
static int MostNodes(int height, int width)
{
  return (int)SellHipMin((height - 1) / 2, height * width / LEAST_NODE_ENTRIES);
}

static void ChoosePatterns(const Rows *rows, SellHipSlice *slice)
{
  const bool is_regular = IsRegular(rows, slice->width);
  const int  nodes      = is_regular ? 0 : FindNodes(rows, MostNodes(rows->height, slice->width));

  if (nodes) {
    slice->flags |= SELLHIP_SLICE_TAGGED;
    slice->patterns = (uint8_t)nodes;
    return;
  }
  if (is_regular) slice->flags |= SELLHIP_SLICE_REGULAR;
  slice->patterns = (uint8_t)(is_regular ? 1 : rows->height);
  for (int place = 0; place < rows->height; place++) rows->plan[place].leads = place < slice->patterns;
}

static void WidenRange(const SellHipIndex *column, int length, SellHipColumnRange *range)
{
  if (length == 0) return;
  range->least    = SellHipMin(range->least, column[0]);
  range->greatest = SellHipMax(range->greatest, column[length - 1]);
}

static SellHipSlice DescribeRows(const SellHipBuilder *builder, int64_t first_slot, SellHipColumnRange *range)
{
  const SellHipSell *sell     = &builder->sell;
  SellHipSlice       slice    = {0};
  int                shortest = SELLHIP_MAX_WIDTH;
  Rows               rows;

  rows.height = sell->height;
  rows.plan   = builder->slot_plan + first_slot;
  for (int place = 0; place < rows.height; place++) {
    const SellHipRun run = SellHipRunOfSlot(builder, first_slot + place);

    rows.column[place] = run.length ? builder->csr.column + run.first : NULL;
    rows.length[place] = (int)run.length;
    shortest           = (int)SellHipMin(shortest, run.length);
    slice.width        = (uint16_t)SellHipMax(slice.width, run.length);
    if (SellHipIsReordered(builder, first_slot + place)) slice.flags |= SELLHIP_SLICE_REORDERED;
  }
  SellHipNoteShortestRow(&slice, shortest);
  ChoosePatterns(&rows, &slice);
  for (int place = 0; place < rows.height; place++)
    if (rows.plan[place].leads) WidenRange(rows.column[place], rows.length[place], range);
  return slice;
}

static SellHipSlice DescribePiece(const SellHipBuilder *builder, int64_t number, SellHipColumnRange *range)
{
  const SellHipRun run = SellHipRunOfPiece(builder, number);

  WidenRange(builder->csr.column + run.first, (int)run.length, range);
  return (SellHipSlice){.width = (uint16_t)run.length, .patterns = 1};
}

void SellHipDescribeSlicesOnCpu(const SellHipBuilder *builder)
{
  const SellHipSell *sell = &builder->sell;

  for (int64_t number = 0; number < sell->slice_count + sell->piece_count; number++) {
    const bool         is_piece = number >= sell->slice_count;
    SellHipColumnRange range    = {INT64_MAX, 0};
    const SellHipSlice slice    = is_piece ? DescribePiece(builder, number - sell->slice_count, &range)
                                           : DescribeRows(builder, number * sell->height, &range);

    SellHipPrefetchNextWindow(builder, number, slice, builder->csr.column, sizeof(SellHipIndex));
    SellHipFinishSlice(builder, number, is_piece ? 1 : sell->height, slice, range);
  }
}
