// Gaussian elimination within a pattern, in one launch. A wave takes a slice, and a sub-wave a row, which it works on
// in one array and then publishes in another.
#pragma once

#include "device/hip/scalar.h"
#include "device/hip/waits.h"
#include "device/search.h"
#include "factor/hip/levels.h"

namespace sellhip {

struct Elimination {
  Index            rows, slices;
  bool             symmetric;
  const Index     *row_start, *column, *diagonal;
  Scalar          *value, *finished; // the second starts unset
  const Slice     *slice;
  const Index     *pattern_row;
  const NodePlace *node;
  int              width, largest_node; // the first is the lanes to a row
  Real             shift;
  SellHipPivotRule rule;
  unsigned        *ticket;
  int             *alarm;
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
    atomicMax(&tally->precedence, static_cast<unsigned long long>(precedence_of(work.pattern_row[row], work)));
    work.value[diagonal] = pivot += rule.repair;
  }
  if (!(real_part(pivot) > 0)) atomicAdd(real_part(pivot) < 0 ? &tally->negative : &tally->unsigned_valued, 1ull);
  if (pivot != Scalar(real_part(pivot))) atomicAdd(&tally->complex_valued, 1ull);
}

// Turns entry k of the row into its multiplier, and subtracts that multiple of the row above. The lanes walk the shorter
// of the two rows and search the longer, so that one dense row does not cost every other row its length.
__device__ inline void eliminate_entry(const Elimination &work, Index row, Index k)
{
  constexpr int batch = 4, divisor = batch, mirror_image = batch + 1;
  const Index   above = work.column[k], pivot = work.diagonal[above];
  Entries       from = {pivot + 1, work.row_start[above + 1]};
  // By symmetry the finished row above holds what entry k would become, so only U needs updating.
  if (work.symmetric) from.begin = find_column(work, from, row);
  const Entries to        = {work.symmetric ? work.diagonal[row] : k + 1, work.row_start[row + 1]};
  const bool    walk_from = from.end - from.begin <= to.end - to.begin;
  const Entries walked = walk_from ? from : to, searched = walk_from ? to : from;
  Scalar        multiplier = work.value[k];

  for (int64_t first = walked.begin; first == walked.begin || first < walked.end; first += batch * work.width) {
    const bool starts = first == walked.begin;
    Index      source[batch + 2], target[batch];
    Scalar     found[batch + 2], old[batch];
#pragma unroll
    for (int i = 0; i < batch; i++) {
      const int64_t entry   = first + i * work.width + lane_in(work.width);
      const Index   match   = entry < walked.end ? find_column(work, searched, work.column[entry]) : searched.end;
      const bool    matches = match < searched.end && work.column[match] == work.column[entry];
      source[i]             = !matches ? -1 : walk_from ? Index(entry) : match;
      target[i]             = walk_from ? match : Index(entry);
      old[i]                = matches ? work.value[target[i]] : Scalar(0);
    }
    source[divisor]      = starts ? pivot : -1;
    source[mirror_image] = starts && work.symmetric ? from.begin : -1;
    await_all(work.finished, source, found, work.width, work.alarm);
    if (starts && work.symmetric) multiplier = found[mirror_image];
    if (starts && multiplier != Scalar(0)) multiplier = multiplier / found[divisor];
#pragma unroll
    for (int i = 0; i < batch; i++)
      if (source[i] >= 0 && multiplier != Scalar(0)) work.value[target[i]] = old[i] - multiplier * found[i];
  }
  sync_lanes(work.width);
  if (lane_in(work.width) == 0) work.value[k] = multiplier;
}

// U goes first, since others wait for it.
__device__ inline void publish_row(const Elimination &work, Index row)
{
  constexpr int batch = 4;
  const int64_t begin = work.row_start[row];
  for (int64_t last = work.row_start[row + 1] - 1 - lane_in(work.width); last >= begin; last -= batch * work.width) {
    Scalar values[batch];
#pragma unroll
    for (int i = 0; i < batch; i++) values[i] = work.value[SellHipMax(last - i * work.width, begin)];
#pragma unroll
    for (int i = 0; i < batch; i++)
      if (last - i * work.width >= begin) store_fresh(work.finished + last - i * work.width, values[i]);
  }
}

// The rows first take their entries of earlier levels, all at once, and then those within their nodes, in step.
__device__ inline void eliminate_slice(const Elimination &work, Index slice, PivotTally *tally)
{
  const Index first_row = work.slice[slice].first_row, place = lane_in(wave_size()) / work.width;
  const bool has_row = place < work.slice[slice + 1].first_row - first_row, leads = has_row && lane_in(work.width) == 0;
  const Index     row  = first_row + (has_row ? place : 0);
  const NodePlace node = work.node ? work.node[row] : NodePlace{0, 1};
  const Index     head = row - node.place;
  Index           k    = work.row_start[row];

  if (leads) work.value[work.diagonal[row]] += work.shift;
  sync_lanes(wave_size());
  for (; has_row && work.column[k] < head; k++) eliminate_entry(work, row, k);
  for (int c = 0; c < work.largest_node; c++) {
    const bool finishes = has_row && node.place == c;
    sync_lanes(wave_size());
    if (finishes) judge_pivot(work, row, tally);
    sync_lanes(wave_size());
    if (finishes) publish_row(work, row);
    sync_lanes(wave_size());
    if (has_row && node.place > c && work.column[k] == head + c) eliminate_entry(work, row, k++);
  }
}

static __global__ void eliminate_slices(Elimination work, PivotTally *tally)
{
  for_each_ticket(work.ticket, unsigned(SellHipCeilDiv(work.slices, waves_per_block())), [&](unsigned ticket) {
    const int64_t slice = int64_t(ticket) * waves_per_block() + wave_in_block();
    if (slice < work.slices) eliminate_slice(work, Index(slice), tally);
  });
}

} // namespace sellhip
