// Sums, dot products and extremes. Each is one launch.
#include "vec/kernels/hip/reduce.h"

#include "vec/kernels/hip/formula.h"
#include "vec/kernels/hip/join.h"

namespace sellhip::vec {
namespace {

constexpr int blocks_per_multiprocessor = 4;
constexpr int depth                     = 4; // entries of each operand that a thread loads before it uses one
constexpr int tile                      = threads * depth;
// The dot products of a list are formed in groups, each by a team of blocks, to bound the registers that a thread needs.
constexpr int group_size = 8, max_groups = SELLHIP_VEC_BATCH / group_size;

// The sums of evaluate_and_sum() have slots of their own, as they may be collected after other reductions.
constexpr int deferred_slot = SELLHIP_VEC_BATCH, slots = deferred_slot + 2;

struct List {
  int           count;
  const Scalar *vector[SELLHIP_VEC_BATCH];
};

__device__ inline Scalar include(Scalar sum, SellHipSummand summand, Scalar x, Scalar y, Index)
{
  switch (summand) {
  case SELLHIP_SUM_ENTRIES:
    return sum + x;
  case SELLHIP_SUM_MAGNITUDES:
    return sum + magnitude(x);
  case SELLHIP_SUM_SQUARES:
    return real_part(multiply_add(x, conjugate(x), sum));
  case SELLHIP_SUM_PRODUCTS:
    return multiply_add(x, y, sum);
  default:
    return multiply_add(x, conjugate(y), sum);
  }
}

__device__ inline Largest include(Largest largest, SellHipKey key, Scalar x, Scalar y, Index i)
{
  if (key == SELLHIP_KEY_MAGNITUDE || key == SELLHIP_KEY_QUOTIENT)
    return join(largest, {magnitude(y != Scalar(0) ? x / y : x), i});
  const Real real = key == SELLHIP_KEY_REAL_PART ? real_part(x) : -real_part(x);
  return real != real && i > 0 ? largest : join(largest, {real, i});
}

// Tiles are taken from the end, which the kernel before has most likely left in the cache.
__device__ inline int64_t first_entry(Index n)
{
  return (SellHipCeilDiv(n, tile) - 1 - blockIdx.x) * tile + threadIdx.x;
}

__device__ inline void load_tile(Index n, int64_t first, const Scalar *x, Scalar (&entries)[depth])
{
#pragma unroll
  for (int k = 0; k < depth; k++) entries[k] = x && first + k * threads < n ? x[first + k * threads] : Scalar(0);
}

template <class Value, class Kind>
__global__ void __launch_bounds__(threads)
    reduce_entries(Index n, Kind kind, const Scalar *x, const Scalar *y, Workspace workspace)
{
  Value value[1];
  clear(value[0]);
  for (int64_t first = first_entry(n); first >= 0; first -= int64_t(gridDim.x) * tile) {
    Scalar xs[depth], ys[depth];
    load_tile(n, first, x, xs);
    load_tile(n, first, y, ys);
#pragma unroll
    for (int k = 0; k < depth; k++)
      if (first + k * threads < n) value[0] = include(value[0], kind, xs[k], ys[k], Index(first + k * threads));
  }
  deliver(value, 1, {0, int(blockIdx.x), int(gridDim.x)}, 0, workspace);
}

// This adds in the order of reduce_entries().
__global__ void __launch_bounds__(threads)
    evaluate_and_sum_entries(Index n, SellHipFormula formula, const Scalar *x, const Scalar *y, const Scalar *z,
                             Scalar *w, Workspace workspace)
{
  Scalar sums[2] = {0, 0};
  for (int64_t first = first_entry(n); first >= 0; first -= int64_t(gridDim.x) * tile) {
    Scalar xs[depth], ys[depth], zs[depth];
    load_tile(n, first, x, xs);
    load_tile(n, first, y, ys);
    load_tile(n, first, z, zs);
#pragma unroll
    for (int k = 0; k < depth; k++) {
      if (first + k * threads >= n) continue;
      const Scalar entry     = value_of(formula, xs[k], ys[k], zs[k]);
      w[first + k * threads] = entry;
      sums[0]                = multiply_add(entry, entry, sums[0]);
      sums[1]                = multiply_add(entry, xs[k], sums[1]);
    }
  }
  deliver(sums, 2, {0, int(blockIdx.x), int(gridDim.x)}, deferred_slot, workspace);
}

// Neighbouring blocks belong to different teams and read the same part of x, so that it leaves memory once.
__global__ void __launch_bounds__(threads)
    dot_entries(Index n, bool conjugates, const Scalar *x, List y, int groups, Workspace workspace)
{
  const Team team  = {int(blockIdx.x) % groups, int(blockIdx.x) / groups, int(gridDim.x) / groups};
  const int  count = min(group_size, y.count - team.group * group_size);
  Scalar     sums[group_size];
  for (Scalar &sum : sums) clear(sum);
  for (int64_t i = int64_t(team.member) * threads + threadIdx.x; i < n; i += int64_t(team.size) * threads) {
    const Scalar entry = x[i];
    Scalar       ys[group_size];
#pragma unroll
    for (int j = 0; j < group_size; j++)
      ys[j] = j < count ? load_streaming(y.vector[team.group * group_size + j] + i) : Scalar(0);
#pragma unroll
    for (int j = 0; j < group_size; j++) sums[j] += entry * (conjugates ? conjugate(ys[j]) : ys[j]);
  }
  deliver(sums, count, team, team.group * group_size, workspace);
}

int max_blocks()
{
  return properties().multiprocessors * blocks_per_multiprocessor;
}

// It lives as long as the device, and so stays out of the pool.
Workspace workspace;
Mailbox   deferred; // of the latest evaluate_and_sum()

void release_workspace()
{
  if (workspace.partials) (void)runtime_table.release(workspace.partials);
  if (workspace.mailbox.words) (void)runtime_table.release_pinned(workspace.mailbox.words);
  workspace = {};
}

const Workspace &next_workspace()
{
  refuse_in_graph("form a sum for the host");
  reserve_workspace();
  // A slot that has lain unused since the numbers last came round must not pass for fresh.
  if (++workspace.mailbox.number == 0) {
    check(runtime_table.synchronize());
    std::memset(workspace.mailbox.words, 0, deferred_slot * words_per_result * sizeof(uint64_t));
    workspace.mailbox.number = 1;
  }
  return workspace;
}

Grid grid_of_tiles(Index n)
{
  return {SellHipMin(SellHipCeilDiv(n, tile), max_blocks()), threads};
}

template <class Value, class Kind>
void reduce(Index n, Kind kind, const Scalar *x, const Scalar *y, Value *result)
{
  launch(reduce_entries<Value, Kind>, grid_of_tiles(n), n, kind, x, y, next_workspace());
  collect(workspace.mailbox, 0, 1, result);
}

} // namespace

void reserve_workspace()
{
  if (workspace.arrivals) return;
  const size_t partial_bytes = size_t(max_blocks() + max_groups) * group_size * max_result_bytes;
  const size_t mailbox_bytes = slots * words_per_result * sizeof(uint64_t);
  release_workspace();
  on_close(release_workspace);
  check(runtime_table.allocate(partial_bytes + max_groups * sizeof(unsigned), &workspace.partials));
  check(runtime_table.allocate_pinned(mailbox_bytes, reinterpret_cast<void **>(&workspace.mailbox.words)));
  std::memset(workspace.mailbox.words, 0, mailbox_bytes);
  auto *const arrivals = reinterpret_cast<unsigned *>(static_cast<char *>(workspace.partials) + partial_bytes);
  zero(arrivals, max_groups);
  workspace.arrivals = arrivals;
}

void sum(Index n, SellHipSummand summand, const Scalar *x, const Scalar *y, Scalar *result)
{
  if (n > 0) reduce(n, summand, x, y, result);
  else *result = 0;
}

void evaluate_and_sum(Index n, const SellHipFormula *formula, const Scalar *x, const Scalar *y, const Scalar *z,
                      Scalar *w)
{
  launch(evaluate_and_sum_entries, grid_of_tiles(n), n, *formula, x, y, z, w, next_workspace());
  deferred = workspace.mailbox;
}

void collect_sums(Scalar sums[2])
{
  collect(deferred, deferred_slot, 2, sums);
}

void dots(Index n, SellHipSummand summand, const Scalar *x, int count, const Scalar *const *y, Scalar *result)
{
  if (n == 0 || count <= 1) {
    for (int j = 0; j < count; j++) sum(n, summand, x, y[j], result + j);
    return;
  }
  List list = {count, {}};
  for (int j = 0; j < count; j++) list.vector[j] = y[j];
  const int     groups    = int(SellHipCeilDiv(count, group_size));
  const int64_t team_size = SellHipMin(SellHipCeilDiv(n, threads * 2), SellHipMax(max_blocks() / groups, 1));
  launch(dot_entries, {team_size * groups, threads}, n, summand == SELLHIP_SUM_CONJUGATE_PRODUCTS, x, list, groups,
         next_workspace());
  collect(workspace.mailbox, 0, count, result);
}

void find_largest(Index n, SellHipKey key, const Scalar *x, const Scalar *y, Largest *result)
{
  if (n > 0) reduce(n, key, x, y, result);
  else *result = {0, -1};
}

} // namespace sellhip::vec
