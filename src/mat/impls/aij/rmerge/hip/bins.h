// Sorts the rows of A into bins by the work that they ask for. Each bin has its own launch.
#pragma once

#include "mat/impls/aij/rmerge/hip/bitmap.h"

namespace sellhip::rmerge {

// The rows that take longest come first.
enum Bin : int {
  long_row, // split if there are few, and otherwise like the next
  heavy_bitmap,
  wide_bitmap,
  medium_bitmap,
  narrow_bitmap,
  first_merge, // and one more for each of merge_shape()
  last_merge = first_merge + 7,
  scaled_copy,
  empty_row,
  bins
};

constexpr int narrow_cells = 128, medium_cells = 512, wide_cells = 2048;

// A merge takes up to `width * ways` rows of B. One lane alone is fastest while its registers last, and beyond that
// more lanes beat more ways.
struct MergeShape {
  int width, ways;
};

constexpr SELLHIP_ANYWHERE MergeShape merge_shape(int bin)
{
  const int i = bin - first_merge;
  return {i == 0 ? 1 : 1 << (i - 1), i == 1 ? 8 : i == 2 ? 6 : 4};
}

constexpr int   max_merged_multiplications = 2048, heavy_multiplications = 16384;
constexpr Index long_row_terms = 16384;
constexpr int   max_split_rows = 32;

struct Tally {
  struct {
    Index row;
    Range terms;
  } long_rows[max_split_rows];
  unsigned long long rows_in[bins], listed_in[bins];
  unsigned long long multiplications, entries, accumulated_entries;
};

struct Work {
  int64_t multiplications;
  Span    span;
};

// `width` lanes measure a row together. The whole wave calls this.
__device__ inline Work measure(const SellHipCsrView &a, const SellHipCsrView &b, Range terms, int width, bool with_span)
{
  Work work = {0, {no_column, 0}};
#pragma unroll 4
  for (int64_t k = int64_t(terms.begin) + lane_in(width); k < terms.end; k += width) {
    const Range from = row_of(b.row_start, load_cached(a.column + k));
    work.multiplications += from.size();
    if (!with_span || from.size() == 0) continue;
    work.span.first = min(work.span.first, load_cached(b.column + from.begin));
    work.span.last  = max(work.span.last, load_cached(b.column + from.end - 1));
  }
  return {total_of_lanes(work.multiplications, width),
          {least_of_lanes(work.span.first, width), greatest_of_lanes(work.span.last, width)}};
}

// So little work is merged wherever its columns lie.
__device__ inline bool is_light(Index terms, int64_t multiplications)
{
  return terms <= 16 && multiplications <= 128;
}

__device__ inline int choose_bin(Index terms, Work work)
{
  if (work.multiplications == 0) return empty_row;
  if (terms == 1 && work.multiplications > 16) return scaled_copy;

  if (terms >= long_row_terms) return long_row;

  const Index cells = (work.span.last - work.span.first) / Cell::columns + 1;
  if (terms <= 4 * wave_size() && work.multiplications <= max_merged_multiplications) {
    int bin = first_merge;
    while (terms > merge_shape(bin).width * merge_shape(bin).ways) bin++;
    // In steps of one lane, as measured. A merge's steps wait for each other, so a long one holds up its whole launch.
    const int steps = int(work.multiplications), merging = steps * (merge_shape(bin).width + steps / 16);
    if (is_light(terms, steps) || merging <= 170 + steps / 2 + cells) return bin;
  }
  if (work.multiplications > heavy_multiplications) return heavy_bitmap;
  return cells <= narrow_cells ? narrow_bitmap : cells <= medium_cells ? medium_bitmap : wide_bitmap;
}

// A thread for each eight entries of an average row of B, and 32 at most.
__device__ inline int team_bits_for(int64_t entries)
{
  int bits = 0;
  while (bits < 5 && 8 << bits < entries) bits++;
  return bits;
}

constexpr int bin_threads = 256;

// `width` lanes take a row, and the whole wave one that is far longer than the average. Also writes the lengths of the
// rows of C that are copies.
__global__ __launch_bounds__(bin_threads) void classify_rows(SellHipCsrView a, SellHipCsrView b, int width,
                                                             uint8_t *bin_of, BitmapHint *hints, Index *row_length,
                                                             Tally *tally)
{
  __shared__ unsigned rows_in[bins];
  if (threadIdx.x < bins) rows_in[threadIdx.x] = 0;
  __syncthreads();

  const int rows_per_block = bin_threads / width, team = int(threadIdx.x) / width;
  int64_t   multiplications = 0;
  for (int64_t first = int64_t(blockIdx.x) * rows_per_block; first < a.rows;
       first += int64_t(gridDim.x) * rows_per_block) {
    const int64_t row     = first + team;
    const Range   terms   = row < a.rows ? row_of(a.row_start, Index(row)) : Range{0, 0};
    const bool    is_long = terms.size() > 32 * width, leads = row < a.rows && lane_in(width) == 0;
    const Range   shared = is_long ? Range{0, 0} : terms;

    Work       work  = measure(a, b, shared, width, terms.size() > 16);
    const bool again = terms.size() <= 16 && !is_light(terms.size(), work.multiplications);
    if (ballot(again, wave_size())) work = measure(a, b, shared, width, true);
    for (uint64_t waiting = ballot(is_long && leads, wave_size()); waiting; waiting &= waiting - 1) {
      const int  lane  = __ffsll(static_cast<unsigned long long>(waiting)) - 1;
      const Work whole = measure(a, b, shuffle(terms, lane, wave_size()), wave_size(), true);
      if (lane == lane_in(wave_size())) work = whole;
    }
    if (!leads) continue;

    const int bin = choose_bin(terms.size(), work);
    bin_of[row]   = uint8_t(bin);
    if (bin == long_row) {
      const auto earlier = atomicAdd(&tally->rows_in[long_row], 1ull);
      if (earlier < max_split_rows) tally->long_rows[earlier] = {Index(row), terms};
    } else atomicAdd(&rows_in[bin], 1u);
    multiplications += work.multiplications;
    if (bin >= scaled_copy) row_length[row] = Index(work.multiplications);
    if (bin < first_merge) hints[row] = {work.span, team_bits_for(work.multiplications / terms.size())};
  }

  multiplications = total_of_lanes(multiplications, wave_size());
  if (lane_in(wave_size()) == 0) atomicAdd(&tally->multiplications, static_cast<unsigned long long>(multiplications));
  __syncthreads();
  if (threadIdx.x < bins && rows_in[threadIdx.x])
    atomicAdd(&tally->rows_in[threadIdx.x], static_cast<unsigned long long>(rows_in[threadIdx.x]));
}

// The order within a bin varies from run to run, which no result depends on. Neighbours stay close, for the caches.
__global__ __launch_bounds__(1024) void list_rows(Index rows, const uint8_t *bin_of, Tally *tally, Index *list)
{
  __shared__ unsigned rows_in[bins];
  __shared__ Index    start_of[bins];
  if (threadIdx.x < bins) rows_in[threadIdx.x] = 0;
  __syncthreads();

  const int64_t  row  = thread_in_grid();
  const int      bin  = row < rows ? bin_of[row] : -1;
  const unsigned rank = bin >= 0 ? atomicAdd(&rows_in[bin], 1u) : 0;
  __syncthreads();
  if (threadIdx.x < bins && rows_in[threadIdx.x]) {
    auto start = atomicAdd(&tally->listed_in[threadIdx.x], static_cast<unsigned long long>(rows_in[threadIdx.x]));
    for (unsigned earlier = 0; earlier < threadIdx.x; earlier++) start += tally->rows_in[earlier];
    start_of[threadIdx.x] = Index(start);
  }
  __syncthreads();
  if (bin >= 0) list[start_of[bin] + rank] = Index(row);
}

// In 64 bits, since the total may not fit an index.
__global__ void total_lengths(Index rows, const uint8_t *bin_of, const Index *row_length, Tally *tally)
{
  unsigned long long all = 0, accumulated = 0;
#pragma unroll 4
  for (int64_t row = thread_in_grid(); row < rows; row += int64_t(gridDim.x) * blockDim.x) {
    all += row_length[row];
    if (bin_of[row] < first_merge) accumulated += row_length[row];
  }
  all         = total_of_lanes(all, wave_size());
  accumulated = total_of_lanes(accumulated, wave_size());
  if (lane_in(wave_size()) != 0) return;
  if (all) atomicAdd(&tally->entries, all);
  if (accumulated) atomicAdd(&tally->accumulated_entries, accumulated);
}

} // namespace sellhip::rmerge
