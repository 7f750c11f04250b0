#include "csr/kernels.h"

#include "device/hip/lanes.h"
#include "device/hip/primitives.h"
#include "device/search.h"
#include "csr/hash.h"

namespace sellhip {
namespace {

__global__ void count_up(Index count, Index *numbers)
{
  const int64_t i = thread_in_grid();
  if (i < count) numbers[i] = Index(i);
}

__global__ void find_column_starts(SellHipCsrView matrix, const Index *sorted_columns, Index *column_start)
{
  const int64_t column = thread_in_grid();
  if (column <= matrix.columns) column_start[column] = SellHipCountBelow(sorted_columns, matrix.entries, column);
}

__global__ void find_rows(SellHipCsrView matrix, const Index *entry, Index *row)
{
  const int64_t i = thread_in_grid();
  if (i < matrix.entries) row[i] = SellHipCountBelow(matrix.row_start + 1, matrix.rows, entry[i] + 1);
}

__global__ void gather_entries(Index count, const Index *index, const Scalar *from, Scalar *to)
{
  const int64_t i = thread_in_grid();
  if (i < count) to[i] = from[index[i]];
}

__global__ void add_entries(Index count, const Index *index, const Scalar *from, Scalar *to)
{
  const int64_t i = thread_in_grid();
  if (i < count) to[index[i]] += from[i];
}

__global__ void add_hash_terms(SellHipCsrView matrix, unsigned long long *hash)
{
  atomicAdd(hash, SellHipHashPattern(&matrix, thread_in_grid(), SellHipHashTermCount(&matrix),
                                     int64_t(gridDim.x) * blockDim.x));
}

void hash_pattern(const SellHipCsrView *matrix, uint64_t *hash)
{
  const Buffer<unsigned long long> sum(1);
  zero(sum.get(), 1);
  launch(add_hash_terms, {4 * properties().multiprocessors, 256}, *matrix, sum.get());
  *hash = download(sum.get());
}

// A stable sort by column keeps the rows of each column in order.
void transpose(const SellHipCsrView *matrix, Index *row_start, Index *column, Index *source)
{
  const Buffer<Index> entry(matrix->entries);
  Index *const        sorted_columns = column; // until the last step overwrites them
  launch(count_up, grid_for(matrix->entries), matrix->entries, entry.get());
  sort_pairs(matrix->column, entry.get(), sorted_columns, source, matrix->entries, matrix->columns);
  launch(find_column_starts, grid_for(int64_t(matrix->columns) + 1), *matrix, sorted_columns, row_start);
  launch(find_rows, grid_for(matrix->entries), *matrix, source, column);
}

void gather(Index count, const Index *index, const Scalar *from, Scalar *to)
{
  launch(gather_entries, grid_for(count), count, index, from, to);
}

void scatter_add(Index count, const Index *index, const Scalar *from, Scalar *to)
{
  launch(add_entries, grid_for(count), count, index, from, to);
}

} // namespace

SellHipCsrKernels csr_kernels = {entry<transpose>, entry<gather>, entry<scatter_add>, entry<hash_pattern>};

} // namespace sellhip
