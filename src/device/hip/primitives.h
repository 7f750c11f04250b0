// Scans and sorts of device arrays. The sort is rocPRIM's or CUB's, behind a plain function since their templates are
// slow to compile.
#pragma once

#include "device/hip/runtime.h"

namespace sellhip {

// sums[i] = terms[0] + ... + terms[i - 1] for i < count. The two may be the same array. The last term is in no sum,
// and need not be set.
void exclusive_scan(const int32_t *terms, int32_t *sums, size_t count);
void exclusive_scan(const int64_t *terms, int64_t *sums, size_t count);

// A stable sort by keys that lie in [0, key_limit). The inputs are left as they are.
void sort_pairs(const Index *keys, const Index *values, Index *sorted_keys, Index *sorted_values, size_t count,
                Index key_limit);

} // namespace sellhip
