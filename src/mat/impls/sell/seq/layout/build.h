/* Builds a layout on the open device. */
#pragma once

#include "mat/impls/sell/seq/kernels.h"

/* A matrix in the SELL layout, with what it takes to give it new values and to multiply with it. */
typedef struct {
  SellHipSell     sell;
  SellHipSettings plan;
  SellHipIndex    rows, columns, entries, nonempty_rows; /* the matrix's */
  int64_t         stored_values, index_words;
  SellHipIndex   *row_start; /* of the laid-out rows */
  SellHipScalar  *popular_x;
  SellHipScalar  *piece_sum;
  unsigned       *arrivals;
} SellHipMatMirror;

/* Lays out the pattern of `matrix`, which is on the device. A failure leaves the mirror empty. */
SellHipStatus SellHipMatMirrorCreate(const SellHipCsrView *matrix, const SellHipSettings *settings,
                                     SellHipMatMirror *mirror);
/* Entry k gets value[source[k]], or value[k] if `source` is NULL. */
SellHipStatus SellHipMatMirrorSetValues(SellHipMatMirror *mirror, const SellHipScalar *value,
                                        const SellHipIndex *source);
/* Writes an entry for each row. */
SellHipStatus SellHipMatMirrorGetDiagonal(const SellHipMatMirror *mirror, SellHipScalar *diagonal);
void          SellHipMatMirrorDestroy(SellHipMatMirror *mirror);

static inline bool SellHipMatMirrorExists(const SellHipMatMirror *mirror)
{
  return mirror->sell.height > 0;
}
