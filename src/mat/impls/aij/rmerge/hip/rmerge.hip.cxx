// RMerge on a GPU: bins the rows, and launches each bin's kernels.
#include "mat/impls/aij/rmerge/kernels.h"

#include "device/hip/primitives.h"
#include "mat/impls/aij/rmerge/hip/accumulate.h"
#include "mat/impls/aij/rmerge/hip/bins.h"
#include "mat/impls/aij/rmerge/hip/merge.h"
#include "mat/impls/aij/rmerge/hip/split.h"

#include <vector>

namespace sellhip::rmerge {

struct Plan {
  std::vector<SplitRow>      split_rows; // all of the bin long_row, or none
  Buffer<Index>              row_list;   // bin after bin; none if one bin has every row
  Index                      bin_start[bins + 1] = {};
  mutable Buffer<BitmapHint> hints; // until the columns are written
  Buffer<Tile>               tiles;
  Index                      tile_count    = 0;
  int                        tile_capacity = 0;

  RowList rows_in(int first_bin, int end_bin) const
  {
    return {row_list.get() ? row_list.get() + bin_start[first_bin] : nullptr,
            bin_start[end_bin] - bin_start[first_bin]};
  }
  RowList rows_in(int bin) const { return rows_in(bin, bin + 1); }
  int     first_bitmap() const { return split_rows.empty() ? long_row : heavy_bitmap; }
};

namespace {

struct MergeKernels {
  int width;
  void (*count)(SellHipCsrView, SellHipCsrView, RowList, Index *);
  void (*fill_pattern)(SellHipCsrView, SellHipCsrView, RowList, SellHipProductOutput);
  void (*fill)(SellHipCsrView, SellHipCsrView, RowList, SellHipProductOutput);

