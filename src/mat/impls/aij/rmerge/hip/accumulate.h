// The values of a row whose pattern is known. The row is cut into tiles that fit in shared memory, and a wave adds up
// each tile's products in the order of the row of A, so the bits do not depend on the cut.
#pragma once

#include "device/search.h"
#include "mat/impls/aij/rmerge/hip/rows.h"

namespace sellhip::rmerge {

struct Tile {
  Index row;
  Range entries; // of C
};

__device__ inline Index tiles_in(Range row, int capacity)
{
  return Index(SellHipCeilDiv(row.size(), capacity));
}

// The list ends in a 0, which a scan turns into the total.
__global__ void count_tiles(RowList rows, const Index *row_start, int capacity, Index *tiles)
{
  const int64_t item = thread_in_grid();
  if (item <= rows.count) tiles[item] = item < rows.count ? tiles_in(row_of(row_start, rows[item]), capacity) : 0;
}

__global__ void cut_tiles(RowList rows, const Index *row_start, const Index *first_tile, Tile *tiles)
{
  const int64_t item = thread_in_grid();
  if (item >= rows.count) return;
  const Index row = rows[item], count = first_tile[item + 1] - first_tile[item];
  Range       rest = row_of(row_start, row);
  for (Index i = 0; i < count; i++) {
    const Index end             = rest.begin + rest.size() / (count - i);
    tiles[first_tile[item] + i] = {row, {rest.begin, end}};
    rest.begin                  = end;
  }
}

// The part of a row of B that falls in the tile. A wave lays its runs end to end, and numbers their entries.
struct alignas(16) Run {
  Scalar scale;
  Index  offset; // from an entry's number to its position in B
  int    end;    // the next run's first number
};

// A wave's shared memory.
struct Accumulator {
  Run    *run;
  Scalar *value;
  Index  *column;
  int     size;

  static constexpr SELLHIP_ANYWHERE size_t bytes(int capacity, int wave)
  {
    return wave * sizeof(Run) + capacity * (sizeof(Scalar) + sizeof(Index));
  }
};

// Takes a run from each of the first wave_size() `terms` of A, and returns their total length.
__device__ inline int gather_runs(const SellHipCsrView &a, const SellHipCsrView &b, Range terms, bool whole_row,
                                  const Accumulator &tile)
{
  const int lane  = lane_in(wave_size());
  Range     from  = {0, 0};
  Scalar    scale = 0;
  if (lane < terms.size()) {
    from  = row_of(b.row_start, load_cached(a.column + terms.begin + lane));
    scale = load_cached(a.value + terms.begin + lane);
  }
  if (!whole_row) {
    // The searches for both ends go side by side, to overlap their loads.
    const Index first = tile.column[0], last = tile.column[tile.size - 1];
    Index       low = from.begin, high = from.begin, left = from.size();
    for (; left > 1; left -= left / 2) {
      const Index at_low = load_cached(b.column + low + left / 2), at_high = load_cached(b.column + high + left / 2);
      if (at_low < first) low += left / 2;
      if (at_high <= last) high += left / 2;
    }
    if (left) from = {low + (load_cached(b.column + low) < first), high + (load_cached(b.column + high) <= last)};
  }
  const int      length = int(from.size()), end = running_total(length);
  const uint64_t kept = ballot(length > 0, wave_size());
  if (length > 0) tile.run[__popcll(kept & ((uint64_t(1) << lane) - 1))] = {scale, from.end - end, end};
  sync_lanes(wave_size());
  return shuffle(end, wave_size() - 1, wave_size());
}

// Lanes load and search for two products each, of whichever runs. Only the additions go run by run, since two runs
// may meet in a column.
__device__ inline void add_runs(const SellHipCsrView &b, int products, const Accumulator &tile)
{
  constexpr int batch = 2;

  int current = 0;
  Run run     = tile.run[0];
  for (int done = 0; done < products; done += batch * wave_size()) {
    int    owner[batch], place[batch];
    Index  column[batch];
    Scalar value[batch], scale[batch];
#pragma unroll
    for (int i = 0; i < batch; i++) {
      const int number = min(done + i * wave_size() + lane_in(wave_size()), products - 1);
      while (run.end <= number) run = tile.run[++current];
      owner[i]  = current;
      scale[i]  = run.scale;
      column[i] = load_cached(b.column + (run.offset + number));
      value[i]  = load_cached(b.value + (run.offset + number));
    }
    find_places(tile.column, tile.size, column, place);
#pragma unroll
    for (int i = 0; i < batch; i++) {
      if (done + i * wave_size() >= products) break;
      const int first = shuffle(owner[i], 0, wave_size()), last = shuffle(owner[i], wave_size() - 1, wave_size());
      const int mine = done + i * wave_size() + lane_in(wave_size()) < products ? owner[i] : -1;
#pragma unroll 1
      for (int turn = first; turn <= last; turn++) {
        if (turn == mine) tile.value[place[i]] += scale[i] * value[i];
        sync_lanes(wave_size());
      }
    }
  }
}

__global__ __launch_bounds__(256) void accumulate(SellHipCsrView a, SellHipCsrView b, const Tile *tiles, Index count,
                                                  int capacity, SellHipProductOutput c)
{
  const int64_t item = thread_in_grid() / wave_size();
  if (item >= count) return;
  const int   lane    = lane_in(wave_size());
  const Range entries = tiles[item].entries;
  Range       terms   = row_of(a.row_start, tiles[item].row);
  const bool  whole   = row_of(c.row_start, tiles[item].row).size() == entries.size();

  Accumulator tile;
  tile.run =
      reinterpret_cast<Run *>(dynamic_shared<char>() + wave_in_block() * Accumulator::bytes(capacity, wave_size()));
  tile.value  = reinterpret_cast<Scalar *>(tile.run + wave_size());
  tile.column = reinterpret_cast<Index *>(tile.value + capacity);
  tile.size   = int(entries.size());
#pragma unroll 4
  for (int i = lane; i < tile.size; i += wave_size()) {
    tile.column[i] = load_streaming(c.column + entries.begin + i);
    tile.value[i]  = 0;
  }
  sync_lanes(wave_size());

  for (; terms.size() > 0; terms.begin += min(terms.size(), Index(wave_size()))) {
    const int products = gather_runs(a, b, terms, whole, tile);
    if (products > 0) add_runs(b, products, tile);
  }
  for (int i = lane; i < tile.size; i += wave_size()) c.value[entries.begin + i] = tile.value[i];
}

} // namespace sellhip::rmerge
