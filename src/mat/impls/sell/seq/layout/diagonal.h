/* The step that reads the diagonal out of a finished layout. Its items are those of fill.h. */
#pragma once

#include "mat/impls/sell/seq/layout/fill.h"

static inline SELLHIP_ANYWHERE void SellHipCopyDiagonal(const SellHipBuilder *builder, int64_t item)
{
  const SellHipSell *sell = &builder->sell;
  const SellHipFill  fill = SellHipFindFill(builder, item);

  for (int step = fill.first_step; step < fill.run.length; step += fill.stride) {
    const SellHipIndex row = SellHipMatrixRow(sell, fill.row);

    if (SellHipMatrixColumn(sell, SellHipColumnAt(fill.slice, fill.entries, step)) != row) continue;
    builder->diagonal[row] = fill.entries.value[step * fill.height];
    return;
  }
}
