/* Kernels that only move entries about. Every array is on the device. */
#pragma once

#include "device/types.h"

typedef struct SellHipCsrKernels {
  /* Writes the transpose's pattern, with sorted rows, and for each of its entries the one in `matrix` that it is. */
  SellHipStatus (*transpose)(const SellHipCsrView *matrix, SellHipIndex *row_start, SellHipIndex *column,
                             SellHipIndex *source);
  /* to[i] = from[index[i]] */
  SellHipStatus (*gather)(SellHipIndex count, const SellHipIndex *index, const SellHipScalar *from, SellHipScalar *to);
  /* to[index[i]] += from[i], for distinct indices */
  SellHipStatus (*scatter_add)(SellHipIndex count, const SellHipIndex *index, const SellHipScalar *from,
                               SellHipScalar *to);
  /* Returns to the host the hash of hash.h. */
  SellHipStatus (*hash_pattern)(const SellHipCsrView *matrix, uint64_t *hash);
} SellHipCsrKernels;

#if defined(__cplusplus)
namespace sellhip {
extern SellHipCsrKernels csr_kernels;
}
#else
extern const SellHipCsrKernels SellHipCpuCsrKernels;

/* `hash_pattern` for arrays on the host, whichever device is open. */
uint64_t SellHipHashPatternOnHost(const SellHipCsrView *matrix);
#endif
