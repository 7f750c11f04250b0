// Renumbers the columns of a matrix in which a few have many of the entries, as in a power-law graph. Gathering x
// limits such a product, and the popular part of it can be kept in shared memory.
#include "mat/impls/sell/seq/hip/build.h"

#include "device/hip/lanes.h"
#include "device/hip/primitives.h"

namespace sellhip {
namespace {

// Columns are ranked by their entries, up to this many.
constexpr unsigned fullest = UINT16_MAX;

__global__ void count_entries(SellHipCsrView matrix, unsigned *entries)
{
  if (thread_in_grid() < matrix.entries) atomicAdd(entries + matrix.column[thread_in_grid()], 1u);
}

__global__ void survey(Index columns, const unsigned *entries, int64_t popular, Index *number, Index *key,
                       unsigned long long *popular_entries)
{
  const int64_t column = thread_in_grid();
  if (column >= columns) return;
  number[column] = Index(column);
  key[column]    = Index(fullest - min(entries[column], fullest));
  if (entries[column] >= popular) atomicAdd(popular_entries, entries[column]);
}

__global__ void number_by_rank(Index columns, const Index *ranking, int popular_count, Index *new_number)
{
  const int64_t rank = thread_in_grid();
  if (rank < columns) new_number[ranking[rank]] = rank < popular_count ? Index(rank) : ranking[rank] + popular_count;
}

__global__ void renumber(SellHipCsrView matrix, const Index *new_number, Index *column)
{
  if (thread_in_grid() < matrix.entries) column[thread_in_grid()] = new_number[matrix.column[thread_in_grid()]];
}

} // namespace

void put_popular_columns_first(const SellHipCsrView *matrix, int64_t popular, int64_t enough_entries,
                               SellHipRenumbering *result)
{
  const Index                      columns = matrix->columns;
  const Buffer<unsigned>           entries(columns);
  const Buffer<Index>              number(columns), key(columns);
  const Buffer<unsigned long long> popular_entries(1);
  zero(entries.get(), columns);
  zero(popular_entries.get(), 1);
  launch(count_entries, grid_for(matrix->entries), *matrix, entries.get());
  launch(survey, grid_for(columns), columns, entries.get(), popular, number.get(), key.get(), popular_entries.get());
  if (int64_t(download(popular_entries.get())) < enough_entries) return;

  const int           count = int(SellHipMin(SellHipCeilDiv(columns, 2), SELLHIP_MAX_POPULAR));
  const Buffer<Index> sorted_key(columns), ranking(columns);
  Buffer<Index>       chosen(count), column(matrix->entries);
  sort_pairs(key.get(), number.get(), sorted_key.get(), ranking.get(), columns, fullest + 1);
  copy(chosen.get(), ranking.get(), count);
  launch(number_by_rank, grid_for(columns), columns, ranking.get(), count, number.get());
  launch(renumber, grid_for(matrix->entries), *matrix, number.get(), column.get());
  *result = {count, chosen.release(), column.release()};
}

} // namespace sellhip
