#include "factor/hip/levels.h"

#include "device/hip/lanes.h"
#include "device/hip/primitives.h"
#include "device/search.h"
#include "factor/hip/schedule.h"

namespace sellhip {
namespace {

// Kernels take a thread to an entry, so that one dense row does not hold them up.
__device__ Index row_of(const SellHipCsrView &matrix, int64_t entry)
{
  return SellHipCountBelow(matrix.row_start + 1, matrix.rows, entry + 1);
}

// -1 if it is not stored.
__device__ Index find_entry(const SellHipCsrView &matrix, Index row, Index column)
{
  const Index begin = matrix.row_start[row], end = matrix.row_start[row + 1];
  const Index entry = begin + SellHipCountBelow(matrix.column + begin, end - begin, column);
  return entry < end && matrix.column[entry] == column ? entry : -1;
}

struct Findings {
  unsigned long long lacks_diagonal, lacks_mirror_image, longest_side;
};

__global__ void survey_entries(SellHipCsrView pattern, Findings *findings)
{
  const auto raise = [](unsigned long long *finding, unsigned long long value) {
    if (value > *finding) atomicMax(finding, value); // a stale read costs only an atomic
  };
  const int64_t i = thread_in_grid();
  if (i < pattern.entries && find_entry(pattern, pattern.column[i], row_of(pattern, i)) < 0)
    raise(&findings->lacks_mirror_image, 1);
  if (i >= pattern.rows) return;
  const Index diagonal = find_entry(pattern, Index(i), Index(i));
  if (diagonal < 0) raise(&findings->lacks_diagonal, 1);
  else raise(&findings->longest_side, max(diagonal - pattern.row_start[i], pattern.row_start[i + 1] - diagonal - 1));
}

__global__ void find_diagonal(SellHipCsrView matrix, Index *diagonal)
{
  const int64_t row = thread_in_grid();
  if (row < matrix.rows) diagonal[row] = find_entry(matrix, Index(row), Index(row));
}

__global__ void label_nodes(Index nodes, const Index *node_start, const Index *row_level, Index *level, Index *number)
{
  const int64_t node = thread_in_grid();
  if (node >= nodes) return;
  level[node]  = row_level[node_start[node]];
  number[node] = Index(node);
}

// The lengths of the ranges order[0], order[1], ..., and a 0 for their scan to end on.
__global__ void measure_ranges(Index count, const Index *order, const Index *start, Index *length)
{
  const int64_t i = thread_in_grid();
  if (i <= count) length[i] = i < count ? start[order[i] + 1] - start[order[i]] : 0;
}

// The nodes, sorted by level.
struct NodeOrder {
  Index        nodes, levels, nodes_per_slice;
  const Index *level, *number, *old_start, *new_start;
};

__global__ void number_rows(NodeOrder order, Index *old_row, Index *new_row, NodePlace *node, Index *starts_slice,
                            Index *level_row)
{
  const int64_t i = thread_in_grid();
  if (i > order.nodes) return;
  const Index level = i < order.nodes ? order.level[i] : order.levels;
  const Index place = Index(i) - SellHipCountBelow(order.level, order.nodes, level);
  if (place == 0) level_row[level] = order.new_start[i];
  starts_slice[i] = place % order.nodes_per_slice == 0;
  if (i == order.nodes) return;
  const Index from = order.old_start[order.number[i]], to = order.new_start[i], size = order.new_start[i + 1] - to;
  for (Index r = 0; r < size; r++) {
    old_row[to + r]   = from + r;
    new_row[from + r] = to + r;
    if (node) node[to + r] = {uint8_t(r), uint8_t(size)};
  }
}

// The herald lies as far into its level as the slice does into its own, which on a mesh is nearby.
__global__ void list_slices(NodeOrder order, const Index *slices_before, const Index *level_row, Slice *slice,
                            Index *level_slice)
{
  constexpr int lead = 3; // levels
  const int64_t i    = thread_in_grid();
  if (i > order.nodes || (i < order.nodes && slices_before[i + 1] == slices_before[i])) return;
  const Index level = i < order.nodes ? order.level[i] : order.levels, row = order.new_start[i];
  const auto  row_in = [&](int64_t other) -> Index {
    if (i == order.nodes || other < 0 || other >= order.levels) return -1;
    return level_row[other] + Index(int64_t(row - level_row[level]) * (level_row[other + 1] - level_row[other]) /
                                     (level_row[level + 1] - level_row[level]));
  };
  slice[slices_before[i]] = {row, {row_in(int64_t(level) - lead), row_in(int64_t(level) + lead)}};
  if (row == level_row[level]) level_slice[level] = slices_before[i];
}

// `to` has its row starts already.
__global__ void move_entries(SellHipCsrView from, const Index *new_row, const Index *to_row_start, Index *to_column)
{
  const int64_t entry = thread_in_grid();
  if (entry >= from.entries) return;
  const Index row                                                     = row_of(from, entry);
  to_column[to_row_start[new_row[row]] + entry - from.row_start[row]] = new_row[from.column[entry]];
}

__global__ void find_sources(SellHipCsrView levelled, const Index *matrix_row, const Index *matrix_column,
                             SellHipCsrView matrix, uint32_t *source, uint8_t *source_in_row)
{
  const int64_t i = thread_in_grid();
  if (i >= levelled.entries) return;
  const Index row = row_of(levelled, i), begin = matrix.row_start[matrix_row[row]];
  const Index entry = find_entry(matrix, matrix_row[row], matrix_column[levelled.column[i]]);
  if (!source_in_row) source[i] = entry < 0 ? LevelMatrix::long_fill : uint32_t(entry);
  else {
    source_in_row[i] = entry < 0 ? LevelMatrix::short_fill : uint8_t(entry - begin);
    if (i == levelled.row_start[row]) source[row] = uint32_t(begin);
  }
}

__global__ void load_entries(Index entries, const uint32_t *source, const Scalar *from, Scalar *to)
{
  const int64_t i = thread_in_grid();
  if (i < entries) to[i] = source[i] == LevelMatrix::long_fill ? Scalar(0) : from[source[i]];
}

constexpr int loading_lanes = 8;

__global__ void load_rows(Index rows, const Index *row_start, const uint32_t *source, const uint8_t *source_in_row,
                          const Scalar *from, Scalar *to)
{
  const int64_t row = thread_in_grid() / loading_lanes;
  if (row >= rows) return;
  for (int64_t k = int64_t(row_start[row]) + lane_in(loading_lanes); k < row_start[row + 1]; k += loading_lanes)
    to[k] = source_in_row[k] == LevelMatrix::short_fill ? Scalar(0) : from[source[row] + source_in_row[k]];
}

__global__ void find_long_rows(SellHipCsrView matrix, bool *found)
{
  const int64_t row = thread_in_grid();
  if (row < matrix.rows && matrix.row_start[row + 1] - matrix.row_start[row] > LevelMatrix::short_fill) *found = true;
}

void link_to_sources(const SellHipCsrView &original, LevelMatrix &matrix)
{
  const SellHipCsrView levelled = matrix.csr.view();
  const Buffer<bool>   has_long_rows(1);
  zero(has_long_rows.get(), 1);
  launch(find_long_rows, grid_for(original.rows), original, has_long_rows.get());
  const bool is_short  = !download(has_long_rows.get());
  matrix.source        = Buffer<uint32_t>(is_short ? levelled.rows : levelled.entries);
  matrix.source_in_row = Buffer<uint8_t>(is_short ? levelled.entries : 0);
  launch(find_sources, grid_for(levelled.entries), levelled, matrix.matrix_row(), matrix.matrix_column(), original,
         matrix.source.get(), matrix.source_in_row.get());
}

Buffer<Index> starts_in_order(Index count, const Index *order, const Index *start)
{
  Buffer<Index> new_start(size_t(count) + 1);
  launch(measure_ranges, grid_for(int64_t(count) + 1), count, order, start, new_start.get());
  exclusive_scan(new_start.get(), new_start.get(), size_t(count) + 1);
  return new_start;
}

// A usual row should be awaited all at once, since loads that follow a wait hold up every later level.
void share_out_rows(const SellHipSweepPlan &plan, LevelMatrix &matrix)
{
  const int64_t usual_side = SellHipMin(plan.survey.longest_side, plan.pattern.entries / plan.pattern.rows);
  const int     most_lanes = properties().wave_size / matrix.largest_node;
  const int     aim        = matrix.largest_node > 1 ? 4 : 8; // entries for each lane

  matrix.lanes_per_row = 1;
  while (matrix.lanes_per_row * aim < usual_side && 2 * matrix.lanes_per_row <= most_lanes) matrix.lanes_per_row *= 2;
  matrix.entries_per_lane = usual_side <= 4 * matrix.lanes_per_row ? 4 : 8;
}

// Sets all that is said of rows, levels and slices, and returns the new number of each row of the pattern.
Buffer<Index> sort_rows(Index rows, const Nodes &nodes, Index levels, const Index *row_level, LevelMatrix &matrix)
{
  const size_t        count = nodes.count;
  const Grid          grid  = grid_for(int64_t(count) + 1);
  const Buffer<Index> level(count), number(count), sorted_level(count), sorted_number(count), slices_before(count + 1);
  const Buffer<Index> level_row(size_t(levels) + 1), level_slice(size_t(levels) + 1);
  Buffer<Index>       new_row(rows);

  launch(label_nodes, grid, nodes.count, nodes.start.get(), row_level, level.get(), number.get());
  sort_pairs(level.get(), number.get(), sorted_level.get(), sorted_number.get(), count, levels);
  const Buffer<Index> new_start = starts_in_order(nodes.count, sorted_number.get(), nodes.start.get());
  const NodeOrder     order     = {nodes.count,
                                   levels,
                                   properties().wave_size / (matrix.lanes_per_row * matrix.largest_node),
                                   sorted_level.get(),
                                   sorted_number.get(),
                                   nodes.start.get(),
                                   new_start.get()};

  matrix.pattern_row = Buffer<Index>(rows);
  matrix.node        = Buffer<NodePlace>(nodes.largest > 1 ? rows : 0);
  launch(number_rows, grid, order, matrix.pattern_row.get(), new_row.get(), matrix.node.get(), slices_before.get(),
         level_row.get());
  exclusive_scan(slices_before.get(), slices_before.get(), count + 1);
  matrix.slices = download(slices_before.get() + count);
  matrix.slice  = Buffer<Slice>(size_t(matrix.slices) + 1);
  launch(list_slices, grid, order, slices_before.get(), level_row.get(), matrix.slice.get(), level_slice.get());
  matrix.level_start.resize(size_t(levels) + 1);
  download(matrix.level_start.data(), level_slice.get(), size_t(levels) + 1);
  return new_row;
}

// Renumbers the transpose and transposes that, which leaves the rows sorted.
SplitCsr renumber(const SellHipCsrView &transpose, const Index *old_row, const Index *new_row)
{
  const Buffer<Index> row_start = starts_in_order(transpose.rows, old_row, transpose.row_start);
  const Buffer<Index> column(transpose.entries), unused_source(transpose.entries);
  launch(move_entries, grid_for(transpose.entries), transpose, new_row, row_start.get(), column.get());
  return {{transpose.rows, transpose.rows, transpose.entries, row_start.get(), column.get(), nullptr},
          unused_source.get()};
}

Buffer<Index> compose(const Index *host_order, const LevelMatrix &matrix)
{
  const Index         rows  = matrix.csr.rows;
  const Buffer<Index> order = host_order ? to_device(host_order, rows) : Buffer<Index>();
  Buffer<Index>       composed(rows);
  check(csr_kernels.renumber(rows, matrix.pattern_row.get(), order.get(), 0, composed.get()));
  return composed;
}

} // namespace

SplitCsr::SplitCsr(const SellHipCsrView &transpose, Index *source)
    : rows(transpose.rows), entries(transpose.entries), row_start(size_t(rows) + 1), column(entries), diagonal(rows)
{
  check(csr_kernels.transpose(&transpose, row_start.get(), column.get(), source));
  launch(find_diagonal, grid_for(rows), view(), diagonal.get());
}

void LevelMatrix::load_values(const Scalar *matrix_values, Scalar *values) const
{
  if (source_in_row.get())
    launch(load_rows, grid_for(int64_t(csr.rows) * loading_lanes), csr.rows, csr.row_start.get(), source.get(),
           source_in_row.get(), matrix_values, values);
  else launch(load_entries, grid_for(csr.entries), csr.entries, source.get(), matrix_values, values);
}

void LevelMatrix::unspill() const
{
  csr.view();
  source.get();
  source_in_row.get();
  slice.get();
  node.get();
  for (const auto *array : {&csr.diagonal, &pattern_row, &own_matrix_row, &own_matrix_column}) array->get();
}

void survey_pattern(const SellHipCsrView *pattern, SellHipSweepSurvey *survey)
{
  const Buffer<Findings> findings(1);
  zero(findings.get(), 1);
  launch(survey_entries, grid_for(SellHipMax(pattern->entries, pattern->rows)), *pattern, findings.get());
  const Findings found = download(findings.get());
  *survey              = {!found.lacks_diagonal, !found.lacks_mirror_image, Index(found.longest_side)};
}

std::optional<LevelMatrix> arrange_by_levels(const SellHipSweepPlan &plan)
{
  const Index rows = plan.pattern.rows;
  LevelMatrix matrix;
  SplitCsr    own_transpose;

  if (!plan.survey.is_symmetric) own_transpose = SplitCsr(plan.pattern, Buffer<Index>(plan.pattern.entries).get());
  const SellHipCsrView transpose = plan.survey.is_symmetric ? plan.pattern : own_transpose.view();
  const Nodes          nodes     = find_nodes(plan);
  const Buffer<Index>  row_level(rows);
  const Index          levels = find_levels(plan, transpose, nodes, row_level.get());
  if (!levels) return {};

  matrix.largest_node = nodes.largest;
  share_out_rows(plan, matrix);
  const Buffer<Index> new_row = sort_rows(rows, nodes, levels, row_level.get(), matrix);
  matrix.csr                  = renumber(transpose, matrix.pattern_row.get(), new_row.get());
  if (plan.row_order) matrix.own_matrix_row = compose(plan.row_order, matrix);
  if (plan.column_order != plan.row_order) matrix.own_matrix_column = compose(plan.column_order, matrix);
  matrix.csr.value = Buffer<Scalar>(matrix.csr.entries);
  link_to_sources(plan.matrix, matrix);
  return matrix;
}

} // namespace sellhip
