// Gaussian elimination within a pattern, in place. A sub-wave takes a row, and the rows of a level go together.
#pragma once

#include "device/hip/lanes.h"
#include "device/hip/scalar.h"
#include "device/search.h"
#include "factor/kernels.h"

namespace sellhip {

struct Elimination {
  Index            rows;
  bool             symmetric;
  const Index     *row_start, *column, *diagonal;
  Scalar          *value;
  const Index     *level_start, *rows_by_level;
  int              width; // lanes to a row
  Real             shift;
  SellHipPivotRule rule;
};

// Starts as zeros. Only what is rare is counted, to spare the atomics.
struct PivotTally {
  unsigned long long bad, negative, unsigned_valued, complex_valued;
  unsigned long long precedence; // of the bad row to report; see precedence_of()
};

// Its own inverse. The highest is reported.
SELLHIP_ANYWHERE inline Index precedence_of(Index row, const Elimination &work)
{
  return work.rule.report_last ? row : work.rows - 1 - row;
}

struct Entries {
  Index begin, end;
};

// The first of the entries that is not to the left of `column`.
__device__ inline Index find_column(const Elimination &work, Entries entries, Index column)
{
  return entries.begin + SellHipCountBelow(work.column + entries.begin, entries.end - entries.begin, column);
}

// Subtracts `multiplier` times the entries `from` from those of `to` in the same columns. The lanes walk the shorter
// and search the longer, so that one dense row does not cost every other row its length.
__device__ inline void subtract_row(const Elimination &work, Scalar multiplier, Entries from, Entries to)
{
  const bool    walk_from = from.end - from.begin <= to.end - to.begin;
  const Entries walked = walk_from ? from : to, searched = walk_from ? to : from;
  for (int64_t k = int64_t(walked.begin) + lane_in(work.width); k < walked.end; k += work.width) {
    const Index match = find_column(work, searched, work.column[k]);
    if (match < searched.end && work.column[match] == work.column[k])
      work.value[walk_from ? match : k] -= multiplier * work.value[walk_from ? k : match];
  }
}

__device__ inline void judge_pivot(const Elimination &work, Index row, PivotTally *tally)
{
  const SellHipPivotRule &rule     = work.rule;
  const Index             diagonal = work.diagonal[row];
  Real                    rest     = 0;
  if (rule.relative != 0) {
    const int64_t begin = work.symmetric ? diagonal : work.row_start[row];
    for (int64_t k = begin + lane_in(work.width); k < work.row_start[row + 1]; k += work.width)
      if (k != diagonal) rest += magnitude(work.value[k]);
    rest = sum_lanes(rest, work.width);
  }
  if (lane_in(work.width) != 0) return;

  Scalar pivot = work.value[diagonal];
  if ((rule.signed_size ? real_part(pivot) : magnitude(pivot)) <= rule.absolute + rule.relative * rest) {
    atomicAdd(&tally->bad, 1ull);
    atomicMax(&tally->precedence, static_cast<unsigned long long>(precedence_of(row, work)));
    work.value[diagonal] = pivot += rule.repair;
  }
  if (!(real_part(pivot) > 0)) atomicAdd(real_part(pivot) < 0 ? &tally->negative : &tally->unsigned_valued, 1ull);
  if (pivot != Scalar(real_part(pivot))) atomicAdd(&tally->complex_valued, 1ull);
}

__device__ inline void eliminate_row(const Elimination &work, Index row, PivotTally *tally)
{
  const Index diagonal = work.diagonal[row], end = work.row_start[row + 1];
  const bool  leader = lane_in(work.width) == 0;
  if (leader) work.value[diagonal] += work.shift;
  for (Index k = work.row_start[row]; k < diagonal; k++) {
    const Index above = work.column[k], pivot = work.diagonal[above];
    Entries     from = {pivot + 1, work.row_start[above + 1]};
    // By symmetry the finished row above holds what entry k would become, so only U needs updating.
    if (work.symmetric) from.begin = find_column(work, from, row);
    sync_lanes(work.width);
    Scalar multiplier = work.value[work.symmetric ? from.begin : k];
    if (multiplier != Scalar(0)) multiplier = multiplier / work.value[pivot];
    sync_lanes(work.width);
    if (leader) work.value[k] = multiplier;
    if (multiplier != Scalar(0)) subtract_row(work, multiplier, from, {work.symmetric ? diagonal : k + 1, end});
  }
  sync_lanes(work.width);
  judge_pivot(work, row, tally);
}

// Takes one level with any number of blocks, or a run of levels with one block.
static __global__ void eliminate_levels(Elimination work, Index first_level, Index end_level, PivotTally *tally)
{
  const int64_t sub_waves = int64_t(gridDim.x) * blockDim.x / work.width;
  for (Index level = first_level; level < end_level; level++) {
    if (level > first_level) __syncthreads();
    const Index end = work.level_start[level + 1];
    for (int64_t i = work.level_start[level] + thread_in_grid() / work.width; i < end; i += sub_waves)
      eliminate_row(work, work.rows_by_level[i], tally);
  }
}

} // namespace sellhip
