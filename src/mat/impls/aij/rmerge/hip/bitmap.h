// The pattern of a row that is too much work to merge. A block marks the row's columns in a bitmap in shared memory,
// and reads them back in order. A row wider than the bitmap takes several windows, which skip its empty stretches.
#pragma once

#include "device/search.h"
#include "mat/impls/aij/rmerge/hip/rows.h"

namespace sellhip::rmerge {

// As much of the bitmap as one load brings.
struct alignas(16) Cell {
  static constexpr int words = 4, columns = 32 * words;

  unsigned word[words];

  __device__ int marks() const { return __popc(word[0]) + __popc(word[1]) + __popc(word[2]) + __popc(word[3]); }

  // The position of the mark that has `rank` others before it.
  __device__ int find_mark(int rank) const
  {
    unsigned bits     = word[0];
    int      position = 0;
#pragma unroll
    for (int i = 1; i < words; i++) {
      const int passed = __popc(bits);
      if (rank < passed) continue;
      rank -= passed;
      bits     = word[i];
      position = 32 * i;
    }
#pragma unroll
    for (int half = 16; half > 0; half /= 2) {
      const int below = __popc(bits & ((1u << half) - 1));
      if (rank < below) continue;
      rank -= below;
      bits >>= half;
      position += half;
    }
    return position;
  }
};

constexpr size_t bitmap_bytes(int cells, bool with_columns)
{
  return cells * (sizeof(Cell) + (with_columns ? sizeof(int) : 0));
}

struct Window {
  Cell *cell;
  int   cells;
  Index first_column;
  bool  is_first;
};

// Marks the row's columns in the window, and returns the least beyond it that this thread met. `team` threads share
// each row of B.
__device__ inline Index mark_columns(const SellHipCsrView &a, const SellHipCsrView &b, Range row, int team_bits,
                                     Window window)
{
  constexpr int batch = 4;
  const int     team  = 1 << team_bits;
  Index         next  = no_column;
  for (int64_t k = int64_t(row.begin) + (threadIdx.x >> team_bits); k < row.end; k += blockDim.x >> team_bits) {
    Range from = row_of(b.row_start, load_cached(a.column + k));
    if (!window.is_first) from.begin += SellHipCountBelow(b.column + from.begin, from.size(), window.first_column);
    const Index *source = b.column + from.begin + batch * lane_in(team);
    for (Index left = from.size() - batch * lane_in(team); left > 0; left -= batch * team, source += batch * team) {
      Index bit[batch + 1];
#pragma unroll
      for (int i = 0; i <= batch; i++)
        bit[i] = i < batch && i < left ? load_cached(source + i) - window.first_column : -1;
      // Neighbours that share a word are marked together, as atomics on one address take turns.
      unsigned marks = 0;
#pragma unroll
      for (int i = 0; i < batch; i++) {
        if (bit[i] < 0) break;
        if (bit[i] >= window.cells * Cell::columns) {
          next = min(next, window.first_column + bit[i]);
          left = 0;
          break;
        }
        marks |= 1u << (bit[i] & 31);
        if (bit[i + 1] >> 5 == bit[i] >> 5) continue;
        atomicOr(reinterpret_cast<unsigned *>(window.cell) + (bit[i] >> 5), marks);
        marks = 0;
      }
    }
  }
  return next;
}

// Returns the number of marks. Unless `marks_before` is null, it gets the number before each cell.
__device__ inline int count_marks(Window window, int *marks_before)
{
  __shared__ int marks_of_wave[1024 / min_wave_size];

  const int share = int((window.cells + blockDim.x - 1) / blockDim.x) | 1; // odd, to spread over the banks
  const int begin = int(threadIdx.x) * share, end = min(begin + share, window.cells);
  int       own = 0;
  for (int i = begin; i < end; i++) own += Cell(window.cell[i]).marks();
  const int running = running_total(own);
  if (lane_in(wave_size()) == wave_size() - 1) marks_of_wave[wave_in_block()] = running;
  __syncthreads();

  int before = running - own, total = 0;
  for (int wave = 0; wave < waves_per_block(); wave++) {
    if (wave == wave_in_block()) before += total;
    total += marks_of_wave[wave];
  }
  for (int i = begin; marks_before && i < end; i++) {
    marks_before[i] = before;
    before += Cell(window.cell[i]).marks();
  }
  return total;
}

// A thread for each mark, so that the writes coalesce however the marks cluster.
__device__ inline void write_columns(Window window, const int *marks_before, int marks, Index *column)
{
  for (int rank = int(threadIdx.x); rank < marks; rank += int(blockDim.x)) {
    int place[1];
    find_places(marks_before, window.cells, {rank}, place);
    const Cell cell = window.cell[place[0]];
    column[rank]    = window.first_column + place[0] * Cell::columns + cell.find_mark(rank - marks_before[place[0]]);
  }
}

// What counting learns for the bitmaps, by row of A.
struct BitmapHint {
  Span span;
  int  team_bits;
};

// Writes either each row's length or its columns.
template <bool with_columns>
__global__ __launch_bounds__(1024) void find_pattern(SellHipCsrView a, SellHipCsrView b, RowList rows,
                                                     const BitmapHint *hints, int capacity, const Index *row_start,
                                                     Index *result)
{
  __shared__ unsigned long long next_window;

  const Index      row   = rows[blockIdx.x];
  const Range      terms = row_of(a.row_start, row);
  const BitmapHint hint  = hints[row];
  Window           window{dynamic_shared<Cell>(), 0, hint.span.first, true};
  int *const       marks_before = with_columns ? reinterpret_cast<int *>(window.cell + capacity) : nullptr;

  // A few long rows of B still occupy the whole block.
  int team_bits = hint.team_bits;
  while (terms.size() <= Index(blockDim.x >> (team_bits + 1))) team_bits++;

  for (Index length = 0;; window.is_first = false) {
    const Index cells_left = (hint.span.last - window.first_column) / Cell::columns + 1;
    window.cells           = int(min(cells_left, Index(capacity)));
    for (int i = int(threadIdx.x); i < window.cells; i += int(blockDim.x)) window.cell[i] = Cell{};
    if (threadIdx.x == 0) next_window = no_column;
    __syncthreads();
    const Index next = mark_columns(a, b, terms, team_bits, window);
    if (cells_left > capacity) {
      const Index least = least_of_lanes(next, wave_size());
      if (lane_in(wave_size()) == 0) atomicMin(&next_window, static_cast<unsigned long long>(least));
    }
    __syncthreads();
    const int marks = count_marks(window, marks_before);
    if constexpr (with_columns) {
      __syncthreads();
      write_columns(window, marks_before, marks, result + row_start[row] + length);
    }
    length += marks;
    if (cells_left <= capacity) {
      if (!with_columns && threadIdx.x == 0) result[row] = length;
      return;
    }
    window.first_column = Index(next_window);
    __syncthreads();
  }
}

} // namespace sellhip::rmerge
