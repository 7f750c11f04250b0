/* The steps that read a finished layout. Their items are those of fill.h, unless they say otherwise. */
#pragma once

#include "device/search.h"
#include "mat/impls/sell/seq/layout/fill.h"

static inline SELLHIP_ANYWHERE SellHipIndex SellHipColumnOfFill(const SellHipSell *sell, const SellHipFill *fill,
                                                                int step)
{
  return (SellHipIndex)SellHipMatrixColumn(sell, SellHipColumnAt(fill->slice, fill->entries, step));
}

static inline SELLHIP_ANYWHERE void SellHipReadDiagonal(const SellHipBuilder *builder, int64_t item)
{
  const SellHipFill fill = SellHipFindFill(builder, item);

  for (int step = fill.first_step; step < fill.run.length; step += fill.stride) {
    const SellHipIndex row = SellHipMatrixRow(&builder->sell, fill.row);

    if (SellHipColumnOfFill(&builder->sell, &fill, step) != row) continue;
    builder->output.value[row] = fill.entries.value[step * fill.height];
    return;
  }
}

/* For a layout that leaves out the empty rows. An item is a row of the matrix, or the end of the last. */
static inline SELLHIP_ANYWHERE void SellHipReadRowStart(const SellHipBuilder *builder, int64_t row)
{
  builder->output.row_start[row] =
      builder->csr.row_start[SellHipCountBelow(builder->sell.row_map, builder->sell.rows, row)];
}

static inline SELLHIP_ANYWHERE void SellHipReadColumns(const SellHipBuilder *builder, int64_t item)
{
  const SellHipFill fill = SellHipFindFill(builder, item);

  for (int step = fill.first_step; step < fill.run.length; step += fill.stride)
    builder->output.column[fill.run.first + step] = SellHipColumnOfFill(&builder->sell, &fill, step);
}

static inline SELLHIP_ANYWHERE void SellHipReadValues(const SellHipBuilder *builder, int64_t item)
{
  const SellHipFill fill = SellHipFindFill(builder, item);

  for (int step = fill.first_step; step < fill.run.length; step += fill.stride) {
    const int64_t       place = SellHipSourceOf(builder, fill.run.first + step);
    const SellHipScalar value = fill.entries.value[step * fill.height];

    if (!builder->single) builder->output.value[place] = value;
    for (int part = 0; builder->single && part < SELLHIP_SCALAR_PARTS; part++)
      builder->single[place * SELLHIP_SCALAR_PARTS + part] = (float)((const SellHipReal *)&value)[part];
  }
}
