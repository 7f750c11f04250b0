#include "csr/kernels.h"

#include "csr/join_row.h"
#include "device/bulk.h"

#include <string.h>

static SellHipStatus Transpose(const SellHipCsrView *matrix, SellHipIndex *row_start, SellHipIndex *column,
                               SellHipIndex *source)
{
  memset(row_start, 0, ((size_t)matrix->columns + 1) * sizeof(*row_start));
  for (SellHipIndex k = 0; k < matrix->entries; k++) row_start[matrix->column[k]]++;
  for (SellHipIndex j = 0; j < matrix->columns; j++) row_start[j + 1] += row_start[j];
  /* Each row_start is now its row's end. Filling backwards brings it down to the start. */
  for (SellHipIndex row = matrix->rows - 1; row >= 0; row--) {
    for (SellHipIndex k = matrix->row_start[row + 1] - 1; k >= matrix->row_start[row]; k--) {
      const SellHipIndex place = --row_start[matrix->column[k]];

      column[place] = row;
      source[place] = k;
    }
  }
  return SELLHIP_OK;
}

static SellHipStatus Gather(SellHipIndex count, const SellHipIndex *index, const SellHipScalar *from, SellHipScalar *to)
{
  for (SellHipIndex i = 0; i < count; i++) to[i] = from[index[i]];
  return SELLHIP_OK;
}

static SellHipStatus GatherRows(SellHipIndex count, const SellHipIndex *index, int columns, SellHipBlock from,
                                SellHipScalar *packed)
{
  for (SellHipIndex i = 0; i < count; i++)
    for (int j = 0; j < columns; j++) *packed++ = *SellHipBlockEntry(from, index[i], j);
  return SELLHIP_OK;
}

static SellHipStatus AddRows(const SellHipRowSums *sums, int columns, const SellHipScalar *packed, SellHipBlock to)
{
  for (SellHipIndex i = 0; i < sums->count; i++)
    for (int j = 0; j < columns; j++) SellHipAddRowSum(sums, i, j, columns, packed, to);
  return SELLHIP_OK;
}

static SellHipStatus Join(const SellHipJoinArrays *arrays, SellHipJoinStep step, SellHipIndex rows)
{
  for (SellHipIndex row = 0; row < rows; row++) SellHipJoinRow(arrays, step, row);
  return SELLHIP_OK;
}

static SellHipStatus Renumber(int64_t count, const SellHipIndex *from, const SellHipIndex *table, SellHipIndex offset,
                              SellHipIndex *to)
{
  for (int64_t i = 0; i < count; i++) to[i] = (table ? table[from[i]] : from[i]) + offset;
  return SELLHIP_OK;
}

static SellHipStatus ListGhosts(const SellHipCsrView *matrix, const SellHipRankColumns *columns, SellHipIndex *list,
                                SellHipIndex *count)
{
  *count = 0;
  for (SellHipIndex k = 0; k < matrix->entries; k++) {
    if (!SellHipIsGhost(columns, matrix->column[k])) continue;
    if (list) list[*count] = matrix->column[k];
    ++*count;
  }
  return SELLHIP_OK;
}

static SellHipStatus Localize(const SellHipCsrView *matrix, const SellHipRankColumns *columns, SellHipIndex *column)
{
  for (SellHipIndex k = 0; k < matrix->entries; k++) column[k] = SellHipLocalColumn(columns, matrix->column[k]);
  return SELLHIP_OK;
}

static uint64_t SumHash(const void *matrix, int64_t first, int64_t end)
{
  return SellHipSumHash(matrix, first, end, 1);
}

static uint64_t SumDisorder(const void *matrix, int64_t first, int64_t end)
{
  return SellHipSumDisorder(matrix, first, end, 1);
}

uint64_t SellHipHashPatternOnHost(const SellHipCsrView *matrix)
{
  return SellHipBulkSum(SumHash, matrix, SellHipSurveyTermCount(matrix));
}

bool SellHipIsSortedOnHost(const SellHipCsrView *matrix)
{
  return SellHipBulkSum(SumDisorder, matrix, SellHipSurveyTermCount(matrix)) == 0;
}

static SellHipStatus Survey(const SellHipCsrView *matrix, SellHipCsrSurvey *survey)
{
  *survey = (SellHipCsrSurvey){SellHipHashPatternOnHost(matrix), !SellHipIsSortedOnHost(matrix),
                               SellHipCountNonemptyRows(matrix, 0, 1)};
  return SELLHIP_OK;
}

const SellHipCsrKernels SellHipCpuCsrKernels = {
    .survey      = Survey,
    .transpose   = Transpose,
    .join        = Join,
    .renumber    = Renumber,
    .list_ghosts = ListGhosts,
    .localize    = Localize,
    .gather      = Gather,
    .gather_rows = GatherRows,
    .add_rows    = AddRows,
};
