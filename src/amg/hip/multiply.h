// The product of amg/product.h. A sub-wave takes a row, and the whole wave one that is far longer than the average.
#pragma once

#include "amg/product.h"

namespace sellhip::amg {

constexpr int batch = 4;

// Starts a batch of loads from the matrix, then as many from x, before it waits for any.
template <bool is_single, bool has_ghosts>
__device__ __forceinline__ Scalar sum_share(const AmgProduct &p, Index start, Index length, int lane, int width)
{
  Scalar sum = 0;
#pragma unroll 1
  for (Index left = length - lane; left > 0; left -= batch * width) {
    const Index first = start + (length - left);
    Index       column[batch];
    Scalar      a[batch], x[batch];
#pragma unroll
    for (int i = 0; i < batch; i++) {
      const Index k = first + (i * width < left ? i * width : 0);
      column[i]     = load_cached(p.A.column + k);
      a[i]          = is_single ? AmgWiden(p.single[k]) : load_cached(p.A.value + k);
    }
#pragma unroll
    for (int i = 0; i < batch; i++)
      x[i] = load_cached(has_ghosts ? AmgSplitEntry(&p.x, column[i]) : p.x.own + column[i]);
#pragma unroll
    for (int i = 0; i < batch; i++) sum += i * width < left ? a[i] * x[i] : Scalar(0);
  }
  return sum;
}

// All of the wave calls this, which spares NVIDIA's GPUs the check for sub-waves that have drifted apart.
__device__ inline Scalar sum_sub_waves(Scalar sum, int width)
{
  for (int distance = width / 2; distance > 0; distance /= 2) sum += shuffle_xor(sum, distance, wave_size());
  return sum;
}

template <bool is_single, bool has_ghosts>
__global__ void __launch_bounds__(256) multiply_rows(AmgProduct p, int width_log2)
{
  const int     width = 1 << width_log2, lane = lane_in(width);
  const int64_t row    = thread_in_grid() >> width_log2;
  const bool    exists = row < p.A.rows, leads = exists && lane == 0;
  const Index   start   = exists ? load_cached(p.A.row_start + row) : 0;
  const Index   length  = exists ? load_cached(p.A.row_start + row + 1) - start : 0;
  const bool    is_long = length > 64 * width;
  AmgRowUpdate  update  = {0, 0};
  if (leads) update = AmgLoadUpdate(&p.update, row, false);

  Scalar sum = sum_sub_waves(sum_share<is_single, has_ghosts>(p, start, is_long ? 0 : length, lane, width), width);
  for (uint64_t waiting = ballot(is_long && leads, wave_size()); waiting; waiting &= waiting - 1) {
    const int    owner = __ffsll(static_cast<unsigned long long>(waiting)) - 1, helper = lane_in(wave_size());
    const Index  its_start = shuffle(start, owner, wave_size()), its_length = shuffle(length, owner, wave_size());
    const Scalar whole =
        sum_sub_waves(sum_share<is_single, has_ghosts>(p, its_start, its_length, helper, wave_size()), wave_size());
    if (helper == owner) sum = whole;
  }
  if (leads) *(has_ghosts ? AmgSplitEntry(&p.y, Index(row)) : p.y.own + row) = update.offset + update.factor * sum;
}

} // namespace sellhip::amg
