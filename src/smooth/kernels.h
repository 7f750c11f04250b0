/* Block diagonal matrices. Every array is on the device. The cpu device has no such table. */
#pragma once

#include "device/types.h"

/* Square blocks that lie one after another, each by columns. The lists are NULL if all blocks have one size. */
typedef struct {
  SellHipIndex        rows, count, size;
  const SellHipIndex *block_of_row, *first_row; /* the last has count + 1 members */
  const int64_t      *first_entry;
  SellHipScalar      *entries;
} SellHipBlocksView;

typedef struct SellHipBlockKernels {
  /* y = B x or B^T x */
  SellHipStatus (*multiply)(const SellHipBlocksView *blocks, bool transposed, const SellHipScalar *x, SellHipScalar *y);
  /* Fills the blocks with the inverses of those on the matrix's diagonal. Sets *doubt to 1 if one has an entry that is
     not finite, or a pivot so small that another elimination might differ. `swaps` has room for an index a row. */
  SellHipStatus (*invert)(const SellHipCsrView *matrix, const SellHipBlocksView *blocks, SellHipIndex *swaps,
                          SellHipIndex *doubt);
} SellHipBlockKernels;

#if defined(__cplusplus)
namespace sellhip {
extern SellHipBlockKernels block_kernels;
}
#endif
