#include "csr/kernels.h"

#include "csr/join_row.h"
#include "device/hip/lanes.h"
#include "device/hip/primitives.h"
#include "device/search.h"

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

__global__ void gather_block(Index count, const Index *index, int columns, SellHipBlock from, Scalar *packed)
{
  const int64_t i = thread_in_grid();
  if (i < int64_t(count) * columns) packed[i] = *SellHipBlockEntry(from, index[i / columns], i % columns);
}

__global__ void add_row_sums(SellHipRowSums sums, int columns, const Scalar *packed, SellHipBlock to)
{
  const int64_t i = thread_in_grid();
  if (i < int64_t(sums.count) * columns) SellHipAddRowSum(&sums, i / columns, int(i % columns), columns, packed, to);
}

__global__ void join_rows(SellHipJoinArrays arrays, SellHipJoinStep step, Index rows)
{
  if (thread_in_grid() < rows) SellHipJoinRow(&arrays, step, thread_in_grid());
}

__global__ void renumber_indices(int64_t count, const Index *from, const Index *table, Index offset, Index *to)
{
  const int64_t i = thread_in_grid();
  if (i < count) to[i] = (table ? table[from[i]] : from[i]) + offset;
}

__global__ void append_ghosts(SellHipCsrView matrix, SellHipRankColumns columns, Index *list, unsigned long long *count)
{
  const int64_t k = thread_in_grid();
  if (k >= matrix.entries || !SellHipIsGhost(&columns, matrix.column[k])) return;
  const auto place = atomicAdd(count, 1ull);
  if (list) list[place] = matrix.column[k];
}

__global__ void find_local_columns(SellHipCsrView matrix, SellHipRankColumns columns, Index *column)
{
  const int64_t k = thread_in_grid();
  if (k < matrix.entries) column[k] = SellHipLocalColumn(&columns, matrix.column[k]);
}

__global__ void add_survey_terms(SellHipCsrView matrix, unsigned long long *sums)
{
  const int64_t end = SellHipSurveyTermCount(&matrix), stride = int64_t(gridDim.x) * blockDim.x;
  if (thread_in_grid() - lane_in(wave_size()) >= end) return;
  const uint64_t hash     = sum_lanes(SellHipSumHash(&matrix, thread_in_grid(), end, stride), wave_size());
  const uint64_t disorder = sum_lanes(SellHipSumDisorder(&matrix, thread_in_grid(), end, stride), wave_size());
  const uint64_t nonempty = sum_lanes(SellHipCountNonemptyRows(&matrix, thread_in_grid(), stride), wave_size());
  if (lane_in(wave_size()) != 0) return;
  atomicAdd(sums, hash);
  if (disorder) atomicAdd(sums + 1, disorder);
  if (nonempty) atomicAdd(sums + 2, nonempty);
}

void survey(const SellHipCsrView *matrix, SellHipCsrSurvey *result)
{
  const Buffer<unsigned long long> sums(3);
  unsigned long long               found[3];
  Grid                             grid = grid_for(SellHipSurveyTermCount(matrix));

  grid.blocks = SellHipMin(grid.blocks, 4 * properties().multiprocessors);
  zero(sums.get(), 3);
  launch(add_survey_terms, grid, *matrix, sums.get());
  download(found, sums.get(), 3);
  *result = {found[0], found[1], found[2]};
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

void gather_rows(Index count, const Index *index, int columns, SellHipBlock from, Scalar *packed)
{
  launch(gather_block, grid_for(int64_t(count) * columns), count, index, columns, from, packed);
}

void add_rows(const SellHipRowSums *sums, int columns, const Scalar *packed, SellHipBlock to)
{
  launch(add_row_sums, grid_for(int64_t(sums->count) * columns), *sums, columns, packed, to);
}

void join(const SellHipJoinArrays *arrays, SellHipJoinStep step, Index rows)
{
  launch(join_rows, grid_for(rows), *arrays, step, rows);
}

void renumber(int64_t count, const Index *from, const Index *table, Index offset, Index *to)
{
  launch(renumber_indices, grid_for(count), count, from, table, offset, to);
}

void list_ghosts(const SellHipCsrView *matrix, const SellHipRankColumns *columns, Index *list, Index *count)
{
  const Buffer<unsigned long long> found(1);
  zero(found.get(), 1);
  launch(append_ghosts, grid_for(matrix->entries), *matrix, *columns, list, found.get());
  *count = Index(download(found.get()));
}

void localize(const SellHipCsrView *matrix, const SellHipRankColumns *columns, Index *column)
{
  launch(find_local_columns, grid_for(matrix->entries), *matrix, *columns, column);
}

} // namespace

SellHipCsrKernels csr_kernels = {entry<survey>,   entry<transpose>,   entry<join>,
                                 entry<renumber>, entry<list_ghosts>, entry<localize>,
                                 entry<gather>,   entry<gather_rows>, entry<add_rows>};

} // namespace sellhip
