/* The inverse of the coarsest matrix, by Gauss-Jordan elimination with a launch for each pivot.

   A pivot that is only rounding error is replaced. That is the inverse of the matrix with a spring added at that point,
   which still solves a singular system whose right-hand side is consistent, and has no null space of its own. */
#pragma once

#include "amg/product.h"

typedef struct {
  SellHipCsrView A; /* all of it */
  AmgSplitVector gross;
  SellHipScalar *from, *to; /* dense, by rows */
  SellHipIndex   pivot;
} AmgInversion;

/* `from` is zero before. */
AMG_INLINE void AmgSpreadRow(const AmgInversion *s, int64_t row, AmgTeam team)
{
  AMG_FOR_ENTRIES (k, s->A, row, team) s->from[row * s->A.rows + s->A.column[k]] = s->A.value[k];
}

/* The pivot is the energy of a vector that the eliminated part of its column holds, and has that vector's gross. */
AMG_INLINE SellHipScalar AmgPivot(const AmgInversion *s, AmgTeam team)
{
  const int64_t       n = s->A.rows, p = s->pivot;
  const SellHipScalar pivot = s->from[p * n + p];
  SellHipReal         gross = 0;

  for (int64_t i = team.lane; i < p; i += team.width)
    gross += AmgAbs(s->from[i * n + p] * s->from[p * n + i]) * AmgRe(*AmgSplitEntry(&s->gross, (SellHipIndex)i));
  gross = AmgTeamSum(team, gross) + AmgRe(*AmgSplitEntry(&s->gross, s->pivot));
  if (AmgAbs(pivot) > 64 * AMG_EPSILON * gross) return pivot;
  return gross == 0 ? 1 : AmgRe(s->from[0]) < 0 ? -gross : gross;
}

AMG_INLINE void AmgEliminate(const AmgInversion *s, int64_t i, AmgTeam team)
{
  const int64_t       n = s->A.rows, p = s->pivot;
  const SellHipScalar inverse = 1 / AmgPivot(s, team), factor = i == p ? inverse : -s->from[i * n + p] * inverse;

  for (int64_t j = team.lane; j < n; j += team.width) {
    SellHipScalar value = factor * s->from[p * n + j];

    if (i != p) value += s->from[i * n + j];
    s->to[i * n + j] = j == p ? factor : value;
  }
}
