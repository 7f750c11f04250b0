#include "amg/kernels.h"

#include "amg/hip/multiply.h"
#include "device/hip/primitives.h"

namespace sellhip {
namespace {

// A lane for about `share` entries of the average item, and more lanes while much of the device would be idle.
int team_width_log2(int64_t items, int64_t entries, int share)
{
  const int64_t enough_lanes = int64_t(properties().multiprocessors) * 512;
  int           width_log2   = 0;
  while (1 << width_log2 < min_wave_size &&
         (items << width_log2) * (items << width_log2 < enough_lanes ? 1 : share) < entries)
    width_log2++;
  return width_log2;
}

void multiply(const AmgProduct *product)
{
  const int  width_log2 = team_width_log2(product->A.rows, product->A.entries, amg::batch + amg::batch / 2);
  const Grid grid       = grid_for(int64_t(product->A.rows) << width_log2);
  if (product->x.ghosts || product->y.ghosts)
    launch(product->single ? amg::multiply_rows<true, true> : amg::multiply_rows<false, true>, grid, *product,
           width_log2);
  else
    launch(product->single ? amg::multiply_rows<true, false> : amg::multiply_rows<false, false>, grid, *product,
           width_log2);
}

void scan(Index *terms, Index count)
{
  exclusive_scan(terms, terms, size_t(count) + 1);
}

#define DEFINE(step, Arguments) \
  __global__ void kernel_##step(Arguments arguments, int64_t items, int width_log2) \
  { \
    const int64_t item = thread_in_grid() >> width_log2; \
    if (item < items) step(&arguments, item, {lane_in(1 << width_log2), 1 << width_log2}); \
  } \
  void take_##step(const Arguments *arguments, int64_t items, int64_t entries) \
  { \
    const int width_log2 = team_width_log2(items, entries, AMG_ENTRIES_PER_LANE); \
    launch(kernel_##step, grid_for(items << width_log2, 128), *arguments, items, width_log2); \
  }
AMG_STEPS(DEFINE)

} // namespace

#define LIST(step, Arguments) entry<take_##step>,
SellHipAmgKernels amg_kernels = {entry<multiply>, entry<scan>, AMG_STEPS(LIST)};

} // namespace sellhip
