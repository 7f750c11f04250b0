/* SELL times a block of columns on the host. The SpMV kernel takes the matrix a part at a time, and each part stays in
   the cache while it meets all columns. */
#include "mat/impls/sell/seq/spmm.h"

#include "device/device.h"
#include "mat/impls/sell/seq/cpu/product.h"

enum { PART_ENTRIES = 32768 };

/* The slices first, ..., end - 1, where the pieces count as slices after the others. `y` moves to the part's rows. */
static SellHipSell Part(const SellHipSell *sell, int64_t first, int64_t end, SellHipScalar **y)
{
  SellHipSell part = *sell;

  part.slice += first;
  part.slice_count = part.piece_count = 0;
  if (first >= sell->slice_count) {
    part.piece += first - sell->slice_count;
    part.piece_count = end - first;
  } else {
    part.slice_count = end - first;
    part.rows        = (SellHipIndex)SellHipMin(sell->rows - first * sell->height, part.slice_count * sell->height);
    if (part.row_map) part.row_map += first * sell->height;
    else *y += first * sell->height;
  }
  return part;
}

/* A part holds whole windows, or else pieces alone. */
static int64_t EndOfPart(const SellHipSell *sell, int64_t first)
{
  const bool    has_pieces = first >= sell->slice_count;
  const int64_t limit      = sell->slice_count + (has_pieces ? sell->piece_count : 0);
  const int64_t step       = has_pieces ? 1 : SellHipMax(sell->window / sell->height, 1);
  int64_t       end        = first + step;

  while (end < limit &&
         (int64_t)(sell->slice[end].value_start - sell->slice[first].value_start) * SELLHIP_VALUE_UNIT < PART_ENTRIES)
    end += step;
  return SellHipMin(end, limit);
}

static void MultiplyByParts(const SellHipSell *sell, const SellHipSettings *plan, const SellHipSpmm *product)
{
  for (int64_t first = 0, end; first < sell->slice_count + sell->piece_count; first = end) {
    end = EndOfPart(sell, first);
    for (int j = 0; j < product->columns; j++) {
      SellHipOperands   operands = {.x = SellHipBlockEntry(product->x, 0, j), .y = SellHipBlockEntry(product->y, 0, j)};
      const SellHipSell part     = Part(sell, first, end, &operands.y);

      operands.addend = product->add ? operands.y : NULL;
      SellHipMultiplyOnCpu(&part, plan, &operands);
    }
  }
}

/* For the ghosts of a parallel product, which are stored by rows. */
static void MultiplySlot(const SellHipSell *sell, int64_t number, int place, const SellHipSpmm *product)
{
  const SellHipSlice       slice   = sell->slice[number];
  const SellHipPiece      *piece   = number < sell->slice_count ? NULL : &sell->piece[number - sell->slice_count];
  const int                height  = piece ? 1 : sell->height;
  const SellHipIndex       row     = piece ? piece->row : SellHipRowInSlot(sell, slice, number * height + place);
  const SellHipSlotEntries entries = SellHipFindEntries(sell, slice, place);

  for (int j = 0; row >= 0 && j < product->columns; j++) {
    SellHipScalar *y   = SellHipBlockEntry(product->y, SellHipMatrixRow(sell, row), j);
    SellHipScalar  sum = product->add || (piece && piece->number > 0) ? *y : 0;

    for (int step = 0; step < slice.width && SellHipColumnAt(slice, entries, step) >= 0; step++)
      sum += entries.value[step * height] * *SellHipBlockEntry(product->x, SellHipColumnAt(slice, entries, step), j);
    *y = sum;
  }
}

static SellHipStatus Multiply(const SellHipSell *sell, const SellHipSettings *plan, const SellHipSpmm *product)
{
  if (product->x.row_stride == 1 && product->y.row_stride == 1) MultiplyByParts(sell, plan, product);
  else
    for (int64_t number = 0; number < sell->slice_count + sell->piece_count; number++)
      for (int place = 0; place < (number < sell->slice_count ? sell->height : 1); place++)
        MultiplySlot(sell, number, place, product);
  SellHipDeviceCounters()->launches++;
  return SELLHIP_OK;
}

const SellHipSpmmKernels SellHipCpuSpmmKernels = {Multiply};
