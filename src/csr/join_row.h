/* One row of csr/join.h's work, for every back end. */
#pragma once

#include "csr/kernels.h"

/* The row's runs: some ghosts, its own entries, and the other ghosts. */
typedef struct {
  SellHipIndex whole, own, ghost; /* where it starts in each matrix */
  SellHipIndex below, owned, ghosts;
} SellHipJoinedRow;

static inline SELLHIP_ANYWHERE SellHipJoinedRow SellHipFindJoinedRow(const SellHipJoinArrays *join, int64_t row,
                                                                     bool own_is_known)
{
  const SellHipIndex *known = (own_is_known ? join->own : join->whole).row_start + row;
  SellHipJoinedRow    found;

  found.ghost  = join->ghost.row_start[row];
  found.ghosts = join->ghost.row_start[row + 1] - found.ghost;
  found.own    = own_is_known ? known[0] : known[0] - found.ghost;
  found.whole  = found.own + found.ghost;
  found.owned  = known[1] - known[0] - (own_is_known ? 0 : found.ghosts);
  for (found.below = 0; found.below < found.ghosts; found.below++)
    if (join->ghost.column[found.ghost + found.below] >= join->ghosts_below) break;
  return found;
}

static inline SELLHIP_ANYWHERE void SellHipJoinRow(const SellHipJoinArrays *join, SellHipJoinStep step, int64_t row)
{
  const SellHipCsrArrays whole = join->whole, own = join->own, ghost = join->ghost;
  const SellHipJoinedRow r     = SellHipFindJoinedRow(join, row, step == SELLHIP_JOIN_PATTERN);
  const SellHipIndex     first = r.whole + r.below;

  switch (step) {
  case SELLHIP_JOIN_PATTERN:
    whole.row_start[row + 1] = r.whole + r.owned + r.ghosts;
    for (SellHipIndex k = 0; k < r.owned; k++) whole.column[first + k] = own.column[r.own + k] + join->first_own;
    for (SellHipIndex k = 0; k < r.ghosts; k++)
      whole.column[r.whole + k + (k < r.below ? 0 : r.owned)] =
          ghost.column[r.ghost + k] + (k < r.below ? 0 : join->own_columns);
    break;
  case SELLHIP_JOIN_VALUES:
    for (SellHipIndex k = 0; k < r.owned; k++) whole.value[first + k] = own.value[r.own + k];
    for (SellHipIndex k = 0; k < r.ghosts; k++)
      whole.value[r.whole + k + (k < r.below ? 0 : r.owned)] = ghost.value[r.ghost + k];
    break;
  case SELLHIP_SPLIT_PATTERN:
    own.row_start[row + 1] = r.own + r.owned;
    for (SellHipIndex k = 0; k < r.owned; k++) own.column[r.own + k] = whole.column[first + k] - join->first_own;
    break;
  case SELLHIP_SPLIT_VALUES:
    for (SellHipIndex k = 0; k < r.owned; k++) own.value[r.own + k] = whole.value[first + k];
    for (SellHipIndex k = 0; k < r.ghosts; k++)
      ghost.value[r.ghost + k] = whole.value[r.whole + k + (k < r.below ? 0 : r.owned)];
    break;
  }
}
