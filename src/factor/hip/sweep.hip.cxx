// A wave takes a slice. It loads all that it needs, and only then polls for the unknowns of earlier levels, so that a
// level costs little more than a store and a load. The rows of a node then pass their unknowns on by shuffles.
//
// Levels so large that a launch costs less than they do get one each, and need no polling.
#include "factor/hip/sweep.h"

#include "device/hip/waits.h"

#include <algorithm>

namespace sellhip {
namespace {

constexpr int sweep_threads = 128, most = SELLHIP_LARGEST_NODE;

// How the rows of a node are solved.
enum class NodeForm { none, triangle, inverse };

// What the launch adds to a Sweep.
struct Progress {
  Scalar   *y;
  unsigned *ticket;
  unsigned  tickets;
  int      *alarm;
};

// The entries first, first + direction, ... of a row, which run from its far end towards the diagonal. That is from the
// oldest level to the latest, and ends with those of its own node.
struct Side {
  Index first, count;
  int   direction;

  __device__ Index entry(Index i) const { return first + direction * i; }
};

// The entries of a side that one lane awaits at once.
template <int size>
struct Batch {
  Index  column[size];
  Scalar value[size];

  // Those past the end get the column `head`, of the row's own node.
  __device__ __forceinline__ void load(const SweepPart &part, Side side, Index first, Index head)
  {
#pragma unroll
    for (int i = 0; i < size; i++) {
      const bool exists = i * part.lanes_per_row < side.count - first;
      column[i]         = exists ? load_cached(part.column + side.entry(first + i * part.lanes_per_row)) : head;
      value[i]          = exists ? load_cached(part.value + side.entry(first + i * part.lanes_per_row)) : Scalar(0);
    }
  }

  // Drops the columns from `head` on.
  __device__ __forceinline__ void keep_earlier(Index head, int direction)
  {
#pragma unroll
    for (int i = 0; i < size; i++) {
      if ((head - column[i]) * direction <= 0) {
        column[i] = -1;
        value[i]  = 0;
      }
      settle(value[i]);
    }
  }

  template <bool waits>
  __device__ __forceinline__ Scalar multiply(const Scalar *y, int *alarm) const
  {
    Scalar unknown[size], sums[2] = {0, 0};
    if constexpr (waits) await_all(y, column, unknown, wave_size(), alarm);
#pragma unroll
    for (int i = 0; i < size; i++) {
      if constexpr (!waits) unknown[i] = column[i] < 0 ? Scalar(0) : y[column[i]];
      sums[i % 2] += value[i] * unknown[i];
    }
    return sums[0] + sums[1];
  }
};

// How a row depends on the rows of its node, which are counted in the direction of the sweep.
struct Coupling {
  unsigned stored            = 0; // a bit for each coefficient
  Scalar   coefficient[most] = {};

  __device__ __forceinline__ void load_triangle(const SweepPart &part, Side side, Index head, int step)
  {
#pragma unroll
    for (int c = most - 2; c >= 0; c--) {
      if (c >= step || side.count == 0) continue;
      const Index entry = side.entry(side.count - 1);
      if (load_cached(part.column + entry) != head + side.direction * c) continue;
      coefficient[c] = load_cached(part.value + entry);
      stored |= 1u << c;
      side.count--;
    }
  }

