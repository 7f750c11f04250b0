#include "mat/impls/sell/seq/hip/build.h"

#include "device/hip/lanes.h"
#include "device/hip/primitives.h"
#include "mat/impls/sell/seq/hip/describe.h"
#include "mat/impls/sell/seq/hip/windows.h"
#include "mat/impls/sell/seq/layout/steps.h"

namespace sellhip {
namespace {

// A slice is a long walk for one thread, and there may be few, so small blocks spread them over the device.
constexpr int threads_per_block = 64;

__global__ void __launch_bounds__(threads_per_block) take_step(SellHipBuilder builder, SellHipStep step, int64_t items)
{
  if (thread_in_grid() < items) SellHipTakeStep(&builder, step, thread_in_grid());
}

// Apart from the rest, whose registers and stack would slow down the steps that new values take.
__global__ void fill_values(SellHipBuilder builder, int64_t items)
{
  if (thread_in_grid() < items) SellHipFillValues(&builder, thread_in_grid());
}

__global__ void read_values(SellHipBuilder builder, int64_t items)
{
  if (thread_in_grid() < items) SellHipReadValues(&builder, thread_in_grid());
}

} // namespace

// A product reads the layout early, so the last step before one seals it.
void take_layout_step(const SellHipBuilder *builder, SellHipStep step, int64_t items)
{
  const int64_t slots = SellHipSlotCount(&builder->sell);
  switch (step) {
  case SELLHIP_STEP_COST_WINDOW:
    return launch(cost_windows, {items, threads_per_window}, *builder);
  case SELLHIP_STEP_ORDER_WINDOW:
    return launch(order_windows, {items, threads_per_window}, *builder);
  case SELLHIP_STEP_DESCRIBE_SLICE:
    launch(find_shapes, grid_for(slots), *builder, slots);
    return launch(describe_slices, grid_for(items, threads_per_block), *builder, items);
  case SELLHIP_STEP_FILL_VALUES:
    launch(fill_values, grid_for(items), *builder, items);
    return seal_writes();
  case SELLHIP_STEP_READ_VALUES:
    return launch(read_values, grid_for(items), *builder, items);
  default:
    return launch(take_step, grid_for(items, threads_per_block), *builder, step, items);
  }
}

void scan_counts(int64_t *terms, int64_t count)
{
  exclusive_scan(terms, terms, count + 1);
}

} // namespace sellhip
