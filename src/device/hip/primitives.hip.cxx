#include "device/hip/primitives.h"

#include <cstring>
#include <type_traits>

#if defined(__CUDACC__)
  #include <cub/device/device_radix_sort.cuh>
#else
  #include <rocprim/device/device_radix_sort.hpp>
#endif

namespace sellhip {
namespace {

// Both libraries are called twice: without scratch memory to learn its size, then with it.
template <class Call>
void with_scratch(const char *action, Call call)
{
  size_t bytes = 0;
  check(call(nullptr, bytes), action);
  const Buffer<char> scratch(bytes + 1);
  check(call(scratch.get(), bytes), action);
  services().counters->launches++;
}

} // namespace

void sort_pairs(const Index *keys, const Index *values, Index *sorted_keys, Index *sorted_values, size_t count,
                Index key_limit)
{
  using Key = std::make_unsigned_t<Index>; // a signed key would need its top bit sorted too
  if (count == 0) return;
  const auto *from = reinterpret_cast<const Key *>(keys);
  auto       *to   = reinterpret_cast<Key *>(sorted_keys);
  const int   bits = 64 - __builtin_clzll(uint64_t(SellHipMax(key_limit - 1, 1)));
  with_scratch("sort", [=](void *scratch, size_t &bytes) {
#if defined(__CUDACC__)
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, from, to, values, sorted_values, count, 0, bits, stream());
#else
    return rocprim::radix_sort_pairs(scratch, bytes, from, to, values, sorted_values, count, 0, bits, stream());
#endif
  });
}

} // namespace sellhip
