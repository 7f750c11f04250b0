/* Selects points so that every other one depends strongly on one of them, within a distance of 1 (PMIS, by De Sterck,
   Yang and Heys, 2006) or 2 (Bell, Dalton and Olson, 2012). In each round a point is selected if no undecided one in
   reach has a higher key, and is dropped if a selected one is in reach. The arrays have an entry for each column. */
#pragma once

#include "amg/rows.h"

/* The keys of undecided points lie between these. */
enum { AMG_DROPPED = 0, AMG_SELECTED = INT32_MAX };

/* In the place of a coarse number. An isolated point depends on none. */
enum { AMG_FINE = -1, AMG_ISOLATED = -2 };

typedef struct {
  AmgRows       strong;
  SellHipIndex *key, *next_key;
  SellHipIndex *seen;         /* in a neighbour: its key, or at distance 2 the highest around it */
  AmgCount     *is_undecided; /* set, unless NULL, if a point remains so */

  SellHipIndex *selected_before; /* for each row */
  SellHipIndex  first_number;
} AmgSelection;

/* The key holds the influence until now. */
AMG_INLINE void AmgDrawKey(const AmgSelection *s, int64_t row, AmgTeam team)
{
  const int64_t self = row + s->strong.first_own;
  const int64_t key  = 1 + (SellHipMin(s->key[self], 255) << 22 | AmgHash(s->strong.first_row + row) >> 10);

  (void)team;
  s->key[self]  = AmgRowLength(&s->strong.csr, row) ? (SellHipIndex)key : (SellHipIndex)AMG_DROPPED;
  s->seen[self] = s->key[self];
}

AMG_INLINE SellHipIndex AmgHighestAround(const AmgRows *strong, const SellHipIndex *key, int64_t row, AmgTeam team)
{
  SellHipIndex highest = key[row + strong->first_own];

  AMG_FOR_ENTRIES (k, strong->csr, row, team) {
    const SellHipIndex other = key[strong->csr.column[k]];

    highest = other > highest ? other : highest;
  }
  return AmgTeamMax(team, highest);
}

AMG_INLINE void AmgSpreadKeys(const AmgSelection *s, int64_t row, AmgTeam team)
{
  SellHipIndex *const seen = s->seen + row + s->strong.first_own;

  if (*seen == AMG_DROPPED || *seen == AMG_SELECTED) return;

  const SellHipIndex highest = AmgHighestAround(&s->strong, s->key, row, team);

  if (team.lane == 0) *seen = highest;
}

AMG_INLINE void AmgDecide(const AmgSelection *s, int64_t row, AmgTeam team)
{
  const int64_t self = row + s->strong.first_own;
  SellHipIndex  key  = s->key[self];

  if (key != AMG_DROPPED && key != AMG_SELECTED) {
    const SellHipIndex highest = AmgHighestAround(&s->strong, s->seen, row, team);

    if (highest == AMG_SELECTED) key = AMG_DROPPED;
    else if (highest == key) key = AMG_SELECTED;
    else if (s->is_undecided && team.lane == 0) *s->is_undecided = 1;
  } else if (s->next_key == s->key) return;
  if (team.lane == 0) s->next_key[self] = key;
}

AMG_INLINE void AmgMarkSelected(const AmgSelection *s, int64_t row, AmgTeam team)
{
  (void)team;
  s->selected_before[row] = s->key[row + s->strong.first_own] == AMG_SELECTED;
}

/* Turns the key into the global coarse number. */
AMG_INLINE void AmgNumberSelected(const AmgSelection *s, int64_t row, AmgTeam team)
{
  SellHipIndex *const key = s->key + row + s->strong.first_own;

  (void)team;
  if (*key == AMG_SELECTED) *key = s->first_number + s->selected_before[row];
  else *key = AmgRowLength(&s->strong.csr, row) ? AMG_FINE : AMG_ISOLATED;
}
