/* The diagonal matrix W of a smoother, whose steps are x += damping W (b - A x), and the spectral radius of W A. */
#pragma once

#include "amg/product.h"

typedef enum {
  AMG_BY_DIAGONAL,
  AMG_BY_ROW_NORM,        /* the radius is at most 1 */
  AMG_BY_RELAXED_ROW_NORM /* at most 1.5, and a row without couplings is solved exactly */
} AmgWeighting;

/* A row's gross is what its diagonal would be if nothing had cancelled in the Galerkin products. What is small beside
   it is rounding error, as where a coarse point stands for all of a floating body. */
typedef struct {
  AmgRows        A;
  AmgWeighting   weighting;
  bool           is_finest; /* then the gross is written */
  SellHipScalar *gross, *weight;
  AmgCount      *exceeds_single; /* set if the range of single precision is too small */
} AmgWeights;

AMG_INLINE void AmgWeighRow(const AmgWeights *s, int64_t row, AmgTeam team)
{
  SellHipScalar diagonal = 0;
  SellHipReal   norm     = 0;

  AMG_FOR_ENTRIES (k, s->A.csr, row, team) {
    norm += AmgAbs(s->A.csr.value[k]);
    if (s->A.csr.column[k] == row + s->A.first_own) diagonal = s->A.csr.value[k];
  }
  diagonal = AmgTeamSum(team, diagonal);
  norm     = AmgTeamSum(team, norm);
  if (team.lane) return;

  const SellHipReal size  = AmgAbs(diagonal);
  SellHipReal       share = 1;

  if (s->is_finest) s->gross[row] = size;
  s->weight[row] = 0;
  if (norm > 1e37f) *s->exceeds_single = 1;
  if (size <= 16 * AMG_EPSILON * AmgRe(s->gross[row])) return;
  if (size < 1e-28f) *s->exceeds_single = 1;
  if (s->weighting == AMG_BY_ROW_NORM) share = size / norm;
  if (s->weighting == AMG_BY_RELAXED_ROW_NORM && 1.5f * size < norm) share = 1.5f * size / norm;
  s->weight[row] = share / diagonal;
}

/* y = |A|^2 x, entry by entry, which with the restriction gives the next level's gross. */
AMG_INLINE void AmgMultiplyBySquares(const AmgProduct *s, int64_t row, AmgTeam team)
{
  SellHipReal sum = 0;

  AMG_FOR_ENTRIES (k, s->A, row, team)
    sum += AmgRe(s->A.value[k] * AmgConj(s->A.value[k])) * AmgRe(s->x.own[s->A.column[k]]);
  sum = AmgTeamSum(team, sum);
  if (team.lane == 0) *AmgSplitEntry(&s->y, (SellHipIndex)row) = sum;
}

/* Two iterates of the power method. */
typedef struct {
  SellHipIndex         rows, first_row;
  const SellHipScalar *weight;
  SellHipScalar       *x, *y;
  int64_t              part_length;
  double              *squares; /* of x and of y, for each part, in the norm in which W A is symmetric */
} AmgPowers;

AMG_INLINE void AmgStartPowers(const AmgPowers *s, int64_t row, AmgTeam team)
{
  (void)team;
  s->x[row] = (SellHipReal)((AmgHash(s->first_row + row) / 4294967296.0 - 0.5) * sqrt(AmgAbs(s->weight[row])));
}

AMG_INLINE void AmgMeasurePowers(const AmgPowers *s, int64_t part, AmgTeam team)
{
  const int64_t end = SellHipMin((part + 1) * s->part_length, s->rows);
  double        x = 0, y = 0;

  for (int64_t row = part * s->part_length + team.lane; row < end; row += team.width) {
    const double weight = AmgAbs(s->weight[row]);

    if (weight == 0) continue;
    x += AmgRe(s->x[row] * AmgConj(s->x[row])) / weight;
    y += AmgRe(s->y[row] * AmgConj(s->y[row])) / weight;
  }
  x = AmgTeamSum(team, x);
  y = AmgTeamSum(team, y);
  if (team.lane) return;
  s->squares[2 * part]     = x;
  s->squares[2 * part + 1] = y;
}
