/* The pattern of a product on the host. The rows of B are packed into words with a bit for each column, and merged a
   word at a time. */
#pragma once

#include "mat/impls/aij/rmerge/kernels.h"

typedef struct SellHipRowMerger SellHipRowMerger;

/* How a row's pattern follows from the one before it, as on a structured grid or with several unknowns at a point. */
enum { SAME_COLUMNS, NEXT_COLUMNS, OTHER_COLUMNS };

/* Counting writes one of those to `c_step` for each row of C. It is OTHER_COLUMNS unless the two rows come from equally
   many products, which fall in the same places within them. */
SellHipStatus SellHipRowMergerCreate(const SellHipCsrView *b, uint8_t *c_step, SellHipRowMerger **result);
void          SellHipRowMergerDestroy(SellHipRowMerger *merger);
/* As SellHipProductKernels.count. */
void SellHipRowMergerCount(SellHipRowMerger *merger, const SellHipCsrView *a, const SellHipCsrView *b,
                           SellHipIndex *row_start, SellHipProductCounts *counts);
void SellHipRowMergerList(SellHipRowMerger *merger, const SellHipCsrView *a, const SellHipCsrView *b,
                          const SellHipProductOutput *c);
