/* Matrices that have another's entries in other places. Each gets its pattern once, and its values whenever asked. */
#pragma once

#include "csr/csr.h"

typedef struct {
  SellHipCsr   *matrix;
  SellHipBuffer source; /* for each of its entries, the one of the original */
} SellHipTranspose;

/* It starts as zeros, and must be destroyed even after a failure. */
SellHipStatus SellHipTransposeCreate(const SellHipCsr *original, SellHipTranspose *transpose);
SellHipStatus SellHipTransposeSetValues(SellHipTranspose *transpose, const SellHipCsr *original);
void          SellHipTransposeDestroy(SellHipTranspose *transpose);

/* Column j becomes table[j] + offset, of `columns`. The table is on the host, and ascends; NULL is 0, 1, 2, ... The
   values are given by SellHipCsrShareValues(). The result must be released even after a failure, as must the next. */
SellHipStatus SellHipCsrRenumberColumns(const SellHipCsr *original, SellHipIndex columns, const SellHipIndex table[],
                                        SellHipIndex offset, SellHipCsr **result);

/* All rows of `inner`, between those of `outer`. */
typedef struct {
  const SellHipCsr *outer, *inner;
  SellHipIndex      rows_before, entries_before;
} SellHipInsertion;

SellHipStatus SellHipCsrInsertPattern(const SellHipInsertion *insertion, SellHipCsr **result);
SellHipStatus SellHipCsrInsertValues(const SellHipInsertion *insertion, SellHipCsr *result);
