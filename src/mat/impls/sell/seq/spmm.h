/* The product of a SELL layout and a block of columns. Every array is on the device. */
#pragma once

#include "mat/impls/sell/seq/layout/layout.h"
#include "mat/impls/sell/seq/settings.h"

/* Entry (i, j) is array[i * row_stride + j * column_stride]. */
typedef struct {
  SellHipScalar *array;
  int64_t        row_stride, column_stride;
} SellHipBlock;

/* y = A x or y += A x, on the laid-out rows alone. */
typedef struct {
  SellHipBlock x, y;
  int          columns;
  bool         add;
  bool         pack; /* first copy x so that each row lies together; a layout with popular columns needs this */
} SellHipSpmm;

typedef struct SellHipSpmmKernels {
  SellHipStatus (*multiply)(const SellHipSell *sell, const SellHipSettings *plan, const SellHipSpmm *product);
  /* Row i of `packed`, which has `columns` entries to a row, = row index[i] of `from` */
  SellHipStatus (*gather)(SellHipIndex count, const SellHipIndex *index, int columns, SellHipBlock from,
                          SellHipScalar *packed);
  /* Row index[i] of `to` += row i of `packed`, for distinct indices */
  SellHipStatus (*scatter_add)(SellHipIndex count, const SellHipIndex *index, int columns, const SellHipScalar *packed,
                               SellHipBlock to);
} SellHipSpmmKernels;

static inline SELLHIP_ANYWHERE SellHipScalar *SellHipBlockEntry(SellHipBlock block, int64_t i, int64_t j)
{
  return block.array + i * block.row_stride + j * block.column_stride;
}

#if defined(__cplusplus)
namespace sellhip {
extern SellHipSpmmKernels spmm_kernels;
}
#else
extern const SellHipSpmmKernels SellHipCpuSpmmKernels;
#endif