  __device__ __forceinline__ void load_inverse(const Scalar *inverse_row, int size, bool backward)
  {
    stored = (1u << size) - 1;
#pragma unroll
    for (int c = 0; c < most; c++)
      if (c < size) coefficient[c] = load_cached(inverse_row + (backward ? size - 1 - c : c));
  }
};

template <int batch_size, NodeForm form, bool waits>
__device__ __forceinline__ void sweep_slice(const SweepPart &part, const Sweep &sweep, const Progress &progress,
                                            Index slice)
{
  const int     wave = wave_size(), lane = lane_in(wave), lanes = part.lanes_per_row;
  const int     place     = lane >> __popc(unsigned(lanes - 1));
  const Index   first_row = load_cached(&part.slice[slice].first_row);
  const Index   herald    = waits ? load_cached(&part.slice[slice].herald[sweep.backward]) : -1;
  const bool    has_row   = place < load_cached(&part.slice[slice + 1].first_row) - first_row;
  const bool    writes    = has_row && lane_in(lanes) == 0;
  const Index   row       = first_row + (has_row ? place : 0); // idle lanes load as the first does
  Scalar *const y         = progress.y + part.first_row;

  const Index     diagonal  = load_cached(part.diagonal + row);
  const Index     far       = load_cached(part.row_start + row + sweep.backward) - sweep.backward;
  const Index     b_row     = part.b_row ? load_cached(part.b_row + row) : row;
  const Index     x_row     = part.x_row ? load_cached(part.x_row + row) : row;
  const NodePlace node      = form != NodeForm::none && part.node ? part.node[row] : NodePlace{0, 1};
  const int       direction = sweep.backward ? -1 : 1, step = sweep.backward ? node.size - 1 - node.place : node.place;
  const Side      side = {far, has_row ? (diagonal - far) * direction : 0, direction};
  const Index     head = row - direction * step;

  Batch<batch_size> batch;
  Coupling          coupling;
  batch.load(part, side, lane_in(lanes), head);
  Scalar rest = load_cached(sweep.b + part.first_row + b_row);
  Scalar kept = sweep.previous ? (1 - sweep.omega) * load_cached(sweep.previous + row) : Scalar(0);
  Scalar scale =
      part.has_unit_diagonal ? Scalar(1) : Scalar(sweep.omega) / (load_cached(part.value + diagonal) + sweep.shift);
  if constexpr (form == NodeForm::triangle) coupling.load_triangle(part, side, head, step);
  if constexpr (form == NodeForm::inverse)
    coupling.load_inverse(sweep.inverses + int64_t(row) * part.largest_node, node.size, sweep.backward);

  batch.keep_earlier(head, direction);

  // Whatever follows the wait holds up every later level, so all else is done before it.
  constexpr int node_steps = form == NodeForm::none ? 0 : form == NodeForm::triangle ? most - 1 : most;
  int           first_lane = lane - direction * step * lanes; // of the node's first row, in the direction of the sweep
  Scalar       *target     = y + row;
  if constexpr (waits) {
    settle(rest);
    settle(kept);
    settle(scale);
    settle(first_lane);
    settle(target);
#pragma unroll
    for (int c = 0; c < node_steps; c++) settle(coupling.coefficient[c]);
    // The whole wave polls one address at first, since polls for every unknown would fill the way to the cache.
    const Index herald_row[] = {has_row ? herald : -1};
    Scalar      unused[1];
    await_all(y, herald_row, unused, wave, progress.alarm);
  }
  const bool has_long_rows = goes_on(side.count > batch_size * lanes, wave);
  Scalar     product       = batch.template multiply<waits>(y, progress.alarm);
  for (Index first = lane_in(lanes); has_long_rows && goes_on(side.count - first > batch_size * lanes, wave);) {
    batch.load(part, side, first += batch_size * lanes, head);
    batch.keep_earlier(head, direction);
    product += batch.template multiply<waits>(y, progress.alarm);
  }
  for (int distance = 1; distance < lanes; distance *= 2) product += shuffle_xor(product, distance, wave);
  rest -= product;

  Scalar unknown = form == NodeForm::inverse ? Scalar(0) : kept + scale * rest;
#pragma unroll
  for (int c = 0; c < node_steps; c++) {
    if (form == NodeForm::triangle && c >= part.largest_node - 1) continue;
    const Scalar passed = shuffle(form == NodeForm::inverse ? rest : unknown, first_lane + direction * c * lanes, wave);
    const Scalar other  = coupling.stored >> c & 1 ? passed : Scalar(0); // it may be infinite
    if constexpr (form == NodeForm::inverse) unknown += coupling.coefficient[c] * other;
    else {
      rest -= coupling.coefficient[c] * other;
      unknown = kept + scale * rest;
    }
  }
  if constexpr (waits) publish(target, unknown, writes);
  else if (writes) *target = unknown;
  if (writes && sweep.x) sweep.x[part.first_row + x_row] = unknown;
  if (writes && sweep.remainder) sweep.remainder[row] = rest;
}

// The waves of a block take consecutive slices.
template <int batch_size, NodeForm form>
__device__ __forceinline__ void take_turn(const SweepPart &part, const Sweep &sweep, const Progress &progress,
                                          unsigned turn)
{
  const int64_t i = int64_t(turn) * waves_per_block() + wave_in_block();
  if (i < part.slices)
    sweep_slice<batch_size, form, true>(part, sweep, progress, Index(sweep.backward ? part.slices - 1 - i : i));
}

template <int batch_size, NodeForm form>
__global__ void __launch_bounds__(sweep_threads) sweep_all_levels(SweepPart part, Sweep sweep, Progress progress)
{
  for_each_ticket(progress.ticket, progress.tickets,
                  [&](unsigned ticket) { take_turn<batch_size, form>(part, sweep, progress, ticket); });
}

// The parts take turns, so that all advance together.
template <int batch_size, NodeForm form>
__global__ void __launch_bounds__(sweep_threads)
    sweep_all_parts(const SweepPart *parts, unsigned count, Sweep sweep, Progress progress)
{
  for_each_ticket(progress.ticket, progress.tickets, [&](unsigned ticket) {
    const SweepPart part = parts[ticket % count];
    take_turn<batch_size, form>(part, sweep, progress, ticket / count);
  });
}

template <int batch_size, NodeForm form>
__global__ void __launch_bounds__(sweep_threads)
    sweep_one_level(SweepPart part, Sweep sweep, Scalar *y, Index first_slice, Index end_slice)
{
  const int64_t slice = first_slice + thread_in_grid() / wave_size();
  if (slice < end_slice) sweep_slice<batch_size, form, false>(part, sweep, {y, nullptr, 0, nullptr}, Index(slice));
}

int64_t count_tickets(const SweepPart *parts, size_t count)
{
  int64_t turns = 0;
  for (const SweepPart *part = parts; part < parts + count; part++)
    turns = SellHipMax(turns, SellHipCeilDiv(part->slices, sweep_threads / properties().wave_size));
  if (turns * int64_t(count) > INT32_MAX)
    fail(SELLHIP_TOO_LARGE, "%s", "The blocks of a triangular solve are too many and too uneven");
  return turns * int64_t(count);
}

// The ticket counter lies behind y, on a cache line of its own, and is unset with it.
Progress start_progress(const SweepPart *parts, size_t count, Buffer<Scalar> &y)
{
  const size_t length = size_t(parts[count - 1].first_row) + parts[count - 1].rows + 128 / sizeof(Scalar) + 1;
  y                   = Buffer<Scalar>(length);
  unset(y.get(), length);
  return {y.get(), reinterpret_cast<unsigned *>(y.get() + length - 1), unsigned(count_tickets(parts, count)),
          wait_alarm()};
}

// The kernels that suit a part and a sweep.
struct Kernels {
  void (*all_levels)(SweepPart, Sweep, Progress);
  void (*one_level)(SweepPart, Sweep, Scalar *, Index, Index);
};

template <NodeForm form>
Kernels kernels_of(const SweepPart &part)
{
  if (part.entries_per_lane > 4) return {sweep_all_levels<8, form>, sweep_one_level<8, form>};
  return {sweep_all_levels<4, form>, sweep_one_level<4, form>};
}

Kernels kernels_for(const SweepPart &part, const Sweep &sweep)
{
  if (sweep.inverses) return kernels_of<NodeForm::inverse>(part);
  return part.node ? kernels_of<NodeForm::triangle>(part) : kernels_of<NodeForm::none>(part);
}

bool has_large_levels(const SweepPart &part)
{
  return part.slices / part.levels >= 64 * properties().multiprocessors;
}

void launch_level(const LevelMatrix &matrix, const SweepPart &part, const Sweep &sweep, Index level, Scalar *y)
{
  const Index first = matrix.level_start[level], end = matrix.level_start[level + 1];
  launch(kernels_for(part, sweep).one_level, grid_for(int64_t(end - first) * properties().wave_size, sweep_threads),
         part, sweep, y, first, end);
}

// Small levels pass so quickly that many must be loading at a time.
Grid sweep_grid(const SweepPart *parts, size_t count)
{
  const Grid near = waiting_grid(parts, count, 16), far = waiting_grid(parts, count, 64);
  return {std::clamp<int64_t>(2 * properties().multiprocessors, near.blocks, far.blocks), sweep_threads};
}

} // namespace

SweepPart::SweepPart(const LevelMatrix &matrix, const SplitCsr &csr)
    : row_start(csr.row_start.get()), column(csr.column.get()), diagonal(csr.diagonal.get()), slice(matrix.slice.get()),
      value(csr.value.get()), node(matrix.node.get()), slices(matrix.slices), levels(matrix.levels()), rows(csr.rows),
      lanes_per_row(matrix.lanes_per_row), entries_per_lane(matrix.entries_per_lane), largest_node(matrix.largest_node)
{
  matrix.unspill();
}

Grid waiting_grid(const SweepPart *parts, size_t count, int levels_ahead)
{
  int64_t slices_ahead = 0;
  for (const SweepPart *part = parts; part < parts + count; part++)
    slices_ahead += SellHipCeilDiv(int64_t(levels_ahead) * part->slices, part->levels);
  const int64_t resident = int64_t(properties().multiprocessors) * 2048 / sweep_threads;
  return {std::min({count_tickets(parts, count), resident,
                    SellHipCeilDiv(slices_ahead * properties().wave_size, sweep_threads)}),
          sweep_threads};
}

Buffer<Scalar> run_sweep(const LevelMatrix &matrix, const SweepPart &part, const Sweep &sweep)
{
  Buffer<Scalar> y;
  if (!has_large_levels(part)) {
    launch(kernels_for(part, sweep).all_levels, sweep_grid(&part, 1), part, sweep, start_progress(&part, 1, y));
    return y;
  }
  y = Buffer<Scalar>(part.rows);
  for (Index i = 0; i < part.levels; i++)
    launch_level(matrix, part, sweep, sweep.backward ? part.levels - 1 - i : i, y.get());
  return y;
}

void run_both_sweeps(const LevelMatrix &matrix, const SweepPart &forward, const SweepPart &backward, const Scalar *b,
                     Scalar *x)
{
  if (!has_large_levels(forward) || forward.node) {
    const Buffer<Scalar> halfway = run_sweep(matrix, forward, {false, b});
    run_sweep(matrix, backward, {true, halfway.get(), x});
    return;
  }
  // Without polling they can work in place. The last level has nothing above its diagonal, so it is read only once.
  const Buffer<Scalar> y(forward.rows);
  const Index          last    = forward.levels - 1;
  SweepPart            turning = forward;
  turning.has_unit_diagonal    = false;
  turning.x_row                = backward.x_row;
  for (Index level = 0; level < last; level++) launch_level(matrix, forward, {false, b}, level, y.get());
  launch_level(matrix, turning, {false, b, x}, last, y.get());
  for (Index level = last - 1; level >= 0; level--) launch_level(matrix, backward, {true, y.get(), x}, level, y.get());
}

Buffer<Scalar> run_sweep(std::vector<SweepPart> parts, SweepTable &table, const Sweep &sweep)
{
  static_assert(std::has_unique_object_representations_v<SweepPart>);
  const size_t count = parts.size();
  if (count != table.host.size() || std::memcmp(parts.data(), table.host.data(), count * sizeof(SweepPart)) != 0) {
    table.device = to_device(parts.data(), count);
    table.host   = parts;
  }
  const bool     is_plain = std::all_of(parts.begin(), parts.end(),
                                        [](const SweepPart &part) { return !part.node && part.entries_per_lane <= 4; });
  Buffer<Scalar> y;
  launch(is_plain ? sweep_all_parts<4, NodeForm::none> : sweep_all_parts<8, NodeForm::triangle>,
         sweep_grid(parts.data(), count), table.device.get(), unsigned(count), sweep,
         start_progress(parts.data(), count, y));
  return y;
}

} // namespace sellhip
