/* What one pass over a CSR pattern tells. Its results are sums of terms, so the host and a GPU get the same in any
   order. There is a term for each entry, and then for each row start. */
#pragma once

#include "device/types.h"

typedef struct {
  uint64_t hash;
  uint64_t disorder; /* 0 if the columns of each row ascend strictly */
  uint64_t nonempty_rows;
} SellHipCsrSurvey;

static inline SELLHIP_ANYWHERE int64_t SellHipSurveyTermCount(const SellHipCsrView *matrix)
{
  return (int64_t)matrix->entries + matrix->rows + 1;
}

static inline SELLHIP_ANYWHERE uint64_t SellHipHashTerm(int64_t position, SellHipIndex index)
{
  const uint64_t mixed = ((uint64_t)index + (uint64_t)position * 0x9e3779b97f4a7c15u) * 0xd6e8feb86659fd93u;

  return (mixed ^ mixed >> 32) * (mixed >> 29 | 1);
}

/* These two add up the terms first, first + stride, ... before `end`. */
static inline SELLHIP_ANYWHERE uint64_t SellHipSumHash(const SellHipCsrView *matrix, int64_t first, int64_t end,
                                                       int64_t stride)
{
  uint64_t sum  = first == 0 ? SellHipHashTerm(-1, matrix->columns) : 0;
  int64_t  term = first;

  for (; term < SellHipMin(end, matrix->entries); term += stride) sum += SellHipHashTerm(term, matrix->column[term]);
  for (; term < end; term += stride) sum += SellHipHashTerm(term, matrix->row_start[term - matrix->entries]);
  return sum;
}

/* An entry counts each descent, and a row takes back the one at its start. */
static inline SELLHIP_ANYWHERE uint64_t SellHipSumDisorder(const SellHipCsrView *matrix, int64_t first, int64_t end,
                                                           int64_t stride)
{
  const SellHipIndex *column = matrix->column;
  uint64_t            sum    = 0;
  int64_t             term   = first == 0 ? stride : first;

  for (; term < SellHipMin(end, matrix->entries); term += stride) sum += column[term] <= column[term - 1];
  for (; term < SellHipMin(end, SellHipSurveyTermCount(matrix) - 1); term += stride) {
    const SellHipIndex *start = matrix->row_start + (term - matrix->entries);

    if (0 < start[0] && start[0] < start[1]) sum -= column[start[0]] <= column[start[0] - 1];
  }
  return sum;
}

/* Among the rows first, first + stride, ... */
static inline SELLHIP_ANYWHERE uint64_t SellHipCountNonemptyRows(const SellHipCsrView *matrix, int64_t first,
                                                                 int64_t stride)
{
  uint64_t count = 0;

  for (int64_t row = first; row < matrix->rows; row += stride)
    count += matrix->row_start[row] < matrix->row_start[row + 1];
  return count;
}
