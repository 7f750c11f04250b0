/* The steps that copy columns and values into their places. An item is a lane of a slice, or after those of a piece.
   A slice that is lower than a wave has several lanes for each slot. */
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

static inline SELLHIP_ANYWHERE int SellHipSliceLanesLog2(const SellHipBuilder *builder)
{
  return (int)SellHipMax(builder->sell.height_log2, builder->wave_log2);
}

static inline SELLHIP_ANYWHERE int64_t SellHipSliceItems(const SellHipBuilder *builder)
{
  return builder->sell.slice_count << SellHipSliceLanesLog2(builder);
}

static inline int64_t SellHipFillItems(const SellHipBuilder *builder)
{
  return SellHipSliceItems(builder) + (builder->sell.piece_count << builder->wave_log2);
}

static inline SELLHIP_ANYWHERE int64_t SellHipSlotOfItem(const SellHipBuilder *builder, int64_t item)
{
  return item >> SellHipSliceLanesLog2(builder) << builder->sell.height_log2 | (item & (builder->sell.height - 1));
}

static inline SELLHIP_ANYWHERE SellHipIndex SellHipSourceOf(const SellHipBuilder *builder, SellHipIndex entry)
{
  return builder->source ? builder->source[entry] : entry;
}

static inline SELLHIP_ANYWHERE SellHipFill SellHipFindFill(const SellHipBuilder *builder, int64_t item)
{
  const SellHipSell *sell = &builder->sell;
  const int64_t      lane = item - SellHipSliceItems(builder);
  SellHipFill        fill;

  if (lane < 0) {
    const int64_t slot = SellHipSlotOfItem(builder, item);

    fill.slice      = sell->slice[slot >> sell->height_log2];
    fill.entries    = SellHipFindEntries(sell, fill.slice, (int)(slot & (sell->height - 1)));
    fill.row        = SellHipRowInSlot(sell, fill.slice, slot);
    fill.run        = SellHipRunOfRow(builder, fill.row);
    fill.height     = sell->height;
    fill.stride     = 1 << (SellHipSliceLanesLog2(builder) - sell->height_log2);
    fill.first_step = (int)(item >> sell->height_log2 & (fill.stride - 1));
  } else {
    const int64_t piece = lane >> builder->wave_log2;

    fill.slice      = sell->slice[sell->slice_count + piece];
    fill.entries    = SellHipFindEntries(sell, fill.slice, 0);
    fill.row        = sell->piece[piece].row;
    fill.run        = SellHipRunOfPiece(builder, piece);
    fill.height     = 1;
    fill.stride     = 1 << builder->wave_log2;
    fill.first_step = (int)(lane & (fill.stride - 1));
  }
  return fill;
}

/* Returns whether the slot has offsets of its own to write. All its lanes write its words of the header, since they
   read them back with no barrier between. */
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
  if (item < SellHipSliceItems(builder) && !SellHipFillHeader(builder, SellHipSlotOfItem(builder, item))) return;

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
