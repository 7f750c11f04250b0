/* A hash of a CSR pattern. It is a sum of terms, so the host and a GPU get the same in any order. */
#pragma once

#include "device/types.h"

static inline SELLHIP_ANYWHERE uint64_t SellHipHashTerm(int64_t position, SellHipIndex index)
{
  const uint64_t mixed = ((uint64_t)index + (uint64_t)position * 0x9e3779b97f4a7c15u) * 0xd6e8feb86659fd93u;

  return (mixed ^ mixed >> 32) * (mixed >> 29 | 1);
}

/* There is a term for each entry, and then for each row start. */
static inline SELLHIP_ANYWHERE int64_t SellHipHashTermCount(const SellHipCsrView *matrix)
{
  return (int64_t)matrix->entries + matrix->rows + 1;
}

/* The sum of the terms first, first + stride, ... before `end`. */
static inline SELLHIP_ANYWHERE uint64_t SellHipHashPattern(const SellHipCsrView *matrix, int64_t first, int64_t end,
                                                           int64_t stride)
{
  uint64_t sum  = first == 0 ? SellHipHashTerm(-1, matrix->columns) : 0;
  int64_t  term = first;

  for (; term < SellHipMin(end, matrix->entries); term += stride) sum += SellHipHashTerm(term, matrix->column[term]);
  for (; term < end; term += stride) sum += SellHipHashTerm(term, matrix->row_start[term - matrix->entries]);
  return sum;
}
