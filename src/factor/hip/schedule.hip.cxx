#include "factor/hip/schedule.h"

#include "device/hip/primitives.h"
#include "device/hip/waits.h"

namespace sellhip {
namespace {

__global__ void mark_new_patterns(SellHipCsrView pattern, bool *is_new)
{
  const int64_t row = thread_in_grid();
  if (row >= pattern.rows) return;
  const Index begin = pattern.row_start[row], length = pattern.row_start[row + 1] - begin;
  bool        same = row > 0 && begin - pattern.row_start[row - 1] == length;
  for (Index k = begin; same && k < begin + length; k++) same = pattern.column[k] == pattern.column[k - length];
  is_new[row] = !same;
}

// A run of rows starts at each mark, or else at each block, and is cut into nodes. `starts` is zero beforehand.
__global__ void cut_runs(Index rows, const bool *mark, int block_size, Index *starts)
{
  const int64_t first      = thread_in_grid();
  const auto    begins_run = [&](int64_t row) { return mark ? mark[row] : row % block_size == 0; };
  if (first >= rows || !begins_run(first)) return;
  int64_t end = first + 1;
  while (end < rows && !begins_run(end)) end++;
  const int64_t size = SellHipCeilDiv(end - first, SellHipCeilDiv(end - first, SELLHIP_LARGEST_NODE));
  for (int64_t row = first; row < end; row += size) starts[row] = 1;
}

// `before` counts the nodes that start before each row; without it every row is a node.
__global__ void list_starts(Index rows, const Index *before, Index *start, int *largest)
{
  const int64_t row = thread_in_grid();
  if (row > rows) return;
  if (!before || row == rows || before[row + 1] != before[row]) start[before ? before[row] : row] = Index(row);
  if (!before || row == rows) return;
  int size = 1;
  while (size <= row && before[row + 1 - size] == before[row + 1]) size++;
  if (size > load_fresh(largest)) atomicMax(largest, size);
}

// Walks the entries that lie to the left of a node, in some of its rows.
struct Walk {
  const Index *row_start, *column;
  Index        row, end_row, entry;

  __device__ Walk(const SellHipCsrView &pattern, Index first_row, Index rows)
      : row_start(pattern.row_start), column(pattern.column), row(first_row), end_row(first_row + rows),
        entry(row_start[first_row])
  {
  }

  // Goes on as far as levels are known, and says whether that was the end. The diagonal ends every row's walk.
  __device__ bool advance(Index first_row, const Index *level, Index &earliest)
  {
    while (row < end_row) {
      const Index above = load_cached(column + entry);
      if (above >= first_row) {
        entry = load_cached(row_start + ++row);
        continue;
      }
      const Index found = load_fresh(level + above);
      if (is_unset(found)) return false;
      earliest = max(earliest, found + 1);
      entry++;
    }
    return true;
  }
};

struct LevelSearch {
  SellHipCsrView      pattern, transpose;
  bool                is_symmetric, are_identical;
  Index               nodes, most_levels;
  const Index        *node_start;
  Index              *level;
  unsigned           *ticket;
  unsigned long long *levels; // found so far; more than `most_levels` stops the search
  int                *alarm;
};

constexpr int search_threads = 256;

// A lane to a node, in the pattern's own order. Lanes do depend on their own wave here, so none of them spins: the wave
// goes in rounds, after each of which those that have finished publish.
__global__ void search_levels(LevelSearch search)
{
  const auto has_stopped = [&] {
    return load_fresh(search.levels) > static_cast<unsigned long long>(search.most_levels);
  };
  for_each_ticket(search.ticket, unsigned(SellHipCeilDiv(search.nodes, search_threads)), [&](unsigned ticket) {
    const int64_t node  = int64_t(ticket) * search_threads + threadIdx.x;
    bool          busy  = node < search.nodes;
    const Index   first = busy ? search.node_start[node] : 0, size = busy ? search.node_start[node + 1] - first : 0;
    Walk          left(search.pattern, first, search.are_identical ? min(size, Index(1)) : size);
    Walk          above(search.transpose, first, search.is_symmetric ? 0 : size);
    Index         earliest = 0;
    Patience      patience(search.alarm);

    for (unsigned round = 0; ballot(busy, wave_size()); round++) {
      if (round % 64 == 0 && ballot(has_stopped(), wave_size())) return;
      const bool done =
          busy && left.advance(first, search.level, earliest) && above.advance(first, search.level, earliest);
      publish(search.level + first, earliest, done ? int(size) : 0);
      if (done || (busy && !patience.lasts())) busy = false;
    }
    for (int distance = wave_size() / 2; distance; distance /= 2)
      earliest = max(earliest, shuffle_xor(earliest, distance, wave_size()));
    if (lane_in(wave_size()) == 0) atomicMax(search.levels, static_cast<unsigned long long>(earliest) + 1);
  });
}

} // namespace

Nodes find_nodes(const SellHipSweepPlan &plan)
{
  const Index         rows = plan.pattern.rows;
  const Buffer<Index> before(size_t(rows) + 1);
  const Buffer<int>   largest(1);
  Nodes               nodes = {rows, 1, {}, !plan.starts_node && plan.block_size == 1};
  Buffer<bool>        mark;

  if (plan.starts_node) mark = to_device(plan.starts_node, rows);
  else if (nodes.are_identical) {
    mark = Buffer<bool>(rows);
    launch(mark_new_patterns, grid_for(rows), plan.pattern, mark.get());
  }
  zero(before.get(), size_t(rows) + 1);
  launch(cut_runs, grid_for(rows), rows, mark.get(), plan.block_size, before.get());
  exclusive_scan(before.get(), before.get(), size_t(rows) + 1);
  nodes.count = download(before.get() + rows);
  // A slice has room for so many of the largest nodes, so a few of them among single rows would leave most lanes idle.
  if (nodes.are_identical && nodes.count > 0.8 * rows) nodes.count = rows;

  nodes.start = Buffer<Index>(size_t(nodes.count) + 1);
  zero(largest.get(), 1);
  launch(list_starts, grid_for(int64_t(rows) + 1), rows, nodes.count < rows ? before.get() : nullptr, nodes.start.get(),
         largest.get());
  if (nodes.count < rows) nodes.largest = download(largest.get());
  return nodes;
}

Index find_levels(const SellHipSweepPlan &plan, const SellHipCsrView &transpose, const Nodes &nodes, Index *level)
{
  const Buffer<unsigned>           ticket(1);
  const Buffer<unsigned long long> levels(1);
  Grid                             grid = grid_for(nodes.count, search_threads);

  grid.blocks = SellHipMin(grid.blocks, 8 * properties().multiprocessors);
  unset(level, plan.pattern.rows);
  unset(ticket.get(), 1);
  zero(levels.get(), 1);
  launch(search_levels, grid,
         LevelSearch{plan.pattern, transpose, plan.survey.is_symmetric, nodes.are_identical, nodes.count,
                     plan.most_levels, nodes.start.get(), level, ticket.get(), levels.get(), wait_alarm()});
  const Index found = Index(download(levels.get()));
  return found > plan.most_levels ? 0 : found;
}

} // namespace sellhip
