#include "csr/kernels.h"

#include "device/bulk.h"
#include "csr/hash.h"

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

static SellHipStatus ScatterAdd(SellHipIndex count, const SellHipIndex *index, const SellHipScalar *from,
                                SellHipScalar *to)
{
  for (SellHipIndex i = 0; i < count; i++) to[index[i]] += from[i];
  return SELLHIP_OK;
}

static uint64_t HashTerms(const void *matrix, int64_t first, int64_t end)
{
  return SellHipHashPattern(matrix, first, end, 1);
}

uint64_t SellHipHashPatternOnHost(const SellHipCsrView *matrix)
{
  return SellHipBulkSum(HashTerms, matrix, SellHipHashTermCount(matrix));
}

static SellHipStatus HashPattern(const SellHipCsrView *matrix, uint64_t *hash)
{
  *hash = SellHipHashPatternOnHost(matrix);
  return SELLHIP_OK;
}

const SellHipCsrKernels SellHipCpuCsrKernels = {
    .transpose = Transpose, .gather = Gather, .scatter_add = ScatterAdd, .hash_pattern = HashPattern};
