/* Building a SELL layout and multiplying with it. Every array is on the device. */
#pragma once

#include "mat/impls/sell/seq/layout/builder.h"
#include "mat/impls/sell/seq/settings.h"

/* As many columns may be popular as a block can keep entries of x in its shared memory. */
enum { SELLHIP_MAX_POPULAR = (47 << 10) / sizeof(SellHipScalar) };

/* y = addend + A x, on the laid-out rows alone. */
typedef struct {
  const SellHipScalar *x, *popular_x;
  const SellHipScalar *addend; /* may be y, or NULL for 0 */
  SellHipScalar       *y;
  bool                 conjugate; /* A's values */

  /* A sum and a counter for each piece, the counters 0 before and after. */
  SellHipScalar *piece_sum;
  unsigned      *arrivals;
} SellHipOperands;

/* The arrays are the caller's to release. */
typedef struct {
  int           popular_count;
  SellHipIndex *popular;
  SellHipIndex *column; /* the new number for each entry */
} SellHipRenumbering;

typedef struct SellHipSellKernels {
  SellHipStatus (*take_step)(const SellHipBuilder *builder, SellHipStep step, int64_t items);
  /* Turns `count` terms into count + 1 running sums from 0. */
  SellHipStatus (*scan)(int64_t *terms, int64_t count);
  SellHipStatus (*multiply)(const SellHipSell *sell, const SellHipSettings *plan, const SellHipOperands *operands);
  /* Numbers the fullest columns ahead of all, if those of at least `popular` entries have enough together, and
     otherwise leaves `result` alone. NULL on the cpu. */
  SellHipStatus (*put_popular_columns_first)(const SellHipCsrView *matrix, int64_t popular, int64_t enough_entries,
                                             SellHipRenumbering *result);
} SellHipSellKernels;

#if defined(__cplusplus)
namespace sellhip {
extern SellHipSellKernels sell_kernels;
}
#else
extern const SellHipSellKernels SellHipCpuSellKernels;
#endif
