/* What the back ends share in describing a slice or piece, and the step that places it. */
#pragma once

#include "mat/impls/sell/seq/layout/builder.h"

typedef struct {
  int64_t least, greatest;
} SellHipColumnRange;

static inline SELLHIP_ANYWHERE SellHipRun SellHipRunOfSlot(const SellHipBuilder *builder, int64_t slot)
{
  return SellHipRunOfRow(builder, SellHipRowOfWindow(&builder->sell, slot, builder->slot_plan[slot].row_in_window));
}

static inline SELLHIP_ANYWHERE bool SellHipIsReordered(const SellHipBuilder *builder, int64_t slot)
{
  const int64_t in_order = slot < builder->sell.rows ? slot & (builder->sell.window - 1) : (int64_t)SELLHIP_NO_ROW;

  return builder->slot_plan[slot].row_in_window != in_order;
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
  builder->second_count[number] =
      SellHipCeilDiv(SellHipSliceHeaderWords(slice.flags, height) + words, SELLHIP_INDEX_UNIT);
}

static inline SELLHIP_ANYWHERE void SellHipPlaceSlice(const SellHipBuilder *builder, int64_t number)
{
  const SellHipSell *sell        = &builder->sell;
  const int64_t      value_units = builder->second_count[0], count = sell->slice_count + sell->piece_count;

  sell->slice[number].value_start = (uint32_t)builder->count[number];
  sell->slice[number].index_start = (uint32_t)(builder->second_count[number] - value_units);
  if (number > 0) return;
  builder->units->values        = value_units;
  builder->units->sliced_values = builder->count[sell->slice_count];
  builder->units->indices       = builder->second_count[count] - value_units;
}
