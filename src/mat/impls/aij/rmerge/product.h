/* One product C = A B on the device, with the memory that it needs. Nothing here knows PETSc. */
#pragma once

#include "mat/impls/aij/rmerge/kernels.h"

/* Set `by_vendor`, and the rest to zero. */
typedef struct {
  bool                 by_vendor;
  SellHipProductPlan  *plan;
  SellHipProductCounts counts;
  SellHipCsrView       c;
  bool                 has_columns;
  bool                 is_borrowed; /* c.column and c.value were set by the caller after the count */
} SellHipProduct;

/* Sizes C, and refuses it if it is too large for the index type or the host. */
SellHipStatus SellHipProductCount(SellHipProduct *product, const SellHipCsrView *a, const SellHipCsrView *b);
/* The first call allocates C and writes its columns. The vendor's library always works with values. */
SellHipStatus SellHipProductFill(SellHipProduct *product, const SellHipCsrView *a, const SellHipCsrView *b,
                                 bool with_values);
void          SellHipProductRelease(SellHipProduct *product);

/* For sellhip-bench, which times products from device to device. This is no part of the public interface. */
typedef struct {
  SellHipStatus (*stage)(const SellHipCsrView *host, SellHipCsrView *device);
  void (*unstage)(SellHipCsrView *device);
  SellHipStatus (*count)(SellHipProduct *product, const SellHipCsrView *a, const SellHipCsrView *b);
  SellHipStatus (*fill)(SellHipProduct *product, const SellHipCsrView *a, const SellHipCsrView *b, bool with_values);
  void (*release)(SellHipProduct *product);
  SellHipStatus (*download)(void *to, const void *from, size_t bytes);
  void (*trim_pool)(void);
  const char *(*last_failure)(void);
} SellHipProductEntries;

/* Composed with every sellhip matrix as SellHipGetProductEntries_C, so that the library need not export it. */
const SellHipProductEntries *SellHipGetProductEntries(void);
