/* The steps that copy columns and values into their places. An item is a slot, or after those a lane of a piece. */
#pragma once

#include "mat/impls/sell/seq/layout/builder.h"

/* An item fills the steps first_step, first_step + stride, ... of one slot or piece. */
typedef struct {
  SellHipSlice       slice;
  SellHipSlotEntries entries;
  SellHipIndex       row; /* among those that are laid out, or -1 */
  SellHipRun         run;
  int                height, first_step, stride;
} SellHipFill;

static inline SELLHIP_ANYWHERE int64_t SellHipSlotCount(const SellHipSell *sell)
{
  return sell->slice_count * sell->height;
}

static inline int64_t SellHipFillItems(const SellHipBuilder *builder)
{
  return SellHipSlotCount(&builder->sell) + builder->sell.piece_count * builder->lanes_per_piece;
}

static inline SELLHIP_ANYWHERE SellHipIndex SellHipSourceOf(const SellHipBuilder *builder, SellHipIndex entry)
{
  return builder->source ? builder->source[entry] : entry;
}

static inline SELLHIP_ANYWHERE SellHipFill SellHipFindFill(const SellHipBuilder *builder, int64_t item)
{
  const SellHipSell *sell = &builder->sell;
  const int64_t      lane = item - SellHipSlotCount(sell);
  SellHipFill        fill;

  if (lane < 0) {
    fill.slice      = sell->slice[item >> sell->height_log2];
    fill.entries    = SellHipFindEntries(sell, fill.slice, (int)(item & (sell->height - 1)));
    fill.row        = SellHipRowInSlot(sell, fill.slice, item);
    fill.run        = SellHipRunOfRow(builder, fill.row);
    fill.height     = sell->height;
    fill.first_step = 0;
    fill.stride     = 1;
  } else {
    fill.slice      = sell->slice[sell->slice_count + lane / builder->lanes_per_piece];
    fill.entries    = SellHipFindEntries(sell, fill.slice, 0);
    fill.row        = sell->piece[lane / builder->lanes_per_piece].row;
    fill.run        = SellHipRunOfPiece(builder, lane / builder->lanes_per_piece);
    fill.height     = 1;
    fill.first_step = (int)(lane % builder->lanes_per_piece);
    fill.stride     = builder->lanes_per_piece;
  }
  return fill;
}

/* Returns whether the slot has offsets of its own to write. */
static inline SELLHIP_ANYWHERE bool SellHipFillHeader(const SellHipBuilder *builder, int64_t slot)
{
  const SellHipSell    *sell  = &builder->sell;
  const SellHipSlice    slice = sell->slice[slot >> sell->height_log2];
  const SellHipSlotPlan plan  = builder->slot_plan[slot];
  const int64_t         place = slot & (sell->height - 1);

  if (slice.flags & SELLHIP_SLICE_REORDERED) SellHipSliceOrder(sell, slice)[place] = plan.row_in_window;
  if (slice.flags & SELLHIP_SLICE_TAGGED) SellHipSliceTags(sell, slice)[place] = plan.tag;
  return plan.leads;
}

static inline SELLHIP_ANYWHERE void SellHipFillIndices(const SellHipBuilder *builder, int64_t item)
{
  if (item < SellHipSlotCount(&builder->sell) && !SellHipFillHeader(builder, item)) return;

  const SellHipFill fill = SellHipFindFill(builder, item);

  for (int step = fill.first_step; step < fill.slice.width; step += fill.stride) {
    const int64_t offset =
        step < fill.run.length ? builder->csr.column[fill.run.first + step] - fill.entries.origin : -1;
    const int place = step * fill.slice.patterns;

    if (fill.slice.flags & SELLHIP_SLICE_WIDE) ((uint32_t *)fill.entries.offset)[place] = (uint32_t)offset;
    else ((uint16_t *)fill.entries.offset)[place] = (uint16_t)offset;
  }
}

/* Needs no scratch and no columns, so new values take this step alone. */
static inline SELLHIP_ANYWHERE void SellHipFillValues(const SellHipBuilder *builder, int64_t item)
{
  const SellHipFill fill = SellHipFindFill(builder, item);

  for (int step = fill.first_step; step < fill.slice.width; step += fill.stride) {
    SellHipScalar value = 0;

    if (step < fill.run.length) value = builder->csr.value[SellHipSourceOf(builder, fill.run.first + step)];
    fill.entries.value[step * fill.height] = value;
  }
}
