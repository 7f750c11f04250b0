// Kernels that work entry by entry. Memory bounds them all, so one kernel serves every formula and switches at run time.
#include "device/hip/lanes.h"
#include "vec/kernels/hip/formula.h"
#include "vec/kernels/hip/reduce.h"

namespace sellhip {
namespace {

constexpr int threads = 256;
// A thread loads this many entries of each operand before it uses one, to keep the memory system full.
constexpr int evaluate_depth = 4, combine_depth = 2;

struct Terms {
  int           count;
  Scalar        factor[SELLHIP_VEC_BATCH];
  const Scalar *vector[SELLHIP_VEC_BATCH];
};

Grid grid_of_depth(Index n, int depth)
{
  return {SellHipCeilDiv(n, threads * depth), threads};
}

__device__ inline int64_t first_entry(int depth)
{
  return int64_t(blockIdx.x) * threads * depth + threadIdx.x;
}

__global__ void __launch_bounds__(threads)
    evaluate_entries(Index n, SellHipFormula formula, const Scalar *x, const Scalar *y, const Scalar *z, Scalar *w)
{
  const int64_t first = first_entry(evaluate_depth);
  Scalar        xs[evaluate_depth], ys[evaluate_depth], zs[evaluate_depth];
#pragma unroll
  for (int k = 0; k < evaluate_depth; k++) {
    const int64_t i = first + k * threads;
    xs[k]           = x && i < n ? x[i] : Scalar(0);
    ys[k]           = y && i < n ? y[i] : Scalar(0);
    zs[k]           = z && i < n ? z[i] : Scalar(0);
  }
#pragma unroll
  for (int k = 0; k < evaluate_depth; k++)
    if (first + k * threads < n) w[first + k * threads] = vec::value_of(formula, xs[k], ys[k], zs[k]);
}

__global__ void swap_entries(Index n, Scalar *x, Scalar *y)
{
  const int64_t i = thread_in_grid();
  if (i >= n) return;
  const Scalar from_x = x[i], from_y = y[i];
  x[i] = from_y;
  y[i] = from_x;
}

__global__ void move_entries(SellHipMoves moves, SellHipMerge merge, const Scalar *x, Scalar *y)
{
  if (thread_in_grid() >= int64_t(moves.targets) * moves.width) return;
  const Index i = Index(thread_in_grid()) / moves.width, j = Index(thread_in_grid()) % moves.width;
  const Index first = moves.start ? moves.start[i] : i, end = moves.start ? moves.start[i + 1] : i + 1;
  Scalar     &target = y[SellHipPlace(moves.to, i) * moves.width + j];
  Scalar      merged = merge == SELLHIP_MERGE_INSERT ? Scalar(0) : target;
  for (Index k = first; k < end; k++)
    merged = SellHipMerged(merge, merged, x[SellHipPlace(moves.from, k) * moves.width + j]);
  target = merged;
}

__global__ void __launch_bounds__(threads) combine_entries(Index n, Terms terms, Scalar beta, Scalar *y)
{
  const int64_t first = first_entry(combine_depth);
  int64_t       at[combine_depth]; // a thread past the end repeats the last entry, and stores nothing
  Scalar        total[combine_depth];
#pragma unroll
  for (int k = 0; k < combine_depth; k++) {
    at[k]    = SellHipMin(first + k * threads, n - 1);
    total[k] = beta != Scalar(0) && first + k * threads < n ? y[at[k]] : Scalar(0);
  }
  if (beta != Scalar(1))
    for (Scalar &entry : total) entry *= beta;
#pragma unroll 4
  for (int j = 0; j < terms.count; j++) {
#pragma unroll
    for (int k = 0; k < combine_depth; k++) total[k] += terms.factor[j] * load_streaming(terms.vector[j] + at[k]);
  }
#pragma unroll
  for (int k = 0; k < combine_depth; k++)
    if (first + k * threads < n) y[at[k]] = total[k];
}

void evaluate(Index n, const SellHipFormula *formula, const Scalar *x, const Scalar *y, const Scalar *z, Scalar *w)
{
  launch(evaluate_entries, grid_of_depth(n, evaluate_depth), n, *formula, x, y, z, w);
}

void swap_vectors(Index n, Scalar *x, Scalar *y)
{
  launch(swap_entries, grid_for(n), n, x, y);
}

void move(const SellHipMoves *moves, SellHipMerge merge, const Scalar *x, Scalar *y)
{
  launch(move_entries, grid_for(int64_t(moves->targets) * moves->width), *moves, merge, x, y);
}

void combine(Index n, int count, const Scalar *alpha, const Scalar *const *x, const Scalar *beta, Scalar *y)
{
  Terms terms = {count, {}, {}};
  for (int j = 0; j < count; j++) {
    terms.factor[j] = alpha[j];
    terms.vector[j] = x[j];
  }
  launch(combine_entries, grid_of_depth(n, combine_depth), n, terms, *beta, y);
}

} // namespace

SellHipVecKernels vec_kernels = {
    entry<evaluate>,
    entry<swap_vectors>,
    entry<move>,
    entry<combine>,
    entry<vec::sum>,
    entry<vec::evaluate_and_sum>,
    entry<vec::collect_sums>,
    entry<vec::dots>,
    entry<vec::find_largest>,
    entry<vec::reserve_workspace>,
};

} // namespace sellhip
