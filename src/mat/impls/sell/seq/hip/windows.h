// Gives the rows of each window their slots. A block takes a window, since one thread would walk it for milliseconds.
#pragma once

#include "device/hip/lanes.h"
#include "mat/impls/sell/seq/layout/windows.h"

namespace sellhip {

constexpr int threads_per_window = 128;

// `window` is in shared memory.
__device__ inline void plan_window(const SellHipBuilder &builder, SellHipWindow &window)
{
  __shared__ unsigned unsorted_steps;
  const int           thread = int(threadIdx.x), height = builder.sell.height;
  int64_t             piece_cost = 0;
  if (thread == 0) {
    SellHipFindWindow(&builder, blockIdx.x, &window);
    unsorted_steps = 0;
  }
  for (int length = thread; length <= builder.max_width; length += threads_per_window)
    window.rows_of_length[length] = 0;
  __syncthreads();
  for (int row = thread; row < window.rows; row += threads_per_window) {
    const Index length = SellHipLengthInWindow(&builder, &window, row);
    if (length <= builder.max_width) atomicAdd(window.rows_of_length + length, 1u);
  }
  __syncthreads();
  if (thread == 0) piece_cost = SellHipChooseLongest(&builder, &window);
  __syncthreads();
  for (int first = thread * height; first < window.rows; first += threads_per_window * height)
    atomicAdd(&unsorted_steps, unsigned(SellHipUnsortedWidth(&builder, &window, first)));
  __syncthreads();
  if (thread == 0) SellHipChooseOrder(&builder, piece_cost, unsorted_steps, &window);
}

__global__ void __launch_bounds__(threads_per_window) cost_windows(SellHipBuilder builder)
{
  __shared__ SellHipWindow window;
  plan_window(builder, window);
  if (threadIdx.x == 0) builder.count[blockIdx.x] = window.cost;
}

// One length's part of a stable counting sort.
__device__ inline void place_rows_of_length(const SellHipWindow &window, int length, const Index *__restrict__ start,
                                            SellHipSlotPlan *__restrict__ slot)
{
  for (int shorter = 0; shorter < length; shorter++) slot += window.rows_of_length[shorter];
#pragma unroll 8
  for (int row = 0, rows = window.rows; row < rows; row++)
    if (start[row + 1] - start[row] == length) (slot++)->row_in_window = uint16_t(row);
}

__global__ void __launch_bounds__(threads_per_window) order_windows(SellHipBuilder builder)
{
  __shared__ SellHipWindow window;
  plan_window(builder, window);
  __syncthreads();
  SellHipSlotPlan *const slot = builder.slot_plan + window.first_row;
  if (threadIdx.x == 0) builder.longest_in_window[blockIdx.x] = uint16_t(window.longest);
  for (int i = int(threadIdx.x); i < SellHipSlotsInWindow(&builder, &window); i += threads_per_window) {
    const bool stays =
        !window.sorted && i < window.rows && SellHipLengthInWindow(&builder, &window, i) <= window.longest;
    slot[i].row_in_window = uint16_t(stays ? i : SELLHIP_NO_ROW);
  }
  if (!window.sorted) return;
  __syncthreads();
  for (int length = int(threadIdx.x); length <= window.longest; length += threads_per_window)
    if (window.rows_of_length[length])
      place_rows_of_length(window, length, builder.csr.row_start + window.first_row, slot);
}

} // namespace sellhip
