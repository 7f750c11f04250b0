/* The steps that list the non-empty rows, and the pieces of long rows. */
#pragma once

#include "mat/impls/sell/seq/layout/builder.h"

static inline SELLHIP_ANYWHERE void SellHipMarkNonempty(const SellHipBuilder *builder, int64_t row)
{
  builder->count[row] = SellHipRunOfRow(builder, row).length > 0;
}

/* Has an item for the end of the last row too. */
static inline SELLHIP_ANYWHERE void SellHipListNonempty(const SellHipBuilder *builder, int64_t row)
{
  const int64_t place = builder->count[row];

  if (row < builder->csr.rows) {
    if (SellHipRunOfRow(builder, row).length == 0) return;
    builder->sell.row_map[place] = (SellHipIndex)row;
  }
  builder->nonempty_row_start[place] = builder->csr.row_start[row];
}

/* Returns how many pieces the rows in the place of a slice have, and lists them unless `list` is NULL. */
static inline SELLHIP_ANYWHERE int64_t SellHipFindPieces(const SellHipBuilder *builder, int64_t slice,
                                                         SellHipPiece *list)
{
  const int64_t first = slice * builder->sell.height,
                end   = SellHipMin(first + builder->sell.height, builder->sell.rows);
  const int longest   = builder->longest_in_window[first / builder->sell.window];
  int64_t   pieces    = 0;

  for (int64_t row = first; row < end; row++) {
    const SellHipIndex length = SellHipRunOfRow(builder, row).length;

    if (length <= longest) continue;

    SellHipPiece piece = {(SellHipIndex)row, 0, (int32_t)SellHipCeilDiv(length, SELLHIP_MAX_WIDTH)};

    for (; list && piece.number < piece.count; piece.number++) list[pieces + piece.number] = piece;
    pieces += piece.count;
  }
  return pieces;
}

static inline SELLHIP_ANYWHERE void SellHipCountPieces(const SellHipBuilder *builder, int64_t slice)
{
  builder->count[slice] = SellHipFindPieces(builder, slice, NULL);
}

static inline SELLHIP_ANYWHERE void SellHipListPieces(const SellHipBuilder *builder, int64_t slice)
{
  if (builder->count[slice] < builder->count[slice + 1])
    SellHipFindPieces(builder, slice, builder->sell.piece + builder->count[slice]);
}
