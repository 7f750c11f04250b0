/* The steps that choose how each slice and piece stores its columns, and where. */
#pragma once

#include "mat/impls/sell/seq/layout/builder.h"

typedef struct {
  int64_t least, greatest;
} SellHipColumnRange;

static inline SELLHIP_ANYWHERE SellHipRun SellHipRunOfSlot(const SellHipBuilder *builder, int64_t slot)
{
  return SellHipRunOfRow(builder, SellHipRowOfWindow(&builder->sell, slot, builder->slot_plan[slot].row_in_window));
}

static inline SELLHIP_ANYWHERE void SellHipWidenRange(const SellHipBuilder *builder, SellHipRun run,
                                                      SellHipColumnRange *range)
{
  for (SellHipIndex k = run.first; k < run.first + run.length; k++) {
    range->least    = SellHipMin(range->least, builder->csr.column[k]);
    range->greatest = SellHipMax(range->greatest, builder->csr.column[k]);
  }
}

/* How far the leader's columns must move to be the row's, or -1 if no shift that a tag can hold does that. */
static inline SELLHIP_ANYWHERE int SellHipShiftFrom(const SellHipBuilder *builder, SellHipRun leader, SellHipRun run)
{
  const SellHipIndex *column = builder->csr.column;
  SellHipIndex        shift;

  if (run.length != leader.length) return -1;
  shift = run.length ? column[run.first] - column[leader.first] : 0;
  if (shift < 0 || shift >= 1 << SELLHIP_SHIFT_BITS) return -1;
  for (SellHipIndex k = 1; k < run.length; k++) {
    if (column[run.first + k] - column[leader.first + k] != shift) return -1;
  }
  return (int)shift;
}

/* Tags the slots, and returns the number of patterns, or 0 if there are too many. */
static inline SELLHIP_ANYWHERE int SellHipFindPatterns(const SellHipBuilder *builder, int64_t first_slot)
{
  SellHipRun leader[SELLHIP_MAX_PATTERNS];
  int        patterns = 0;

  for (int64_t slot = first_slot; slot < first_slot + builder->sell.height; slot++) {
    const SellHipRun run     = SellHipRunOfSlot(builder, slot);
    int              pattern = patterns, shift = -1;

    while (shift < 0 && pattern > 0) shift = SellHipShiftFrom(builder, leader[--pattern], run);
    builder->slot_plan[slot].leads = shift < 0;
    if (shift < 0) {
      if (patterns == builder->max_patterns) return 0;
      pattern         = patterns++;
      leader[pattern] = run;
      shift           = 0;
    }
    builder->slot_plan[slot].tag = (uint16_t)(pattern << SELLHIP_SHIFT_BITS | shift);
  }
  return patterns;
}

/* Shares patterns where that saves a quarter of the indices, since a tag is one more load to wait for. */
static inline SELLHIP_ANYWHERE void SellHipChoosePatterns(const SellHipBuilder *builder, int64_t first_slot,
                                                          SellHipSlice *slice)
{
  const int height = builder->sell.height, patterns = slice->width ? SellHipFindPatterns(builder, first_slot) : 0;
  bool      regular = patterns == 1;

  for (int place = 0; regular && place < height; place++) regular = builder->slot_plan[first_slot + place].tag == place;
  if (regular) slice->flags |= SELLHIP_SLICE_REGULAR;
  else if (patterns && 4 * (patterns * slice->width + height) <= 3 * height * slice->width)
    slice->flags |= SELLHIP_SLICE_TAGGED;
  else {
    for (int place = 0; place < height; place++) builder->slot_plan[first_slot + place].leads = true;
    slice->patterns = (uint8_t)height;
    return;
  }
  slice->patterns = (uint8_t)patterns;
}

static inline SELLHIP_ANYWHERE void SellHipDescribeRows(const SellHipBuilder *builder, int64_t number,
                                                        SellHipSlice *slice, SellHipColumnRange *range)
{
  const int64_t first = number * builder->sell.height, end = first + builder->sell.height;

  for (int64_t slot = first; slot < end; slot++) {
    const int64_t in_order = slot < builder->sell.rows ? slot & (builder->sell.window - 1) : (int64_t)SELLHIP_NO_ROW;

    slice->width = (uint16_t)SellHipMax(slice->width, SellHipRunOfSlot(builder, slot).length);
    if (builder->slot_plan[slot].row_in_window != in_order) slice->flags |= SELLHIP_SLICE_REORDERED;
  }
  SellHipChoosePatterns(builder, first, slice);
  for (int64_t slot = first; slot < end; slot++) {
    if (builder->slot_plan[slot].leads) SellHipWidenRange(builder, SellHipRunOfSlot(builder, slot), range);
  }
}

/* Writes all of a descriptor but its starts, and counts the units that it needs. */
static inline SELLHIP_ANYWHERE void SellHipFinishSlice(const SellHipBuilder *builder, int64_t number, int height,
                                                       SellHipSlice slice, SellHipColumnRange range)
{
  int words;

  if (slice.width) slice.base = (uint32_t)range.least;
  if (range.greatest - slice.base >= UINT16_MAX) slice.flags |= SELLHIP_SLICE_WIDE;
  words = slice.width * slice.patterns * (slice.flags & SELLHIP_SLICE_WIDE ? 2 : 1);

  builder->sell.slice[number] = slice;
  builder->count[number]      = SellHipCeilDiv(slice.width * height, SELLHIP_VALUE_UNIT);
  builder->index_count[number] =
      SellHipCeilDiv(SellHipSliceHeaderWords(slice.flags, height) + words, SELLHIP_INDEX_UNIT);
}

static inline SELLHIP_ANYWHERE void SellHipDescribeSlice(const SellHipBuilder *builder, int64_t number)
{
  const bool         is_piece = number >= builder->sell.slice_count;
  SellHipSlice       slice    = {0, 0, 0, 0, 1, 0};
  SellHipColumnRange range    = {INT64_MAX, 0};

  if (is_piece) {
    const SellHipRun run = SellHipRunOfPiece(builder, number - builder->sell.slice_count);

    slice.width = (uint16_t)run.length;
    SellHipWidenRange(builder, run, &range);
  } else SellHipDescribeRows(builder, number, &slice, &range);
  SellHipFinishSlice(builder, number, is_piece ? 1 : builder->sell.height, slice, range);
}

static inline SELLHIP_ANYWHERE void SellHipPlaceSlice(const SellHipBuilder *builder, int64_t number)
{
  builder->sell.slice[number].value_start = (uint32_t)builder->count[number];
  builder->sell.slice[number].index_start = (uint32_t)builder->index_count[number];
}
