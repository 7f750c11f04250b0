/* Copies columns and values into their places. */
#include "mat/impls/sell/seq/cpu/build.h"

#include "mat/impls/sell/seq/cpu/padding.h"

#include <string.h>

/* Pads a slice from its first step that needs it. The rows' entries are written afterwards. */
static void Pad(SellHipSlice slice, void *steps, size_t step_bytes, int byte)
{
  const size_t full = (size_t)SellHipFullSteps(slice);

  if (full < slice.width) memset((char *)steps + full * step_bytes, byte, (slice.width - full) * step_bytes);
}

static inline void CopyOffsets(const SellHipBuilder *builder, SellHipSlice slice, SellHipRun run, int pattern,
                               uint16_t *offsets)
{
  const SellHipIndex *column = builder->csr.column;
  const size_t        stride = slice.patterns;

  if (slice.flags & SELLHIP_SLICE_WIDE)
    for (size_t k = 0; k < (size_t)run.length; k++)
      ((uint32_t *)offsets)[k * stride + pattern] = (uint32_t)(column[run.first + k] - slice.base);
  else
    for (size_t k = 0; k < (size_t)run.length; k++)
      offsets[k * stride + pattern] = (uint16_t)(column[run.first + k] - slice.base);
}

static void FillSliceIndices(const SellHipBuilder *builder, int64_t number)
{
  const SellHipSell     *sell    = &builder->sell;
  const SellHipSlice     slice   = sell->slice[number];
  const int64_t          first   = number * sell->height;
  const SellHipSlotPlan *plan    = builder->slot_plan + first;
  uint16_t *const        order   = SellHipSliceOrder(sell, slice);
  uint16_t *const        tags    = SellHipSliceTags(sell, slice);
  uint16_t *const        offsets = order + SellHipSliceHeaderWords(slice.flags, sell->height);

  SellHipPrefetchNextWindow(builder, number, slice, builder->csr.column, sizeof(SellHipIndex));
  Pad(slice, offsets, slice.patterns * (slice.flags & SELLHIP_SLICE_WIDE ? sizeof(uint32_t) : sizeof(uint16_t)),
      UINT8_MAX);
  for (int place = 0, pattern = 0; place < sell->height; place++) {
    if (slice.flags & SELLHIP_SLICE_REORDERED) order[place] = plan[place].row_in_window;
    if (slice.flags & SELLHIP_SLICE_TAGGED) tags[place] = plan[place].tag;
    if (!plan[place].leads) continue;
    CopyOffsets(builder, slice, SellHipRunOfRow(builder, SellHipRowOfWindow(sell, first, plan[place].row_in_window)),
                pattern++, offsets);
  }
}

void SellHipFillIndicesOnCpu(const SellHipBuilder *builder)
{
  const SellHipSell *sell = &builder->sell;

  for (int64_t number = 0; number < sell->slice_count; number++) FillSliceIndices(builder, number);
  for (int64_t number = 0; number < sell->piece_count; number++) {
    const SellHipSlice slice = sell->slice[sell->slice_count + number];

    CopyOffsets(builder, slice, SellHipRunOfPiece(builder, number), 0, SellHipSliceOrder(sell, slice));
  }
}

static inline void CopyValues(const SellHipBuilder *builder, SellHipRun run, size_t stride, SellHipScalar *to)
{
  const SellHipScalar *value  = builder->csr.value;
  const SellHipIndex  *source = builder->source;

  if (source)
    for (size_t k = 0; k < (size_t)run.length; k++) to[k * stride] = value[source[run.first + k]];
  else
    for (size_t k = 0; k < (size_t)run.length; k++) to[k * stride] = value[run.first + k];
}

static SellHipScalar *ValuesOf(const SellHipSell *sell, SellHipSlice slice)
{
  return sell->value + (size_t)slice.value_start * SELLHIP_VALUE_UNIT;
}

void SellHipFillValuesOnCpu(const SellHipBuilder *builder)
{
  const SellHipSell *sell   = &builder->sell;
  const size_t       height = (size_t)sell->height;

  for (int64_t number = 0; number < sell->slice_count; number++) {
    const SellHipSlice slice = sell->slice[number];

    if (slice.width == 0) continue;
    if (!builder->source) SellHipPrefetchNextWindow(builder, number, slice, builder->csr.value, sizeof(SellHipScalar));
    Pad(slice, ValuesOf(sell, slice), height * sizeof(SellHipScalar), 0);
    for (int place = 0; place < sell->height; place++)
      CopyValues(builder, SellHipRunOfRow(builder, SellHipRowInSlot(sell, slice, number * sell->height + place)),
                 height, ValuesOf(sell, slice) + place);
  }
  for (int64_t number = 0; number < sell->piece_count; number++)
    CopyValues(builder, SellHipRunOfPiece(builder, number), 1, ValuesOf(sell, sell->slice[sell->slice_count + number]));
}
