// A square matrix whose rows and columns are renumbered level by level, for triangular sweeps.
//
// Two nodes that an entry joins, in either direction, keep their order and lie in different levels. So the triangles
// keep their entries, and the one numbering serves both of them and their transposes, forwards or backwards. Each level
// is cut into slices, which are the whole nodes that one wave takes. No lane then depends on another node of its wave.
#pragma once

#include "device/hip/runtime.h"
#include "factor/kernels.h"

#include <optional>
#include <vector>

namespace sellhip {

// Where a row lies in its node.
struct NodePlace {
  uint8_t place : 4, size : 4;
};

// Sorted rows, and the place of each diagonal entry.
struct SplitCsr {
  Index          rows = 0, entries = 0;
  Buffer<Index>  row_start, column, diagonal;
  Buffer<Scalar> value;

  SplitCsr() = default;
  // The transpose of a pattern, whose rows need not be sorted. `source` gets the entry that each one came from.
  SplitCsr(const SellHipCsrView &transpose, Index *source);

  SellHipCsrView view() const { return {rows, rows, entries, row_start.get(), column.get(), value.get()}; }
};

// What one wave takes. It ends where the next starts.
struct Slice {
  Index first_row;
  // A row of a slightly earlier level, going forward and going backward, or -1. Until that is solved it is too soon to
  // poll for the slice's own unknowns.
  Index herald[2];
};

struct LevelMatrix {
  static constexpr uint8_t  short_fill = UINT8_MAX; // the sources of an entry that A lacks
  static constexpr uint32_t long_fill  = UINT32_MAX;

  SplitCsr csr;
  // For each entry, the one of A. If A's rows are short it is counted from the start of its row, to save memory.
  Buffer<uint32_t> source; // of each entry, or of each row's start
  Buffer<uint8_t>  source_in_row;

  Index              slices;
  Buffer<Slice>      slice;
  std::vector<Index> level_start;                     // in slices
  int                lanes_per_row, entries_per_lane; // the second is how many a lane awaits at once
  int                largest_node;
  Buffer<NodePlace>  node; // empty if all are single rows

  // What each row was in the plan's pattern, and in A. Those that would equal the one before them are empty.
  Buffer<Index> pattern_row, own_matrix_row, own_matrix_column;

  const Index      *matrix_row() const { return own_matrix_row.get() ? own_matrix_row.get() : pattern_row.get(); }
  const Index      *matrix_column() const { return own_matrix_column.get() ? own_matrix_column.get() : matrix_row(); }
  Index             levels() const { return Index(level_start.size() - 1); }
  SellHipSweepShape shape() const { return {csr.entries, levels(), largest_node}; }
  // Puts the values of A in the order of `csr`.
  void load_values(const Scalar *matrix_values, Scalar *values) const;
  // Brings back whatever has spilled, so that no part of a matrix in use stays on the host.
  void unspill() const;
};

void survey_pattern(const SellHipCsrView *pattern, SellHipSweepSurvey *survey);
// Nothing if there are more levels than the plan allows.
std::optional<LevelMatrix> arrange_by_levels(const SellHipSweepPlan &plan);

} // namespace sellhip
