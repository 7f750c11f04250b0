/* The costly steps of layout/builder.h, as the CPU takes them: all items in one call, and a whole slice at a time. */
#pragma once

#include "mat/impls/sell/seq/cpu/prefetch.h"
#include "mat/impls/sell/seq/layout/builder.h"

void SellHipCostWindowsOnCpu(const SellHipBuilder *builder, int64_t windows);
void SellHipOrderWindowsOnCpu(const SellHipBuilder *builder, int64_t windows);
void SellHipDescribeSlicesOnCpu(const SellHipBuilder *builder);
void SellHipFillIndicesOnCpu(const SellHipBuilder *builder);
void SellHipFillValuesOnCpu(const SellHipBuilder *builder);

/* Sorted rows visit the CSR in an order that the hardware cannot foresee, so each slice fetches its share of the next
   window from `array`, which has `size` bytes for each entry. */
SELLHIP_INLINE void SellHipPrefetchNextWindow(const SellHipBuilder *builder, int64_t number, SellHipSlice slice,
                                              const void *array, size_t size)
{
  const SellHipSell *sell  = &builder->sell;
  const int64_t      first = number * sell->height + sell->window, end = first + sell->height;

  if (!(slice.flags & SELLHIP_SLICE_REORDERED) || end > sell->rows) return;
  for (size_t byte = builder->csr.row_start[first] * size; byte < builder->csr.row_start[end] * size;
       byte += SELLHIP_CPU_LINE_BYTES)
    SellHipPrefetch(array, byte);
}
