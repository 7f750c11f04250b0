/* Classical interpolation, in the matrix-product form "extended+e" of Li, Sjögreen and Yang (2021).

   Q interpolates from a point's strong coarse neighbours alone. S Q, where S holds the strong couplings, reaches those
   of its neighbours too. Whatever is missing from a neighbour's row of Q, and each weak coupling, is taken to have the
   point's own value, which fixes the sum of its row. The result may serve as Q again, to reach further. Where
   smooth errors alternate, couplings and weights are negative, and the sums are of their magnitudes. */
#pragma once

#include "amg/select.h"
#include "amg/strength.h"

typedef struct {
  AmgRows             strong;
  const SellHipIndex *number; /* for each column, as AmgNumberSelected() leaves it */
  AmgRowStrength     *row;
  SellHipCsrView      extended; /* S Q */
  SellHipIndex        most;     /* entries to keep in a row */
  SellHipCsrArrays    result;
} AmgInterpolation;

/* Says whether the point is a coarse one, and then writes its row. */
AMG_INLINE bool AmgInject(const AmgInterpolation *s, int64_t row, AmgTeam team)
{
  const SellHipIndex number = s->number[row + s->strong.first_own];

  if (number >= 0 && team.lane == 0) {
    s->result.column[s->result.row_start[row]] = number;
    s->result.value[s->result.row_start[row]]  = 1;
  }
  return number >= 0;
}

AMG_INLINE void AmgCountDirect(const AmgInterpolation *s, int64_t row, AmgTeam team)
{
  SellHipIndex count = 1;

  if (s->number[row + s->strong.first_own] < 0) {
    count = 0;
    AMG_FOR_ENTRIES (k, s->strong.csr, row, team) count += s->number[s->strong.csr.column[k]] >= 0;
    count = AmgTeamSum(team, count);
  }
  if (team.lane == 0) s->result.row_start[row] = count;
}

/* The row leaves room for one average fine neighbour, the one that will use it. The error vanishes at an isolated
   neighbour, so that coupling is moved out of the row's sum. */
AMG_INLINE void AmgListDirect(const AmgInterpolation *s, int64_t row, AmgTeam team)
{
  const SellHipCsrView *S      = &s->strong.csr;
  const int64_t         end    = S->row_start[row + 1];
  int64_t               next   = s->result.row_start[row];
  SellHipReal           coarse = 0, fine = 0, isolated = 0;
  int                   fine_count = 0;

  if (AmgInject(s, row, team)) return;
  AMG_FOR_ENTRIES (k, *S, row, team) {
    const SellHipIndex number = s->number[S->column[k]];
    const SellHipReal  value  = fabs(AmgRe(S->value[k]));

    coarse += number >= 0 ? value : 0;
    fine += number == AMG_FINE ? value : 0;
    isolated += number == AMG_ISOLATED ? value : 0;
    fine_count += number == AMG_FINE;
  }
  fine_count = AmgTeamSum(team, fine_count);
  isolated   = AmgTeamSum(team, isolated);
  coarse     = AmgTeamSum(team, coarse + fine / (SellHipReal)SellHipMax(fine_count, 1));
  if (team.lane == 0 && isolated > 0) s->row[row].excess += isolated;
  AMG_FOR_ENTRIES_IN_STEP (k, end, *S, row, team) {
    const SellHipIndex number = k < end ? s->number[S->column[k]] : -1;
    const int64_t      place  = AmgTeamPlace(team, number >= 0, &next);

    if (number < 0) continue;
    s->result.column[place] = number;
    s->result.value[place]  = AmgRe(S->value[k]) / coarse;
  }
}

AMG_INLINE void AmgCountTruncated(const AmgInterpolation *s, int64_t row, AmgTeam team)
{
  const bool is_coarse = s->number[row + s->strong.first_own] >= 0;

  (void)team;
  s->result.row_start[row] = is_coarse ? 1 : (SellHipIndex)SellHipMin(AmgRowLength(&s->extended, row), s->most);
}

/* Orders a row's entries by their leading digits, then by chance, then by place. None has 0. */
AMG_INLINE uint64_t AmgRankOfEntry(const AmgInterpolation *s, int64_t row, int64_t k)
{
  const float    size   = (float)AmgAbs(s->extended.value[k]);
  const uint32_t chance = AmgHash(((uint64_t)(s->strong.first_row + row) << 24) + s->extended.column[k]);
  uint32_t       bits;

  memcpy(&bits, &size, sizeof(bits));
  return (uint64_t)((bits + 128) >> 8) << 40 | (uint64_t)(chance >> 23) << 31 | (k - s->extended.row_start[row] + 1);
}

enum { AMG_RANKS_AT_ONCE = 4 };

/* The rank of the last entry to keep. Each pass over the row finds the next few. */
AMG_INLINE uint64_t AmgLeastKept(const AmgInterpolation *s, int64_t row, AmgTeam team)
{
  uint64_t least = UINT64_MAX;

  for (SellHipIndex kept = 0; kept < s->most;) {
    uint64_t best[AMG_RANKS_AT_ONCE] = {0};

    AMG_FOR_ENTRIES (k, s->extended, row, team) {
      uint64_t rank = AmgRankOfEntry(s, row, k);

      if (rank >= least) continue;
      for (int i = 0; i < AMG_RANKS_AT_ONCE; i++) {
        const uint64_t lower = rank < best[i] ? rank : best[i];

        best[i] = rank < best[i] ? best[i] : rank;
        rank    = lower;
      }
    }
    for (int taken = 0; taken < AMG_RANKS_AT_ONCE && kept < s->most; taken++, kept++) {
      least = AmgTeamMax(team, best[0]);
      if (best[0] != least) continue;
      for (int i = 1; i < AMG_RANKS_AT_ONCE; i++) best[i - 1] = best[i];
      best[AMG_RANKS_AT_ONCE - 1] = 0;
    }
  }
  return least;
}

AMG_INLINE void AmgListTruncated(const AmgInterpolation *s, int64_t row, AmgTeam team)
{
  const SellHipCsrView *E     = &s->extended;
  const int64_t         first = s->result.row_start[row], end = E->row_start[row + 1];
  int64_t               next = first;
  SellHipReal           all = 0, kept = 0;

  if (AmgInject(s, row, team) || AmgRowLength(E, row) == 0) return;

  const uint64_t least = AmgRowLength(E, row) > s->most ? AmgLeastKept(s, row, team) : 0;

  AMG_FOR_ENTRIES (k, *E, row, team) {
    all += fabs(AmgRe(E->value[k]));
    kept += !least || AmgRankOfEntry(s, row, k) >= least ? fabs(AmgRe(E->value[k])) : 0;
  }
  all  = AmgTeamSum(team, all);
  kept = AmgTeamSum(team, kept);

  /* A row whose couplings outweigh its diagonal may sum to more than 1, but not to more than 2. */
  const SellHipReal excess = s->row[row].excess > -all / 2 ? s->row[row].excess : -all / 2;
  const SellHipReal scale  = kept > 0 ? all / (all + excess) / kept : 0;

  AMG_FOR_ENTRIES_IN_STEP (k, end, *E, row, team) {
    const bool    is_kept = k < end && (!least || AmgRankOfEntry(s, row, k) >= least);
    const int64_t place   = AmgTeamPlace(team, is_kept, &next);

    if (!is_kept) continue;
    s->result.column[place] = E->column[k];
    s->result.value[place]  = scale * AmgRe(E->value[k]);
  }
}
