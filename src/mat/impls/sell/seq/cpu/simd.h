/* SpMV on eight or sixteen rows at a time. The file that includes this first defines, for its instruction set: TARGET
   and SIMD, the attributes of a function and of an inline one; Eight, that many scalars; and Zero, Load, Collect, Store,
   Add and MultiplyAdd on those. Collect loads each scalar by itself, since gather instructions are slower than that on
   AMD's processors. */
#pragma once

#include "mat/impls/sell/seq/cpu/nodes.h"

/* Complex sums fill the registers with one Eight. */
enum { LANES = SELLHIP_CPU_LANES, USUAL_HEIGHT = 2 * LANES, MOST_EIGHTS = SELLHIP_SCALARS_IN_PAIR };

SIMD Eight StreamValues(SellHipStrip strip, int eight)
{
  const SellHipScalar *value = strip.value + eight * LANES;

  SellHipPrefetch(value, SELLHIP_PREFETCH_BYTES);
  if (LANES * sizeof(*value) > SELLHIP_CPU_LINE_BYTES) SellHipPrefetch(value + LANES / 2, SELLHIP_PREFETCH_BYTES);
  return Load(value);
}

/* Neighbouring rows read neighbouring entries of x, and none is padded. */
SIMD void SumRegular(SellHipStrip strip, int eights, Eight sum[])
{
  strip.patterns = 1;
  for (int step = 0; step < strip.width; step++, strip = SellHipStripNextStep(strip)) {
    const SellHipScalar *x = strip.x + SellHipStripOffset(strip, 0);

    SELLHIP_FOR_UNROLLED (i, eights)
      sum[i] = MultiplyAdd(StreamValues(strip, i), Load(x + i * LANES), sum[i], strip.conjugate);
  }
}

/* Padding reads a zero in the place of x. Choosing between two offsets takes no branch, so this finds the offset that
   leads from x to a zero, in arithmetic that may wrap. There are two, as x need not be aligned like them. */
SIMD uintptr_t OffsetOfZero(const SellHipScalar *x)
{
  static const SellHipScalar zeros[2];

  return ((uintptr_t)(zeros + 1) - (uintptr_t)x) / sizeof(*x);
}

SIMD void AddStep(SellHipStrip strip, int eights, bool is_full, Eight sum[])
{
  SellHipPrefetch(strip.offsets, SELLHIP_PREFETCH_BYTES / 4);
  SELLHIP_FOR_UNROLLED (i, eights) {
    const SellHipScalar *from[LANES];

    SELLHIP_FOR_UNROLLED (lane, LANES) {
      uintptr_t offset = SellHipStripPairedOffset(strip, i * LANES + lane);

      if (!is_full && SellHipStripIsPadding(strip, offset)) offset = OffsetOfZero(strip.x);
      from[lane] = (const SellHipScalar *)((uintptr_t)strip.x + offset * sizeof(*strip.x));
    }
    sum[i] = MultiplyAdd(StreamValues(strip, i), Collect(from), sum[i], strip.conjugate);
  }
}

/* Each slot has offsets of its own. */
SIMD void SumScattered(SellHipStrip strip, int eights, Eight sum[])
{
  int step = 0;

  strip.patterns = strip.height;
  for (; step < strip.full_steps; step++, strip = SellHipStripNextStep(strip)) AddStep(strip, eights, true, sum);
  for (; step < strip.width; step++, strip = SellHipStripNextStep(strip)) AddStep(strip, eights, false, sum);
}

SIMD void SumSlots(SellHipStrip strip, bool is_regular, int place, int eights, Eight sum[])
{
  SELLHIP_FOR_UNROLLED (i, eights) sum[i] = Zero();
  strip.value += place;
  if (is_regular) {
    strip.x += place;
    SumRegular(strip, eights, sum);
  } else {
    strip.offsets += place << strip.is_wide;
    SumScattered(strip, eights, sum);
  }
}

SIMD void Scatter(const SellHipScalar sums[], int count, const uint16_t row[], const SellHipScalar *addend,
                  SellHipScalar *y)
{
  SELLHIP_FOR_UNROLLED (i, count) {
    if (row[i] != SELLHIP_NO_ROW) y[row[i]] = addend ? addend[row[i]] + sums[i] : sums[i];
  }
}

/* Sorted rows visit y, and the x near the diagonal, in an order that the hardware cannot foresee. Columns further off,
   as far as a short offset reaches, are fetched early as well, though they may have left the inner caches when needed. */
SIMD void PrefetchVectors(const SellHipSell *sell, int64_t slot, const SellHipOperands *operands)
{
  const size_t next_window = (size_t)(slot + sell->window) * sizeof(SellHipScalar);

  SellHipPrefetch(operands->y, next_window);
  if (sell->columns != sell->rows) return;
  SellHipPrefetch(operands->x, next_window);
  SellHipPrefetch(operands->x, next_window + (UINT16_MAX + 1) * sizeof(SellHipScalar));
}

