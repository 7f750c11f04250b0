// Prefix sums in two launches: each block adds up its share, and then scans it from the total of the shares before.
// No block waits for another. rocPRIM's scan does, and before ROCm 6.2 gets 64-bit sums wrong on RDNA GPUs.
#include "device/hip/lanes.h"
#include "device/hip/primitives.h"

#include <type_traits>

namespace sellhip {
namespace {

constexpr int threads = 256, depth = 4, tile = threads * depth;
constexpr int blocks_per_multiprocessor = 8;

template <class T>
struct Prefix {
  T before, total; // of the threads before this one, and of the block
};

template <class T>
__device__ Prefix<T> scan_block(T term)
{
  __shared__ T wave_totals[threads / min_wave_size];
  const int    lane    = lane_in(wave_size());
  T            through = term;
  for (int distance = 1; distance < wave_size(); distance *= 2) {
    const T below = shuffle_up(through, distance, wave_size());
    if (lane >= distance) through += below;
  }
  if (lane == wave_size() - 1) wave_totals[wave_in_block()] = through;
  __syncthreads();
  Prefix<T> prefix = {through - term, 0};
  for (int wave = 0; wave < threads / wave_size(); wave++) {
    if (wave < wave_in_block()) prefix.before += wave_totals[wave];
    prefix.total += wave_totals[wave];
  }
  __syncthreads();
  return prefix;
}

template <class T>
__device__ T sum_in_block(const T *terms, int64_t count)
{
  T sum = 0;
#pragma unroll 4
  for (int64_t i = threadIdx.x; i < count; i += threads) sum += terms[i];
  return scan_block(sum).total;
}

template <class T>
__global__ void __launch_bounds__(threads) sum_shares(const T *terms, int64_t share, T *totals)
{
  const T total = sum_in_block(terms + blockIdx.x * share, share);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

template <class T>
__global__ void __launch_bounds__(threads)
    scan_shares(const T *terms, int64_t count, int64_t share, const T *totals, T *sums)
{
  const int64_t start = blockIdx.x * share, end = SellHipMin(start + share, count);
  T             carry = blockIdx.x ? sum_in_block(totals, blockIdx.x) : 0;
  for (int64_t tile_start = start; tile_start < end; tile_start += tile) {
    const int64_t first = tile_start + int64_t(threadIdx.x) * depth;
    T             before[depth], sum = 0;
#pragma unroll
    for (int k = 0; k < depth; k++) {
      before[k] = sum;
      if (first + k < end) sum += terms[first + k];
    }
    const Prefix<T> prefix = scan_block(sum);
#pragma unroll
    for (int k = 0; k < depth; k++)
      if (first + k < end) sums[first + k] = carry + prefix.before + before[k];
    carry += prefix.total;
  }
}

// In unsigned numbers, since the last term, which is in no sum, may be anything.
template <class Signed, class T = std::make_unsigned_t<Signed>>
void scan(const Signed *signed_terms, Signed *sums, int64_t count)
{
  if (count == 0) return;
  const auto     *terms  = reinterpret_cast<const T *>(signed_terms);
  const int64_t   most   = int64_t(properties().multiprocessors) * blocks_per_multiprocessor;
  const int64_t   share  = SellHipCeilDiv(count, most * tile) * tile;
  const int64_t   blocks = SellHipCeilDiv(count, share);
  const Buffer<T> totals(blocks - 1); // nothing follows the last share, which alone may be short
  launch(sum_shares<T>, {blocks - 1, threads}, terms, share, totals.get());
  launch(scan_shares<T>, {blocks, threads}, terms, count, share, totals.get(), reinterpret_cast<T *>(sums));
}

} // namespace

void exclusive_scan(const int32_t *terms, int32_t *sums, size_t count)
{
  scan(terms, sums, int64_t(count));
}

void exclusive_scan(const int64_t *terms, int64_t *sums, size_t count)
{
  scan(terms, sums, int64_t(count));
}

} // namespace sellhip
