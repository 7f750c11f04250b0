// The reductions of SellHipVecKernels.
#pragma once

#include "device/hip/runtime.h"
#include "vec/kernels/kernels.h"

namespace sellhip::vec {

void reserve_workspace();
void sum(Index n, SellHipSummand summand, const Scalar *x, const Scalar *y, Scalar *result);
void evaluate_and_sum(Index n, const SellHipFormula *formula, const Scalar *x, const Scalar *y, const Scalar *z,
                      Scalar *w);
void collect_sums(Scalar sums[2]);
void dots(Index n, SellHipSummand summand, const Scalar *x, int count, const Scalar *const *y, Scalar *result);
void find_largest(Index n, SellHipKey key, const Scalar *x, const Scalar *y, SellHipLargest *result);

} // namespace sellhip::vec