SIMD void StoreReordered(const SellHipSell *sell, const SellHipSlice *slice, int64_t slot, int place, int eights,
                         const Eight sum[], const SellHipOperands *operands)
{
  const uint16_t *row   = SellHipSliceOrder(sell, *slice) + place;
  const int64_t   first = slot & -(int64_t)sell->window;
  SellHipScalar   sums[MOST_EIGHTS * LANES];

  SELLHIP_FOR_UNROLLED (i, eights) {
    PrefetchVectors(sell, slot + i * LANES, operands);
    Store(sums + i * LANES, sum[i]);
  }
  if (operands->addend) Scatter(sums, eights * LANES, row, operands->addend + first, operands->y + first);
  else Scatter(sums, eights * LANES, row, NULL, operands->y + first);
}

SIMD void StoreSlots(const SellHipSell *sell, const SellHipSlice *slice, int64_t slot, int place, int eights,
                     const Eight sum[], const SellHipOperands *operands)
{
  const SellHipScalar *addend = operands->addend;
  SellHipScalar *const y      = operands->y;

  if (!sell->row_map && slice->flags & SELLHIP_SLICE_REORDERED)
    StoreReordered(sell, slice, slot, place, eights, sum, operands);
  else if (!sell->row_map && slot + eights * LANES <= sell->rows) {
    SELLHIP_FOR_UNROLLED (i, eights)
      Store(y + slot + i * LANES, addend ? Add(Load(addend + slot + i * LANES), sum[i]) : sum[i]);
  } else {
    SellHipScalar sums[MOST_EIGHTS * LANES];

    SELLHIP_FOR_UNROLLED (i, eights) Store(sums + i * LANES, sum[i]);
    for (int i = 0; i < eights * LANES; i++)
      SellHipStoreRow(sell, SellHipRowInSlot(sell, *slice, slot + i), sums[i], addend, y);
  }
}

SIMD void MultiplySlices(const SellHipSell *sell, int height, int eights, const SellHipOperands *operands)
{
  for (int64_t number = 0; number < sell->slice_count; number++) {
    const SellHipSlice *slice      = &sell->slice[number];
    const bool          is_regular = slice->flags & SELLHIP_SLICE_REGULAR;
    SellHipScalar       node_sums[SELLHIP_MAX_HEIGHT];

    for (int place = 0; place < height; place += eights * LANES) {
      Eight sum[MOST_EIGHTS];

      if (slice->flags & SELLHIP_SLICE_TAGGED) {
        if (place == 0) SumNodes(sell, slice, operands, node_sums);
        SELLHIP_FOR_UNROLLED (i, eights) sum[i] = Load(node_sums + place + i * LANES);
      } else if (slice->flags & SELLHIP_SLICE_WIDE)
        SumSlots(SellHipStripOf(sell, *slice, height, true, operands), is_regular, place, eights, sum);
      else SumSlots(SellHipStripOf(sell, *slice, height, false, operands), is_regular, place, eights, sum);
      StoreSlots(sell, slice, number * height + place, place, eights, sum, operands);
    }
  }
}

/* As a strip of eight slots, among which the entries take turns. */
SIMD SellHipScalar SumPiece(SellHipStrip piece)
{
  SellHipStrip  strip = piece;
  Eight         sum   = Zero();
  SellHipScalar sums[LANES], rest = 0;

  strip.height     = LANES;
  strip.full_steps = strip.width = piece.width / LANES;
  SumScattered(strip, 1, &sum);
  for (int k = strip.width * LANES; k < piece.width; k++)
    rest += SellHipProduct(piece.value[k], piece.x[SellHipStripOffset(piece, k)], piece.conjugate);
  Store(sums, sum);
  return rest + (((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7])));
}

SIMD void Multiply(const SellHipSell *sell, const SellHipOperands *operands)
{
  if (sell->height == USUAL_HEIGHT) MultiplySlices(sell, USUAL_HEIGHT, MOST_EIGHTS, operands);
  else MultiplySlices(sell, sell->height, 1, operands);
  for (int64_t number = 0; number < sell->piece_count; number++) {
    const SellHipSlice  piece = sell->slice[sell->slice_count + number];
    const SellHipScalar sum   = piece.flags & SELLHIP_SLICE_WIDE
                                    ? SumPiece(SellHipStripOf(sell, piece, 1, true, operands))
                                    : SumPiece(SellHipStripOf(sell, piece, 1, false, operands));

    SellHipStorePiece(sell, number, sum, operands);
  }
}
