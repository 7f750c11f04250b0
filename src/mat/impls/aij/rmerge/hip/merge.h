// Row merging. A sub-wave forms one row of C: each lane walks `ways` of the rows of B that the row of A names, and at
// each step the sub-wave takes the least column, sums the entries that have it, and moves past them.
#pragma once

#include "mat/impls/aij/rmerge/hip/rows.h"

namespace sellhip::rmerge {

constexpr int merge_threads = 128;

// One lane's rows of B.
template <int width, int ways, bool with_values>
class Front {
public:
  __device__ Front(const SellHipCsrView &a, const SellHipCsrView &b, Range row) : b(b)
  {
#pragma unroll
    for (int way = 0; way < ways; way++) {
      const int  offset = way * width + lane_in(width);
      const bool used   = offset < row.size();
      rest[way]         = used ? row_of(b.row_start, load_cached(a.column + row.begin + offset)) : Range{0, 0};
      if constexpr (with_values) scale[way] = used ? load_cached(a.value + row.begin + offset) : Scalar(0);
    }
#pragma unroll
    for (int way = 0; way < ways; way++) column[way] = head(way);
  }

  // no_column when the row is complete.
  __device__ Index least_column() const
  {
    Index least = column[0];
#pragma unroll
    for (int way = 1; way < ways; way++) least = min(least, column[way]);
    return least_of_lanes(least, width);
  }

  // Moves past the entries in column `least`, and returns their sum. All loads start before the first is needed.
  __device__ Scalar take(Index least)
  {
    const Index wanted = least == no_column ? -1 : least;
    bool        taken[ways];
    Scalar      value[ways], sum = 0;
#pragma unroll
    for (int way = 0; way < ways; way++) {
      taken[way] = column[way] == wanted;
      if constexpr (with_values) value[way] = taken[way] ? load_cached(b.value + rest[way].begin) : Scalar(0);
      rest[way].begin += taken[way];
      if (taken[way]) column[way] = no_column;
      if (taken[way] && rest[way].begin < rest[way].end) column[way] = load_cached(b.column + rest[way].begin);
    }
    if constexpr (with_values) {
#pragma unroll
      for (int way = 0; way < ways; way++)
        if (taken[way]) sum += scale[way] * value[way];
      sum = total_of_lanes(sum, width);
    }
    return sum;
  }

private:
  __device__ Index head(int way) const
  {
    return rest[way].begin < rest[way].end ? load_cached(b.column + rest[way].begin) : no_column;
  }

  const SellHipCsrView &b;
  Range                 rest[ways];
  Index                 column[ways];
  Scalar                scale[ways];
};

template <int width, int ways>
__global__ __launch_bounds__(merge_threads) void count_by_merging(SellHipCsrView a, SellHipCsrView b, RowList rows,
                                                                  Index *row_length)
{
  const int64_t             item = thread_in_grid() / width;
  const Index               row  = item < rows.count ? rows[item] : -1;
  Front<width, ways, false> front(a, b, row >= 0 ? row_of(a.row_start, row) : Range{0, 0});

  Index length = 0;
  for (;;) {
    const Index least = front.least_column();
    if (width == 1 ? least == no_column : !ballot(least != no_column, wave_size())) break;
    length += least != no_column;
    front.take(least);
  }
  if (row >= 0 && lane_in(width) == 0) row_length[row] = length;
}

// A sub-wave yields one entry a step. They gather in shared memory, and the whole wave writes them in bursts.
template <int width, int ways, bool with_values>
__global__ __launch_bounds__(merge_threads) void fill_by_merging(SellHipCsrView a, SellHipCsrView b, RowList rows,
                                                                 SellHipProductOutput c)
{
  constexpr int     burst = width < 4 ? 8 * width : 32, pitch = burst + 1, staged = merge_threads / width * pitch;
  __shared__ Index  staged_column[staged];
  __shared__ Scalar staged_value[with_values ? staged : 1];

  const int64_t item = thread_in_grid() / width;
  const Index   row  = item < rows.count ? rows[item] : -1;
  const Range   out  = row >= 0 ? row_of(c.row_start, row) : Range{0, 0};
  const int     lane = lane_in(wave_size()), team = int(threadIdx.x) / width, first_team = team - lane / width;

  Front<width, ways, with_values> front(a, b, row >= 0 ? row_of(a.row_start, row) : Range{0, 0});

  const int steps = greatest_of_lanes(int(out.size()), wave_size());
  for (int done = 0; done < steps; done += burst) {
#pragma unroll 1
    for (int step = 0; step < min(burst, steps - done); step++) {
      const Index  least = front.least_column();
      const Scalar sum   = front.take(least);
      if (lane_in(width) != 0) continue;
      staged_column[team * pitch + step] = least;
      if constexpr (with_values) staged_value[team * pitch + step] = sum;
    }
    sync_lanes(wave_size());
#pragma unroll
    for (int first = 0; first < wave_size() / width * burst; first += wave_size()) {
      const int   owner = (first + lane) / burst, step = (first + lane) % burst;
      const int   from = (first_team + owner) * pitch + step;
      const Range to   = shuffle(out, owner * width, wave_size());
      if (owner * width >= wave_size() || done + step >= to.size()) continue;
      if (!c.has_columns) c.column[to.begin + done + step] = staged_column[from];
      if constexpr (with_values) c.value[to.begin + done + step] = staged_value[from];
    }
    sync_lanes(wave_size());
  }
}

// A row of A with one entry needs no merge. A wave copies the row of B.
__global__ void fill_by_copying(SellHipCsrView a, SellHipCsrView b, RowList rows, SellHipProductOutput c)
{
  const int64_t item = thread_in_grid() / wave_size();
  if (item >= rows.count) return;
  const Index entry = a.row_start[rows[item]], to = c.row_start[rows[item]];
  const Range from = row_of(b.row_start, a.column[entry]);
  for (int64_t i = lane_in(wave_size()); i < from.size(); i += wave_size()) {
    if (!c.has_columns) c.column[to + i] = b.column[from.begin + i];
    if (c.value) c.value[to + i] = a.value[entry] * b.value[from.begin + i];
  }
}

} // namespace sellhip::rmerge
