// Chooses how each slice and piece stores its columns. Rows have one shape if their columns differ by a constant. A
// thread for each slot compares the shapes, so that the one for each slice reads only the ends of rows.
#pragma once

#include "device/hip/lanes.h"
#include "mat/impls/sell/seq/layout/slices.h"

namespace sellhip {

__device__ inline bool have_one_shape(const Index *column, SellHipRun a, SellHipRun b)
{
  if (a.length != b.length) return false;
  for (Index k = 1; k < a.length; k++)
    if (column[b.first + k] - column[a.first + k] != column[b.first] - column[a.first]) return false;
  return true;
}

__global__ void find_shapes(SellHipBuilder builder, int64_t slots)
{
  const int64_t slot = thread_in_grid(), first = slot & -int64_t(builder.sell.height);
  if (slot >= slots) return;
  const SellHipRun run   = SellHipRunOfSlot(&builder, slot);
  int64_t          model = first;
  while (model < slot && !have_one_shape(builder.csr.column, SellHipRunOfSlot(&builder, model), run)) model++;
  builder.slot_plan[slot].shape = uint8_t(model - first);
}

struct Leader {
  int   shape;
  Index first_column;
};

// The latest pattern that a shift within a tag's reach makes into the row, or -1.
__device__ inline int find_pattern(const Leader leader[], int patterns, Leader row)
{
  while (patterns-- > 0) {
    const Index shift = row.first_column - leader[patterns].first_column;
    if (leader[patterns].shape == row.shape && shift >= 0 && shift < 1 << SELLHIP_SHIFT_BITS) break;
  }
  return patterns;
}

// Tags the slots, and returns the number of patterns, or 0 if there are too many.
__device__ inline int find_patterns(const SellHipBuilder &builder, int64_t first_slot)
{
  Leader leader[SELLHIP_MAX_PATTERNS];
  int    patterns = 0;
  for (int place = 0; place < builder.sell.height; place++) {
    SellHipSlotPlan &plan    = builder.slot_plan[first_slot + place];
    const SellHipRun run     = SellHipRunOfSlot(&builder, first_slot + place);
    const Leader     row     = {plan.shape, run.length ? builder.csr.column[run.first] : 0};
    int              pattern = row.shape == place ? -1 : find_pattern(leader, patterns, row);
    plan.leads               = pattern < 0;
    if (pattern < 0) {
      if (patterns == SELLHIP_MAX_PATTERNS) return 0;
      pattern         = patterns++;
      leader[pattern] = row;
    }
    plan.tag = uint16_t(pattern << SELLHIP_SHIFT_BITS | (row.first_column - leader[pattern].first_column));
  }
  return patterns;
}

// Shares patterns where that saves a quarter of the indices, since a tag is one more load to wait for.
__device__ inline void choose_patterns(const SellHipBuilder &builder, int64_t first_slot, SellHipSlice &slice)
{
  SellHipSlotPlan *const plan   = builder.slot_plan + first_slot;
  const int              height = builder.sell.height, patterns = slice.width ? find_patterns(builder, first_slot) : 0;
  bool                   regular = patterns == 1;
  for (int place = 0; regular && place < height; place++) regular = plan[place].tag == place;
  slice.patterns = uint8_t(patterns);
  if (regular) slice.flags |= SELLHIP_SLICE_REGULAR;
  else if (patterns && 4 * (patterns * slice.width + height) <= 3 * height * slice.width)
    slice.flags |= SELLHIP_SLICE_TAGGED;
  else {
    for (int place = 0; place < height; place++) plan[place].leads = true;
    slice.patterns = uint8_t(height);
  }
}

// Columns ascend within a row, unless the popular ones have new numbers.
__device__ inline void widen_range(const SellHipBuilder &builder, SellHipRun run, SellHipColumnRange &range)
{
  const Index stride = builder.new_column || run.length < 2 ? 1 : run.length - 1;
  for (int64_t k = run.first; k < run.first + run.length; k += stride) {
    range.least    = SellHipMin(range.least, builder.csr.column[k]);
    range.greatest = SellHipMax(range.greatest, builder.csr.column[k]);
  }
}

__device__ inline void describe_rows(const SellHipBuilder &builder, int64_t number, SellHipSlice &slice,
                                     SellHipColumnRange &range)
{
  const int64_t first = number * builder.sell.height, end = first + builder.sell.height;
  for (int64_t slot = first; slot < end; slot++) {
    slice.width = uint16_t(SellHipMax(slice.width, SellHipRunOfSlot(&builder, slot).length));
    if (SellHipIsReordered(&builder, slot)) slice.flags |= SELLHIP_SLICE_REORDERED;
  }
  choose_patterns(builder, first, slice);
  for (int64_t slot = first; slot < end; slot++)
    if (builder.slot_plan[slot].leads) widen_range(builder, SellHipRunOfSlot(&builder, slot), range);
}

__global__ void describe_slices(SellHipBuilder builder, int64_t count)
{
  const int64_t number = thread_in_grid();
  if (number >= count) return;
  const bool         is_piece = number >= builder.sell.slice_count;
  SellHipSlice       slice    = {0, 0, 0, 0, 1, 0};
  SellHipColumnRange range    = {INT64_MAX, 0};
  if (is_piece) {
    const SellHipRun run = SellHipRunOfPiece(&builder, number - builder.sell.slice_count);
    slice.width          = uint16_t(run.length);
    widen_range(builder, run, range);
  } else describe_rows(builder, number, slice, range);
  SellHipFinishSlice(&builder, number, is_piece ? 1 : builder.sell.height, slice, range);
}

} // namespace sellhip
