/* A block diagonal matrix that owns its arrays on the device. */
#pragma once

#include "csr/csr.h"

/* It starts as zeros. */
typedef struct {
  SellHipIndex  rows, count, smallest, largest; /* the last two are sizes */
  int64_t       entry_count;
  SellHipBuffer block_of_row, first_row, first_entry, entries;
} SellHipBlocks;

/* Block i has the size sizes[i], which is on the host, or else `size`. It has no entries yet. */
SellHipStatus SellHipBlocksCreate(SellHipIndex count, SellHipIndex size, const SellHipIndex *sizes,
                                  SellHipBlocks *blocks);
void          SellHipBlocksDestroy(SellHipBlocks *blocks);

/* From the host, block after block and each by columns. */
SellHipStatus SellHipBlocksUpload(SellHipBlocks *blocks, const SellHipScalar *entries);
/* The inverses of the matrix's diagonal blocks. They are void unless all are finite and far from singular. */
SellHipStatus SellHipBlocksInvert(SellHipBlocks *blocks, const SellHipCsr *matrix, bool *are_sound);
SellHipStatus SellHipBlocksMultiply(const SellHipBlocks *blocks, bool transposed, const SellHipScalar *x,
                                    SellHipScalar *y);
