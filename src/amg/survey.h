/* What the user's matrix is like: whether it can be used, how symmetric it is, and how much it has changed. */
#pragma once

#include "amg/rows.h"
#include "device/search.h"

typedef struct {
  AmgCount not_finite, zero_diagonal; /* the rows from the first such one to the last of the rank */
  AmgCount changed_rows;

  /* Over a sample of the couplings. Each adds up to AMG_WHOLLY to each sum. */
  AmgCount couplings, one_way, not_real;
  AmgCount asymmetry, scaled_asymmetry; /* the second is that of the rows divided by their diagonals */
  AmgCount lopsided, scaled_lopsided;   /* where a coupling is over eight times its counterpart */

  /* Over the rows of that sample, likewise. */
  AmgCount rows;
  AmgCount contrary;       /* the share of the couplings' size that has the diagonal's sign */
  AmgCount cancelled_bits; /* by which the row's sum is less than its diagonal, in full for each bit */
} AmgFindings;

enum { AMG_WHOLLY = 1 << 16, AMG_SAMPLED_PER_ROW = 32, AMG_LOPSIDED = AMG_WHOLLY * 7 / 9 };

/* A row's signature is its direction, projected on random signs. It ignores the row's scale, and moves by about as much
   as the proportions of its couplings and its diagonal dominance do. */
typedef struct {
  AmgRows      A;
  const float *old_signature; /* may be NULL */
  float       *signature;
  AmgFindings *findings;
  int64_t      sample_stride;

  /* For each row, and for each ghost, its largest coupling to another rank, and that over its diagonal. */
  SellHipBlock outward, ghosts_outward;
} AmgSurvey;

AMG_INLINE bool AmgIsGhost(const AmgRows *A, int64_t column)
{
  return column < A->first_own || column >= A->first_own + A->csr.rows;
}

AMG_INLINE void AmgMeasureOutward(const AmgSurvey *s, int64_t row, AmgTeam team)
{
  const SellHipReal diagonal = AmgAbs(AmgDiagonal(&s->A, row, team));
  SellHipReal       largest  = 0;

  AMG_FOR_ENTRIES (k, s->A.csr, row, team)
    if (AmgIsGhost(&s->A, s->A.csr.column[k])) largest = fmax(largest, AmgAbs(s->A.csr.value[k]));
  largest = AmgTeamMax(team, largest);
  if (team.lane) return;
  *SellHipBlockEntry(s->outward, row, 0) = largest;
  *SellHipBlockEntry(s->outward, row, 1) = diagonal > 0 ? largest / diagonal : 0;
}

AMG_INLINE void AmgSurveyRow(const AmgSurvey *s, int64_t row, AmgTeam team)
{
  const SellHipScalar diagonal = AmgDiagonal(&s->A, row, team);
  const SellHipScalar scale    = diagonal == 0 ? diagonal : 1 / diagonal;
  SellHipReal         sum = 0, squares = 0, projection = 0;
  int                 not_finite = 0;

  AMG_FOR_ENTRIES (k, s->A.csr, row, team) {
    const SellHipReal ratio = AmgRe(s->A.csr.value[k] * scale);

    not_finite |= !(AmgAbs(s->A.csr.value[k]) <= AMG_LARGEST);
    if (s->A.csr.column[k] == row + s->A.first_own) continue;
    sum += fabs(ratio);
    squares += ratio * ratio;
    projection += ratio * (SellHipReal)((int)(AmgHash(k) >> 31) * 2 - 1);
  }
  sum        = AmgTeamSum(team, sum);
  squares    = AmgTeamSum(team, squares);
  projection = AmgTeamSum(team, projection);
  not_finite = AmgTeamMax(team, not_finite);
  if (team.lane) return;

  const SellHipReal dominance = sum < 1 ? 1 - sum : 0;

  s->signature[row] = (float)((projection + dominance) / sqrt(squares + dominance * dominance));
  if (not_finite) AmgAtomicMax(&s->findings->not_finite, s->A.csr.rows - row);
  if (diagonal == 0) AmgAtomicMax(&s->findings->zero_diagonal, s->A.csr.rows - row);
  if (s->old_signature && fabsf(s->signature[row] - s->old_signature[row]) > 0.5f)
    AmgAtomicAdd(&s->findings->changed_rows, 1);
}

AMG_INLINE SellHipScalar AmgOwnEntry(const AmgRows *A, int64_t row, int64_t own_column)
{
  const SellHipIndex start = A->csr.row_start[row], length = AmgRowLength(&A->csr, row);
  const SellHipIndex place = SellHipCountBelow(A->csr.column + start, length, own_column + A->first_own);

  if (place == length || A->csr.column[start + place] != own_column + A->first_own) return 0;
  return A->csr.value[start + place];
}

AMG_INLINE AmgCount AmgDifference(SellHipScalar a, SellHipScalar b)
{
  const SellHipReal share = AmgAbs(a - b) / (AmgAbs(a) + AmgAbs(b));

  return share < 1 ? (AmgCount)(share * (int)AMG_WHOLLY) : (AmgCount)AMG_WHOLLY;
}

/* The sample has an item for each `sample_stride` rows. */
AMG_INLINE int64_t AmgSampledRow(const AmgSurvey *s, int64_t item)
{
  return SellHipMin(item * s->sample_stride + AmgHash(item) % s->sample_stride, s->A.csr.rows - 1);
}

