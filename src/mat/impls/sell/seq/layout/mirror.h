/* A matrix in the SELL layout on the open device, with what it takes to give it new values and to multiply with it. */
#pragma once

#include "csr/csr.h"
#include "mat/impls/sell/seq/kernels.h"

typedef struct {
  SellHipSell     sell; /* its sizes alone */
  SellHipSettings plan;
  SellHipIndex    rows, columns, entries, nonempty_rows; /* the matrix's */
  int64_t         stored_values, index_words;

  SellHipBuffer row_map, popular, slice, piece, value, index; /* the arrays of `sell` */
  SellHipBuffer row_start;                                    /* of the laid-out rows */
  SellHipBuffer popular_x, piece_sum, arrivals;
  SellHipBuffer source; /* for each entry, the place of its value among those given; NULL for its own */
} SellHipMatMirror;

/* A mirror's arrays, for the present call. */
typedef struct {
  SellHipSell    sell;
  SellHipIndex  *row_start, *source;
  SellHipScalar *popular_x, *piece_sum;
  unsigned      *arrivals;
} SellHipMatMirrorView;

static inline bool SellHipMatMirrorExists(const SellHipMatMirror *mirror)
{
  return mirror->sell.height > 0;
}

SellHipStatus SellHipMatMirrorUse(const SellHipMatMirror *mirror, SellHipMatMirrorView *view);
SellHipStatus SellHipMatMirrorSetValues(SellHipMatMirror *mirror, SellHipBuffer value);
void          SellHipMatMirrorDestroy(SellHipMatMirror *mirror);

/* These give back what the mirror was made from. The pattern must be released even after a failure, and *value is
   created unless it exists. */
SellHipStatus SellHipMatMirrorGetPattern(const SellHipMatMirror *mirror, SellHipCsr **pattern);
SellHipStatus SellHipMatMirrorGetValues(const SellHipMatMirror *mirror, SellHipBuffer *value);
SellHipStatus SellHipMatMirrorGetSingleValues(const SellHipMatMirror *mirror, SellHipBuffer *single);
/* Writes an entry for each row. */
SellHipStatus SellHipMatMirrorGetDiagonal(const SellHipMatMirror *mirror, SellHipScalar *diagonal);
