// Finds the nodes of a pattern, and their levels.
#pragma once

#include "factor/hip/levels.h"

namespace sellhip {

struct Nodes {
  Index         count;
  int           largest;
  Buffer<Index> start;         // count + 1 rows
  bool          are_identical; // each node's rows have one pattern
};

Nodes find_nodes(const SellHipSweepPlan &plan);

// Sets the level of each row, which is that of its node, and returns the number of levels, or 0 if the plan allows fewer.
// `transpose` is that of the plan's pattern.
Index find_levels(const SellHipSweepPlan &plan, const SellHipCsrView &transpose, const Nodes &nodes, Index *level);

} // namespace sellhip
