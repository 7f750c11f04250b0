/* Classical coarsening takes the fields of a system one by one. A row's field is its place in its node. */
#pragma once

#include "amg/rows.h"

typedef struct {
  SellHipScalar *field, *ones;
  SellHipIndex   node_size;
} AmgFields;

AMG_INLINE void AmgStartField(const AmgFields *s, int64_t row, AmgTeam team)
{
  (void)team;
  s->field[row] = (SellHipReal)(row % s->node_size);
  s->ones[row]  = 1;
}

/* Both have been restricted with positive weights, and a coarse point is interpolated only within its field. */
AMG_INLINE void AmgFinishField(const AmgFields *s, int64_t row, AmgTeam team)
{
  (void)team;
  s->field[row] = round(AmgRe(s->field[row]) / AmgRe(s->ones[row]));
  s->ones[row]  = 1;
}
