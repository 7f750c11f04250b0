/* The product of a SELL layout and a block of columns. Every array is on the device. */
#pragma once

#include "csr/kernels.h"
#include "mat/impls/sell/seq/layout/layout.h"
#include "mat/impls/sell/seq/settings.h"

/* y = A x or y += A x, on the laid-out rows alone. */
typedef struct {
  SellHipBlock x, y;
  int          columns;
  bool         add;
  bool         pack; /* first copy x so that each row lies together; a layout with popular columns needs this */
} SellHipSpmm;

typedef struct SellHipSpmmKernels {
  SellHipStatus (*multiply)(const SellHipSell *sell, const SellHipSettings *plan, const SellHipSpmm *product);
} SellHipSpmmKernels;

#if defined(__cplusplus)
namespace sellhip {
extern SellHipSpmmKernels spmm_kernels;
}
#else
extern const SellHipSpmmKernels SellHipCpuSpmmKernels;
#endif
