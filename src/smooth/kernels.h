/* Products with a block diagonal matrix. Every array is on the device. The cpu device has no such table. */
#pragma once

#include "device/types.h"

typedef struct SellHipBlockKernels {
  /* y = B x or B^T x, where the square blocks of B lie one after another, each by columns. */
  SellHipStatus (*multiply)(SellHipIndex rows, SellHipIndex block_size, const SellHipScalar *blocks, bool transposed,
                            const SellHipScalar *x, SellHipScalar *y);
} SellHipBlockKernels;

#if defined(__cplusplus)
namespace sellhip {
extern SellHipBlockKernels block_kernels;
}
#endif
