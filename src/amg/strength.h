/* The strong couplings of a matrix: those that reach a share of the largest in their row. */
#pragma once

#include "amg/product.h"

typedef struct {
  SellHipScalar scale;      /* -1 / the diagonal */
  SellHipReal   excess;     /* the row's sum, over its diagonal */
  float         cutoff;     /* 0 if nothing is strong */
  bool          alternates; /* smooth errors change sign across the couplings that have the diagonal's */
} AmgRowStrength;

typedef struct {
  AmgRows     A;
  SellHipReal threshold;
  /* By sign, only couplings that oppose the diagonal count, and the result holds their ratios to it. Otherwise the
     result is the matrix with its weak couplings added to the diagonal. */
  bool by_sign;
  /* A longer row is left to the smoother, since interpolating it would fill the coarse levels. */
  int64_t longest_row;
  /* Unless NULL, the mode stands for the constant, and couplings between different fields are ignored. */
  AmgSplitVector mode, field;

  AmgRowStrength  *row;
  SellHipCsrArrays strong;
  SellHipIndex    *influence; /* for each column, counts the rows in which it is strong */
} AmgStrength;

AMG_INLINE SellHipScalar AmgModeAt(const AmgStrength *s, int64_t column)
{
  return s->mode.own ? *AmgSplitEntry(&s->mode, (SellHipIndex)column) : (SellHipScalar)1;
}

AMG_INLINE SellHipScalar AmgCoupling(const AmgStrength *s, int64_t self, int64_t k)
{
  const SellHipIndex column = s->A.csr.column[k];

  if (s->field.own && *AmgSplitEntry(&s->field, column) != *AmgSplitEntry(&s->field, (SellHipIndex)self)) return 0;
  return s->A.csr.value[k] * AmgModeAt(s, column);
}

AMG_INLINE SellHipReal AmgStrengthOf(const AmgStrength *s, const AmgRowStrength *row, SellHipScalar coupling)
{
  if (!s->by_sign) return AmgAbs(row->scale * coupling);
  return row->alternates ? fabs(AmgRe(row->scale * coupling)) : AmgRe(row->scale * coupling);
}

/* Stretched finite elements have couplings across the stretch that only offset others of the wrong sign, so a coupling
   must also match the largest of those. The last factor keeps rounding from deciding about one just at the cutoff. */
AMG_INLINE SellHipReal AmgCutoff(SellHipReal threshold, SellHipReal largest, SellHipReal contrary)
{
  const SellHipReal usual  = (threshold + AMG_EPSILON) * largest,
                    offset = contrary < largest / 2 ? contrary : largest / 2;

  return (usual > offset ? usual : offset) * 0.9999f;
}

/* Whether the row nearly sums to zero with its couplings' signs made to oppose the diagonal, and not as they are. */
AMG_INLINE bool AmgAlternates(SellHipReal excess, SellHipReal norm)
{
  return norm < 1.1f && 4 * fabs(1 - norm) < excess - 0.1f;
}

/* A row whose diagonal outweighs the rest tenfold needs no coarse level. */
AMG_INLINE void AmgCountStrong(const AmgStrength *s, int64_t row, AmgTeam team)
{
  const int64_t       self     = row + s->A.first_own;
  const SellHipScalar diagonal = AmgDiagonal(&s->A, row, team) * AmgModeAt(s, self);
  AmgRowStrength      found    = {0, 0, 0, false};
  SellHipReal         largest = 0, contrary = 0, norm = 0;
  SellHipIndex        count = 0;

  if (diagonal != 0 && AmgRowLength(&s->A.csr, row) <= s->longest_row) {
    found.scale = -1 / diagonal;
    AMG_FOR_ENTRIES (k, s->A.csr, row, team) {
      const SellHipScalar coupling = AmgCoupling(s, self, k);
      const SellHipReal   strength = s->A.csr.column[k] == self ? 0 : AmgStrengthOf(s, &found, coupling);

      found.excess -= AmgRe(found.scale * coupling);
      norm += fabs(strength);
      largest  = strength > largest ? strength : largest;
      contrary = -strength > contrary ? -strength : contrary;
    }
    found.excess = AmgTeamSum(team, found.excess);
    norm         = AmgTeamSum(team, norm);
    largest      = AmgTeamMax(team, largest);
    contrary     = AmgTeamMax(team, contrary);
    if (s->by_sign && AmgAlternates(found.excess, norm)) {
      found.alternates = true;
      found.excess     = 1 - norm;
      largest          = largest > contrary ? largest : contrary;
      contrary         = 0;
    }
    if (norm > 0.1f) found.cutoff = (float)AmgCutoff(s->threshold, largest, contrary);
  }
  if (found.cutoff > 0) {
    AMG_FOR_ENTRIES (k, s->A.csr, row, team)
      count +=
          s->A.csr.column[k] == self ? !s->by_sign : AmgStrengthOf(s, &found, AmgCoupling(s, self, k)) >= found.cutoff;
    count = AmgTeamSum(team, count);
  }
  if (team.lane) return;
  s->row[row]              = found;
  s->strong.row_start[row] = count;
}

AMG_INLINE void AmgListStrong(const AmgStrength *s, int64_t row, AmgTeam team)
{
  const AmgRowStrength found = s->row[row];
  const int64_t        self = row + s->A.first_own, end = s->A.csr.row_start[row + 1];
  int64_t              next = s->strong.row_start[row], diagonal_place = -1;
  SellHipScalar        lumped = 0;

  if (!(found.cutoff > 0)) return;
  AMG_FOR_ENTRIES_IN_STEP (k, end, s->A.csr, row, team) {
    const SellHipIndex  column    = k < end ? s->A.csr.column[k] : -1;
    const SellHipScalar coupling  = k < end ? AmgCoupling(s, self, k) : (SellHipScalar)0;
    const bool          is_strong = column != self && AmgStrengthOf(s, &found, coupling) >= found.cutoff;
    const bool          is_kept   = is_strong || (column == self && !s->by_sign);
    const int64_t       place     = AmgTeamPlace(team, is_kept, &next);

    if (is_kept) s->strong.column[place] = column;
    if (is_strong) {
      s->strong.value[place] = s->by_sign ? (SellHipScalar)AmgRe(found.scale * coupling) : s->A.csr.value[k];
      AmgAtomicAddIndex(s->influence + column, 1);
    } else if (!s->by_sign) {
      lumped += coupling;
      if (is_kept) diagonal_place = place;
    }
  }
  if (s->by_sign) return;
  lumped = AmgTeamSum(team, lumped);
  if (diagonal_place >= 0) s->strong.value[diagonal_place] = lumped / AmgModeAt(s, self);
}

/* to[index[i]] += term[i], which brings the influence of ghosts to their owners. */
typedef struct {
  const SellHipIndex *index, *term;
  SellHipIndex       *to;
} AmgIndexSums;

AMG_INLINE void AmgAddIndexTerm(const AmgIndexSums *s, int64_t i, AmgTeam team)
{
  (void)team;
  AmgAtomicAddIndex(s->to + s->index[i], s->term[i]);
}
