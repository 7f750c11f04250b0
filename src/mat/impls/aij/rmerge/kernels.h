/* The sparse product C = A B. Every array is on the device. */
#pragma once

#include "device/types.h"

/* The ways to form a row of C. */
typedef enum {
  SELLHIP_ROW_COPIED,      /* one row of B, scaled, or none */
  SELLHIP_ROW_MERGED,      /* the rows of B are walked side by side */
  SELLHIP_ROW_ACCUMULATED, /* a bitmap finds the columns, and each product is added to its place */
  SELLHIP_ROW_SPLIT,       /* in pieces, which are then summed */
  SELLHIP_ROW_METHODS
} SellHipRowMethod;

/* What counting has learnt. The vendor's library tells only `entries`. */
typedef struct {
  int64_t entries;
  int64_t multiplications;
  int64_t rows_by[SELLHIP_ROW_METHODS];
} SellHipProductCounts;

/* Where C goes. */
typedef struct {
  const SellHipIndex *row_start;
  SellHipIndex       *column;
  SellHipScalar      *value;       /* NULL if only the pattern is wanted; A and B then need no values */
  bool                has_columns; /* from an earlier fill */
} SellHipProductOutput;

/* What a back end keeps between the passes over one pair of patterns. */
typedef struct SellHipProductPlan SellHipProductPlan;

typedef struct SellHipProductKernels {
  /* Writes C's row starts, unless counts->entries exceeds SELLHIP_INDEX_MAX; the plan can then only be released. */
  SellHipStatus (*count)(const SellHipCsrView *a, const SellHipCsrView *b, SellHipIndex *row_start,
                         SellHipProductCounts *counts, SellHipProductPlan **plan);
  /* C_ij = sum over k of A_ik B_kj, with an entry wherever that sum has a term, and sorted rows. */
  SellHipStatus (*fill)(SellHipProductPlan *plan, const SellHipCsrView *a, const SellHipCsrView *b,
                        const SellHipProductOutput *c);
  void (*release)(SellHipProductPlan *plan);
} SellHipProductKernels;

#if defined(__cplusplus)
namespace sellhip {
extern SellHipProductKernels rmerge_kernels, vendor_product_kernels;
}
#else
extern const SellHipProductKernels SellHipCpuRMergeKernels;
#endif
