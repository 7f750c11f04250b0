/* Smoothed aggregation (Vaněk, Mandel and Brezina, 1996). The modes are the near-null space, stored by rows. */
#pragma once

#include "amg/select.h"

typedef struct {
  AmgRows             strong;
  const SellHipIndex *aggregate; /* for each column; negative if it has none */
  SellHipIndex       *next_aggregate;
} AmgGrowth;

/* A node joins the aggregate of the neighbour on which it depends most. Chance decides between equals. */
AMG_INLINE void AmgGrowAggregates(const AmgGrowth *s, int64_t node, AmgTeam team)
{
  const SellHipCsrView *S     = &s->strong.csr;
  SellHipIndex          found = s->aggregate[node + s->strong.first_own];

  if (found < 0) {
    SellHipReal strongest = 0;

    AMG_FOR_ENTRIES (k, *S, node, team) {
      const SellHipIndex other    = s->aggregate[S->column[k]];
      const uint32_t     chance   = AmgHash(((uint64_t)(s->strong.first_row + node) << 24) + other) >> 22;
      const SellHipReal  strength = AmgAbs(S->value[k]) * (1 + 1e-5f * (float)chance);

      if (other < 0 || strength < strongest || (strength == strongest && other < found)) continue;
      strongest = strength;
      found     = other;
    }
    if (AmgTeamMax(team, strongest) != strongest) found = AMG_FINE;
    found = AmgTeamMax(team, found);
  }
  if (team.lane == 0) s->next_aggregate[node + s->strong.first_own] = found;
}

typedef struct {
  SellHipScalar       *modes;
  SellHipIndex         mode_count, mode;
  const SellHipScalar *vector; /* if NULL, the mode is 1 in each row that is `mode` modulo `period` */
  SellHipIndex         period;
} AmgModeSource;

AMG_INLINE void AmgSetMode(const AmgModeSource *s, int64_t row, AmgTeam team)
{
  const SellHipScalar unit = (SellHipReal)(row % s->period == s->mode % s->period);

  (void)team;
  s->modes[row * s->mode_count + s->mode] = s->vector ? s->vector[row] : unit;
}

/* The modes, cut into a piece for each aggregate. */
typedef struct {
  const SellHipIndex  *aggregate; /* for each of the rank's own nodes */
  const SellHipScalar *modes;
  SellHipIndex         node_size, mode_count;
  SellHipCsrArrays     pieces;
} AmgCutting;

AMG_INLINE void AmgCountPieces(const AmgCutting *s, int64_t row, AmgTeam team)
{
  (void)team;
  s->pieces.row_start[row] = s->aggregate[row / s->node_size] < 0 ? 0 : s->mode_count;
}

AMG_INLINE void AmgListPieces(const AmgCutting *s, int64_t row, AmgTeam team)
{
  AMG_FOR_ENTRIES (k, s->pieces, row, team) {
    const SellHipIndex mode = (SellHipIndex)(k - s->pieces.row_start[row]);

    s->pieces.column[k] = s->aggregate[row / s->node_size] * s->mode_count + mode;
    s->pieces.value[k]  = s->modes[row * s->mode_count + mode];
  }
}

/* A QR factorisation of each aggregate's pieces, by way of their Gram matrix, which may be summed over ranks. */
typedef struct {
  SellHipScalar *gram; /* becomes R */
  SellHipScalar *inverse;
  SellHipIndex   mode_count;
} AmgPieceFactors;

/* A piece that depends on the earlier ones gets a row of zeros in R, and a column of zeros in the inverse. */
AMG_INLINE void AmgFactorPieces(const AmgPieceFactors *s, int64_t aggregate, AmgTeam team)
{
  const int64_t        n = s->mode_count;
  SellHipScalar *const R = s->gram + aggregate * n * n, *const inverse = s->inverse + aggregate * n * n;

  (void)team;
  for (int64_t i = 0; i < n; i++) {
    SellHipReal pivot = AmgRe(R[i * n + i]), scale = 0;

    for (int64_t k = 0; k < i; k++) pivot -= AmgRe(AmgConj(R[k * n + i]) * R[k * n + i]);
    if (pivot > 256 * AMG_EPSILON * AmgRe(R[i * n + i])) scale = 1 / sqrt(pivot);
    for (int64_t j = 0; j < n; j++) {
      SellHipScalar sum = R[i * n + j];

      for (int64_t k = 0; k < i; k++) sum -= AmgConj(R[k * n + i]) * R[k * n + j];
      R[i * n + j] = (j < i ? 0 : scale) * sum;
    }
    for (int64_t j = 0; j < n; j++) {
      SellHipScalar sum = (SellHipReal)(j == i);

      for (int64_t k = j; k < i; k++) sum -= inverse[j * n + k] * R[k * n + i];
      inverse[j * n + i] = scale * sum;
    }
  }
}

/* P = T - damping W A T. A row of T has consecutive columns. One that is empty stays so, however long A's is. */
typedef struct {
  SellHipCsrView       tentative, product;
  const SellHipScalar *weight;
  SellHipReal          damping;
  SellHipCsrArrays     result;
} AmgProlongatorSmoothing;

AMG_INLINE void AmgCountSmoothed(const AmgProlongatorSmoothing *s, int64_t row, AmgTeam team)
{
  (void)team;
  s->result.row_start[row] = AmgRowLength(&s->tentative, row) ? AmgRowLength(&s->product, row) : 0;
}

AMG_INLINE void AmgListSmoothed(const AmgProlongatorSmoothing *s, int64_t row, AmgTeam team)
{
  const SellHipIndex  start = s->tentative.row_start[row], length = AmgRowLength(&s->tentative, row);
  const int64_t       shift  = (int64_t)s->product.row_start[row] - s->result.row_start[row];
  const SellHipScalar factor = -s->damping * s->weight[row];

  AMG_FOR_ENTRIES (k, s->result, row, team) {
    const SellHipIndex column = s->product.column[k + shift], place = column - s->tentative.column[start];
    SellHipScalar      value = factor * s->product.value[k + shift];

    if (0 <= place && place < length) value += s->tentative.value[start + place];
    s->result.column[k] = column;
    s->result.value[k]  = value;
  }
}
