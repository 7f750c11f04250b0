/* One product C = A B on the device, with the memory that it needs. */
#pragma once

#include "csr/csr.h"
#include "mat/impls/aij/rmerge/kernels.h"

/* Set `by_vendor`, and the rest to zero. It must be released even after a failure. */
typedef struct {
  bool                 by_vendor;
  SellHipProductPlan  *plan;
  SellHipProductCounts counts;
  SellHipCsr          *c;
  bool                 has_columns;
} SellHipProduct;

/* Makes C and its row starts, and refuses it if it is too large for the index type or the host. */
SellHipStatus SellHipProductCount(SellHipProduct *product, const SellHipCsr *a, const SellHipCsr *b);
/* The first call allocates the arrays that C lacks, and writes its columns. The vendor's library always works with
   values. */
SellHipStatus SellHipProductFill(SellHipProduct *product, const SellHipCsr *a, const SellHipCsr *b, bool with_values);
void          SellHipProductRelease(SellHipProduct *product);

/* For sellhip-bench, which times products from device to device. This is no part of the public interface. */
typedef struct {
  SellHipStatus (*copy_csr)(const SellHipCsrView *host, SellHipCsr **matrix);
  void (*release_csr)(SellHipCsr **matrix);
  SellHipStatus (*count)(SellHipProduct *product, const SellHipCsr *a, const SellHipCsr *b);
  SellHipStatus (*fill)(SellHipProduct *product, const SellHipCsr *a, const SellHipCsr *b, bool with_values);
  void (*release)(SellHipProduct *product);
  SellHipStatus (*download)(SellHipBuffer buffer, size_t bytes, void *host);
  void (*trim_pool)(void);
  const char *(*last_failure)(void);
} SellHipProductEntries;

/* Composed with every sellhip matrix as SellHipGetProductEntries_C, so that the library need not export it. */
const SellHipProductEntries *SellHipGetProductEntries(void);
