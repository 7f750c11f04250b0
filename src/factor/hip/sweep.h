// A triangular solve. With T the strict lower triangle, or going backward the upper one, it finds
//
//   y = (1 - omega) previous + S (b - T y)
//
// where S is the identity, omega / (diagonal + shift), or the inverses of the nodes' diagonal blocks, which T then lacks.
#pragma once

#include "factor/hip/levels.h"

namespace sellhip {

// One matrix of a sweep. A table of these is compared as bytes, so it has no padding.
struct SweepPart {
  const Index     *row_start, *column, *diagonal;
  const Slice     *slice;
  const Scalar    *value;
  const NodePlace *node;
  const Index     *b_row = nullptr, *x_row = nullptr;   // where each row is in b and in x; NULL for level order
  Index            slices, levels, rows, first_row = 0; // the last is where the part starts in every vector
  int              lanes_per_row, entries_per_lane, largest_node, has_unit_diagonal = false;

  // `csr` is the matrix's own, or its transpose.
  SweepPart(const LevelMatrix &matrix, const SplitCsr &csr);
};

// Its vectors are in level order, but for b and x.
struct Sweep {
  bool          backward;
  const Scalar *b;
  Scalar       *x     = nullptr; // gets y too, if there is one
  Real          omega = 1, shift = 0;
  const Scalar *previous  = nullptr;
  const Scalar *inverses  = nullptr; // for each row, `largest_node` entries
  Scalar       *remainder = nullptr; // gets b - T y
};

// Keeps the parts of a block diagonal matrix on the device, for as long as they stay the same.
struct SweepTable {
  std::vector<SweepPart> host;
  Buffer<SweepPart>      device;
};

// The blocks for a kernel that takes these parts by ticket, a slice to a wave. Enough should run ahead to have loaded
// their rows when their level comes. More only slow the others by polling.
Grid waiting_grid(const SweepPart *parts, size_t count, int levels_ahead);

// These return y.
Buffer<Scalar> run_sweep(const LevelMatrix &matrix, const SweepPart &part, const Sweep &sweep);
Buffer<Scalar> run_sweep(std::vector<SweepPart> parts, SweepTable &table, const Sweep &sweep);
// Solves with the product of two triangles, one of which has a unit diagonal.
void run_both_sweeps(const LevelMatrix &matrix, const SweepPart &forward, const SweepPart &backward, const Scalar *b,
                     Scalar *x);

} // namespace sellhip
