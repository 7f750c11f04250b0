/* The matrix of nodes, which has an entry for each block of a matrix: the block's norm, with its rows weighted. */
#pragma once

#include "amg/rows.h"

typedef struct {
  SellHipCsrView       A; /* with global columns, as the result has */
  SellHipIndex         node_size;
  const SellHipScalar *weight;
  SellHipIndex        *cursor; /* scratch for each row */
  SellHipCsrArrays     nodes;  /* without columns, the blocks are only counted */
} AmgCondensation;

/* Merges the node's rows, whose patterns may differ. */
AMG_INLINE void AmgCondenseNode(const AmgCondensation *s, int64_t node, AmgTeam team)
{
  const int64_t first = node * s->node_size + team.lane, end = (node + 1) * s->node_size;
  SellHipIndex  count = 0;

  for (int64_t row = first; row < end; row += team.width) s->cursor[row] = s->A.row_start[row];
  for (SellHipIndex block = -1;;) {
    const int64_t limit = ((int64_t)block + 1) * s->node_size;
    SellHipIndex  next  = SELLHIP_INDEX_MAX;
    SellHipReal   norm  = 0;

    for (int64_t row = first; row < end; row += team.width) {
      const SellHipIndex stop = s->A.row_start[row + 1];
      SellHipIndex       k    = s->cursor[row];

      for (; k < stop && s->A.column[k] < limit; k++)
        if (s->nodes.column) norm += AmgAbs(s->weight[row] * s->A.value[k]);
      if (k < stop && s->A.column[k] < next) next = s->A.column[k];
      s->cursor[row] = k;
    }
    if (s->nodes.column && block >= 0) {
      norm = AmgTeamSum(team, norm);
      if (team.lane == 0) {
        s->nodes.column[s->nodes.row_start[node] + count - 1] = block;
        s->nodes.value[s->nodes.row_start[node] + count - 1]  = norm;
      }
    }
    next = -AmgTeamMax(team, -next);
    if (next == SELLHIP_INDEX_MAX) break;
    block = next / s->node_size;
    count++;
  }
  if (!s->nodes.column && team.lane == 0) s->nodes.row_start[node] = count;
}
