/* The CPU's SpMV kernels. Each multiplies all slices and pieces. */
#pragma once

#include "mat/impls/sell/seq/kernels.h"

#if defined(__x86_64__) && !defined(SELLHIP_COMPLEX) && !defined(SELLHIP_SINGLE)
  #define SELLHIP_HAVE_SIMD
#endif

/* The widest kernel that this processor has for the scalar type. */
int SellHipBestCpuKernel(void);

/* With the kernel that the plan names. */
void SellHipMultiplyOnCpu(const SellHipSell *sell, const SellHipSettings *plan, const SellHipOperands *operands);
void SellHipMultiplySlotBySlot(const SellHipSell *sell, const SellHipOperands *operands);
void SellHipMultiplyPortable(const SellHipSell *sell, const SellHipOperands *operands);
void SellHipMultiplyAvx2(const SellHipSell *sell, const SellHipOperands *operands);
void SellHipMultiplyAvx512(const SellHipSell *sell, const SellHipOperands *operands);

/* Row -1 is none. */
static inline void SellHipStoreRow(const SellHipSell *sell, SellHipIndex row, SellHipScalar sum,
                                   const SellHipScalar *addend, SellHipScalar *y)
{
  if (row >= 0) {
    const SellHipIndex i = SellHipMatrixRow(sell, row);

    y[i] = addend ? addend[i] + sum : sum;
  }
}

/* A row's pieces come in order, and each adds to the one before. */
static inline void SellHipStorePiece(const SellHipSell *sell, int64_t number, SellHipScalar sum,
                                     const SellHipOperands *operands)
{
  const SellHipPiece piece = sell->piece[number];

  SellHipStoreRow(sell, piece.row, sum, piece.number ? operands->y : operands->addend, operands->y);
}
