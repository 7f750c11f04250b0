/* Kernels that only move entries about. Every array is on the device. */
#pragma once

#include "csr/survey.h"
#include "device/search.h"

typedef struct {
  SellHipIndex  *row_start, *column;
  SellHipScalar *value;
} SellHipCsrArrays;

/* Dense columns. Entry (i, j) is array[i * row_stride + j * column_stride]. */
typedef struct {
  SellHipScalar *array;
  int64_t        row_stride, column_stride;
} SellHipBlock;

/* Row target[i] gets the sum of the rows source[start[i]], ... before source[start[i + 1]]. The targets differ. */
typedef struct {
  SellHipIndex        count;
  const SellHipIndex *target, *start, *source;
} SellHipRowSums;

typedef enum { SELLHIP_JOIN_PATTERN, SELLHIP_JOIN_VALUES, SELLHIP_SPLIT_PATTERN, SELLHIP_SPLIT_VALUES } SellHipJoinStep;

/* See csr/join.h. Every step reads the ghosts' pattern. */
typedef struct {
  SellHipCsrArrays whole, own, ghost;
  SellHipIndex     ghosts_below, own_columns;
  SellHipIndex     first_own; /* its column in the whole */
} SellHipJoinArrays;

/* The columns that a rank has: `owned` of them from `first_own` on, and the ascending ghosts. */
typedef struct {
  SellHipIndex        first_own, owned, ghost_count, ghosts_below;
  const SellHipIndex *ghost;
} SellHipRankColumns;

typedef struct SellHipCsrKernels {
  /* The result is on the host. */
  SellHipStatus (*survey)(const SellHipCsrView *matrix, SellHipCsrSurvey *survey);
  /* Writes the transpose's pattern, with sorted rows, and for each of its entries the one in `matrix` that it is. */
  SellHipStatus (*transpose)(const SellHipCsrView *matrix, SellHipIndex *row_start, SellHipIndex *column,
                             SellHipIndex *source);
  SellHipStatus (*join)(const SellHipJoinArrays *arrays, SellHipJoinStep step, SellHipIndex rows);
  /* to[i] = table[from[i]] + offset, where a NULL table is 0, 1, 2, ... */
  SellHipStatus (*renumber)(int64_t count, const SellHipIndex *from, const SellHipIndex *table, SellHipIndex offset,
                            SellHipIndex *to);
  /* Counts the entries whose columns are not among the rank's own, on the host. Lists those columns too, in any order,
     unless `list` is NULL. */
  SellHipStatus (*list_ghosts)(const SellHipCsrView *matrix, const SellHipRankColumns *columns, SellHipIndex *list,
                               SellHipIndex *count);
  /* Writes each entry's place among the rank's columns. */
  SellHipStatus (*localize)(const SellHipCsrView *matrix, const SellHipRankColumns *columns, SellHipIndex *column);
  /* to[i] = from[index[i]] */
  SellHipStatus (*gather)(SellHipIndex count, const SellHipIndex *index, const SellHipScalar *from, SellHipScalar *to);
  /* Row i of `packed`, which has `columns` entries to a row, = row index[i] of `from` */
  SellHipStatus (*gather_rows)(SellHipIndex count, const SellHipIndex *index, int columns, SellHipBlock from,
                               SellHipScalar *packed);
  /* Adds sums of rows of `packed` to `to`. */
  SellHipStatus (*add_rows)(const SellHipRowSums *sums, int columns, const SellHipScalar *packed, SellHipBlock to);
} SellHipCsrKernels;

static inline SELLHIP_ANYWHERE SellHipScalar *SellHipBlockEntry(SellHipBlock block, int64_t i, int64_t j)
{
  return block.array + i * block.row_stride + j * block.column_stride;
}

static inline SELLHIP_ANYWHERE bool SellHipIsGhost(const SellHipRankColumns *columns, SellHipIndex global)
{
  return global < columns->first_own || global - columns->first_own >= columns->owned;
}

static inline SELLHIP_ANYWHERE SellHipIndex SellHipLocalColumn(const SellHipRankColumns *columns, SellHipIndex global)
{
  if (!SellHipIsGhost(columns, global)) return global - columns->first_own + columns->ghosts_below;
  return SellHipCountBelow(columns->ghost, columns->ghost_count, global) +
         (global < columns->first_own ? 0 : columns->owned);
}

static inline SELLHIP_ANYWHERE void SellHipAddRowSum(const SellHipRowSums *sums, int64_t i, int j, int columns,
                                                     const SellHipScalar *packed, SellHipBlock to)
{
  SellHipScalar sum = 0;

  for (SellHipIndex k = sums->start[i]; k < sums->start[i + 1]; k++)
    sum += packed[(int64_t)sums->source[k] * columns + j];
  *SellHipBlockEntry(to, sums->target[i], j) += sum;
}

#if defined(__cplusplus)
namespace sellhip {
extern SellHipCsrKernels csr_kernels;
}
#else
extern const SellHipCsrKernels SellHipCpuCsrKernels;

/* The two halves of `survey` for arrays on the host, whichever device is open. */
uint64_t SellHipHashPatternOnHost(const SellHipCsrView *matrix);
bool     SellHipIsSortedOnHost(const SellHipCsrView *matrix);
#endif