/* A sum of less than a millionth is as good as none. */
AMG_INLINE void AmgSampleRow(const AmgSurvey *s, int64_t item, AmgTeam team)
{
  const int64_t       row      = AmgSampledRow(s, item);
  const SellHipScalar diagonal = AmgDiagonal(&s->A, row, team);
  SellHipReal         opposed = 0, contrary = 0;

  AMG_FOR_ENTRIES (k, s->A.csr, row, team) {
    const SellHipReal ratio = s->A.csr.column[k] == row + s->A.first_own ? 0 : AmgRe(s->A.csr.value[k] / diagonal);

    opposed -= ratio < 0 ? ratio : 0;
    contrary += ratio > 0 ? ratio : 0;
  }
  opposed  = AmgTeamSum(team, opposed);
  contrary = AmgTeamSum(team, contrary);
  if (team.lane || !(opposed + contrary > 0 && opposed + contrary <= AMG_LARGEST)) return;

  const SellHipReal sum = fabs(1 - opposed + contrary) + 1e-6f;

  AmgAtomicAdd(&s->findings->rows, AMG_WHOLLY);
  AmgAtomicAdd(&s->findings->contrary, (AmgCount)(contrary / (opposed + contrary) * (int)AMG_WHOLLY));
  if (sum < 1) AmgAtomicAdd(&s->findings->cancelled_bits, (AmgCount)(-log2(sum) * (int)AMG_WHOLLY));
}

AMG_INLINE void AmgAddFinding(AmgCount *finding, AmgCount term, AmgTeam team)
{
  term = AmgTeamSum(team, term);
  if (team.lane == 0 && term) AmgAtomicAdd(finding, term);
}

AMG_INLINE AmgCount AmgIfLopsided(AmgCount difference)
{
  return difference > AMG_LOPSIDED ? difference : 0;
}

/* A ghost's coupling back is on another rank, so only a bound of it is known. The larger side counts for both. */
AMG_INLINE AmgCount AmgIfFarAbove(SellHipScalar coupling, SellHipScalar bound)
{
  return bound != 0 && AmgAbs(coupling) > AmgRe(bound) ? 2 * AmgIfLopsided(AmgDifference(AmgAbs(coupling), bound)) : 0;
}

AMG_INLINE void AmgSampleCouplings(const AmgSurvey *s, int64_t item, AmgTeam team)
{
  const AmgRows      *A         = &s->A;
  const int64_t       row       = AmgSampledRow(s, item);
  const int64_t       end       = A->csr.row_start[row] + SellHipMin(AmgRowLength(&A->csr, row), AMG_SAMPLED_PER_ROW);
  const SellHipScalar diagonal  = AmgOwnEntry(A, row, row);
  AmgCount            couplings = 0, one_way = 0, not_real = 0, asymmetry = 0, scaled_asymmetry = 0;
  AmgCount            lopsided = 0, scaled_lopsided = 0;

  for (int64_t k = (int64_t)A->csr.row_start[row] + team.lane; k < end; k += team.width) {
    const int64_t       other = A->csr.column[k] - A->first_own;
    const SellHipScalar there = A->csr.value[k];

    if (other == row || AmgAbs(there) <= 1e-6f * AmgAbs(diagonal)) continue;
    if (AmgIsGhost(A, A->csr.column[k])) {
      const int64_t ghost = A->csr.column[k] - (other < 0 ? 0 : A->csr.rows);

      lopsided += AmgIfFarAbove(there, *SellHipBlockEntry(s->ghosts_outward, ghost, 0));
      scaled_lopsided += AmgIfFarAbove(there / diagonal, *SellHipBlockEntry(s->ghosts_outward, ghost, 1));
      continue;
    }

    const SellHipScalar back = AmgOwnEntry(A, other, row), ratio = there / diagonal;

    couplings += AMG_WHOLLY;
    not_real += AmgDifference(ratio, AmgConj(ratio));
    if (back == 0) {
      one_way += AMG_WHOLLY;
      continue;
    }

    const AmgCount plain  = AmgDifference(there, AmgConj(back));
    const AmgCount scaled = AmgDifference(ratio, AmgConj(back / AmgOwnEntry(A, other, other)));

    asymmetry += plain;
    scaled_asymmetry += scaled;
    lopsided += AmgIfLopsided(plain);
    scaled_lopsided += AmgIfLopsided(scaled);
  }
  AmgAddFinding(&s->findings->couplings, couplings, team);
  AmgAddFinding(&s->findings->one_way, one_way, team);
  AmgAddFinding(&s->findings->not_real, not_real, team);
  AmgAddFinding(&s->findings->asymmetry, asymmetry, team);
  AmgAddFinding(&s->findings->scaled_asymmetry, scaled_asymmetry, team);
  AmgAddFinding(&s->findings->lopsided, lopsided, team);
  AmgAddFinding(&s->findings->scaled_lopsided, scaled_lopsided, team);
}

typedef struct {
  AmgRows        A;
  SellHipScalar *scale, *value;
} AmgRowScaling;

AMG_INLINE void AmgDivideByDiagonal(const AmgRowScaling *s, int64_t row, AmgTeam team)
{
  const SellHipScalar scale = 1 / AmgDiagonal(&s->A, row, team);

  AMG_FOR_ENTRIES (k, s->A.csr, row, team) s->value[k] = scale * s->A.csr.value[k];
  if (team.lane == 0) s->scale[row] = scale;
}
