// Stands in for rocPRIM and CUB.
#include "device/hip/primitives.h"

#include <algorithm>
#include <numeric>

namespace sellhip {

void sort_pairs(const Index *keys, const Index *values, Index *sorted_keys, Index *sorted_values, size_t count,
                Index key_limit)
{
  if (std::any_of(keys, keys + count, [=](Index key) { return key < 0 || key >= key_limit; }))
    fail(SELLHIP_DEVICE_FAILURE, "A sort key lies outside [0, %lld)", (long long)key_limit);
  const Buffer<size_t> order(count);
  std::iota(order.get(), order.get() + count, size_t(0));
  std::stable_sort(order.get(), order.get() + count, [=](size_t a, size_t b) { return keys[a] < keys[b]; });
  for (size_t i = 0; i < count; i++) {
    sorted_keys[i]   = keys[order.get()[i]];
    sorted_values[i] = values[order.get()[i]];
  }
}

} // namespace sellhip
