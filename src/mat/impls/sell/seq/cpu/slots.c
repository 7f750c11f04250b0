/* SpMV one row at a time, for slices too low for the other kernels. */
#include "mat/impls/sell/seq/cpu/pair.h"
#include "mat/impls/sell/seq/cpu/product.h"

static inline SellHipScalar SumSlot(const SellHipSell *sell, SellHipSlice slice, int height, int place,
                                    const SellHipOperands *operands)
{
  const SellHipSlotEntries entries = SellHipFindEntries(sell, slice, place);
  SellHipScalar            sum     = 0;

  for (int step = 0; step < slice.width; step++) {
    const int64_t column = SellHipColumnAt(slice, entries, step);

    if (column < 0) break;
    sum += SellHipProduct(entries.value[step * height], operands->x[column], operands->conjugate);
  }
  return sum;
}

void SellHipMultiplySlotBySlot(const SellHipSell *sell, const SellHipOperands *operands)
{
  for (int64_t number = 0; number < sell->slice_count; number++) {
    const SellHipSlice slice = sell->slice[number];

    for (int place = 0; place < sell->height; place++)
      SellHipStoreRow(sell, SellHipRowInSlot(sell, slice, number * sell->height + place),
                      SumSlot(sell, slice, sell->height, place, operands), operands->addend, operands->y);
  }
  for (int64_t number = 0; number < sell->piece_count; number++)
    SellHipStorePiece(sell, number, SumSlot(sell, sell->slice[sell->slice_count + number], 1, 0, operands), operands);
}