  Grid grid(RowList rows) const { return grid_for(int64_t(rows.count) * width, merge_threads); }
};

template <int bin = first_merge>
MergeKernels merge_kernels(int wanted)
{
  if constexpr (bin < last_merge)
    if (wanted != bin) return merge_kernels<bin + 1>(wanted);
  constexpr int width = merge_shape(bin).width, ways = merge_shape(bin).ways;
  return {width, count_by_merging<width, ways>, fill_by_merging<width, ways, false>,
          fill_by_merging<width, ways, true>};
}

template <bool with_columns>
void launch_bitmaps(const Plan &plan, const SellHipCsrView &a, const SellHipCsrView &b, const Index *row_start,
                    Index *result)
{
  const struct {
    int cells, threads;
  } shape_of[first_merge] = {
      {wide_cells, 1024}, {wide_cells, 512}, {wide_cells, 256}, {medium_cells, 64}, {narrow_cells, 64}};

  for (int bin = plan.first_bitmap(); bin < first_merge; bin++) {
    const RowList rows  = plan.rows_in(bin);
    const int     cells = int(SellHipMin(shape_of[bin].cells, SellHipCeilDiv(b.columns, Cell::columns)));
    launch(find_pattern<with_columns>, {rows.count, shape_of[bin].threads, bitmap_bytes(cells, with_columns)}, a, b,
           rows, plan.hints.get(), cells, row_start, result);
  }
}

// For kernels that loop over the rows and end in an atomic sum.
Grid resident_grid(int64_t threads, int blocks_per_multiprocessor)
{
  return {SellHipMin(SellHipCeilDiv(threads, bin_threads), properties().multiprocessors * blocks_per_multiprocessor),
          bin_threads};
}

// Each split row has launches of its own, which pays for a few. G B must stay small beside the operands.
void split_long_rows(Plan &plan, const SellHipCsrView &a, const SellHipCsrView &b, const Tally &tally)
{
  const int64_t count = int64_t(tally.rows_in[long_row]);
  int64_t       terms = 0, room = SellHipMin((int64_t(a.entries) + b.entries) / 2 + long_row_terms, SELLHIP_INDEX_MAX);
  if (count > max_split_rows) return;
  for (int i = 0; i < count; i++) terms += tally.long_rows[i].terms.size();
  if (terms < count * count * long_row_terms / 2) return;
  for (int i = 0; i < count && room >= 0; i++)
    room -= plan.split_rows.emplace_back(a, b, tally.long_rows[i].row, tally.long_rows[i].terms).scratch_entries();
  if (room < 0) plan.split_rows.clear();
}

void bin_rows(Plan &plan, const SellHipCsrView &a, const SellHipCsrView &b, uint8_t *bin_of, Index *row_length,
              Tally *tally)
{
  int width = 1;
  while (width < min_wave_size && int64_t(a.rows) * width * 8 < a.entries) width *= 2;
  plan.hints = Buffer<BitmapHint>(a.rows);
  launch(classify_rows, resident_grid(int64_t(a.rows) * width, 8), a, b, width, bin_of, plan.hints.get(), row_length,
         tally);

  const Tally found = download(tally);
  bool        mixed = false;
  for (int bin = 0; bin < bins; bin++) {
    plan.bin_start[bin + 1] = plan.bin_start[bin] + Index(found.rows_in[bin]);
    mixed |= found.rows_in[bin] > 0 && Index(found.rows_in[bin]) < a.rows;
  }
  if (plan.bin_start[first_merge] == 0) plan.hints = {};
  split_long_rows(plan, a, b, found);
  if (!mixed) return;
  plan.row_list = Buffer<Index>(a.rows);
  launch(list_rows, grid_for(a.rows, 1024), a.rows, bin_of, tally, plan.row_list.get());
}

// Small tiles let more waves run at once, and each cut repeats the searches in B. So the average row just fits.
void plan_tiles(Plan &plan, const Index *row_start, int64_t accumulated_entries)
{
  const RowList rows = plan.rows_in(plan.first_bitmap(), first_merge);
  if (rows.count == 0) return;
  const int64_t wanted = SellHipCeilDiv(accumulated_entries * 3 / 2 / rows.count + 1, 64) * 64;
  plan.tile_capacity   = int(SellHipMin(SellHipMax(wanted, 128), 512));

  const Buffer<Index> first_tile(size_t(rows.count) + 1);
  launch(count_tiles, grid_for(int64_t(rows.count) + 1), rows, row_start, plan.tile_capacity, first_tile.get());
  exclusive_scan(first_tile.get(), first_tile.get(), size_t(rows.count) + 1);
  plan.tile_count = download(first_tile.get() + rows.count);
  plan.tiles      = Buffer<Tile>(plan.tile_count);
  launch(cut_tiles, grid_for(rows.count, 64), rows, row_start, first_tile.get(), plan.tiles.get());
}

} // namespace

std::shared_ptr<Plan> make_plan(const SellHipCsrView &a, const SellHipCsrView &b, Index *row_start,
                                SellHipProductCounts &counts)
{
  auto                  plan = std::make_shared<Plan>();
  const Buffer<uint8_t> bin_of(a.rows);
  const Buffer<Tally>   tally(1);
  Index *const          row_length = row_start; // until the scan

  zero(tally.get(), 1);
  zero(row_length + a.rows, 1);
  bin_rows(*plan, a, b, bin_of.get(), row_length, tally.get());
  for (SplitRow &row : plan->split_rows) row.count(a, b, row_length);
  launch_bitmaps<false>(*plan, a, b, nullptr, row_length);
  for (int bin = last_merge; bin >= first_merge; bin--) {
    const MergeKernels kernels = merge_kernels(bin);
    launch(kernels.count, kernels.grid(plan->rows_in(bin)), a, b, plan->rows_in(bin), row_length);
  }
  launch(total_lengths, resident_grid(a.rows, 2), a.rows, bin_of.get(), row_length, tally.get());

  const Tally found                       = download(tally.get());
  counts.entries                          = int64_t(found.entries);
  counts.multiplications                  = int64_t(found.multiplications);
  counts.rows_by[SELLHIP_ROW_COPIED]      = plan->rows_in(scaled_copy, bins).count;
  counts.rows_by[SELLHIP_ROW_MERGED]      = plan->rows_in(first_merge, scaled_copy).count;
  counts.rows_by[SELLHIP_ROW_ACCUMULATED] = plan->rows_in(plan->first_bitmap(), first_merge).count;
  counts.rows_by[SELLHIP_ROW_SPLIT]       = int64_t(plan->split_rows.size());
  if (counts.entries > SELLHIP_INDEX_MAX) return plan;

  exclusive_scan(row_length, row_start, size_t(a.rows) + 1);
  plan_tiles(*plan, row_start, int64_t(found.accumulated_entries));
  for (SplitRow &row : plan->split_rows) row.place(row_start);
  return plan;
}

void fill_rows(const Plan &plan, const SellHipCsrView &a, const SellHipCsrView &b, const SellHipProductOutput &c)
{
  const int wave = properties().wave_size;

  for (const SplitRow &row : plan.split_rows) row.fill(a, b, c);
  if (!c.has_columns) launch_bitmaps<true>(plan, a, b, c.row_start, c.column);
  plan.hints = {};
  if (c.value) {
    const int waves   = 2;
    Grid      grid    = grid_for(int64_t(plan.tile_count) * wave, waves * wave);
    grid.shared_bytes = waves * Accumulator::bytes(plan.tile_capacity, wave);
    launch(accumulate, grid, a, b, plan.tiles.get(), plan.tile_count, plan.tile_capacity, c);
  }
  for (int bin = last_merge; bin >= first_merge; bin--) {
    const MergeKernels kernels = merge_kernels(bin);
    launch(c.value ? kernels.fill : kernels.fill_pattern, kernels.grid(plan.rows_in(bin)), a, b, plan.rows_in(bin), c);
  }
  const RowList copies = plan.rows_in(scaled_copy);
  launch(fill_by_copying, grid_for(int64_t(copies.count) * wave), a, b, copies, c);
}

namespace {

using Handle = std::shared_ptr<Plan>;

void count(const SellHipCsrView *a, const SellHipCsrView *b, Index *row_start, SellHipProductCounts *counts,
           SellHipProductPlan **plan)
{
  *plan = reinterpret_cast<SellHipProductPlan *>(new Handle(make_plan(*a, *b, row_start, *counts)));
}

void fill(SellHipProductPlan *plan, const SellHipCsrView *a, const SellHipCsrView *b, const SellHipProductOutput *c)
{
  fill_rows(**reinterpret_cast<Handle *>(plan), *a, *b, *c);
}

void release(SellHipProductPlan *plan)
{
  delete reinterpret_cast<Handle *>(plan);
}

} // namespace
} // namespace sellhip::rmerge

SellHipProductKernels sellhip::rmerge_kernels = {entry<rmerge::count>, entry<rmerge::fill>, rmerge::release};
