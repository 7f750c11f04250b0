/* A rank's rows of a parallel matrix are two blocks for products with vectors, and one matrix for sparse products. One
   block has the rank's own columns, and the other its ghosts, numbered in their global order. The whole has the entries
   of a row in that order too: ghosts, the rank's own, and ghosts again. */
#pragma once

#include "csr/csr.h"

typedef struct {
  SellHipCsr  *whole, *ghost;
  SellHipIndex ghosts_below; /* how many come before the rank's own columns */
} SellHipJoin;

/* Makes the whole's pattern, in which the columns that the rank has are numbered from 0. There must be ghosts. */
SellHipStatus SellHipJoinPattern(SellHipJoin *join, const SellHipCsr *own);
SellHipStatus SellHipJoinValues(const SellHipJoin *join, SellHipBuffer own_value, SellHipBuffer ghost_value);
/* The reverse, for a whole in which the rank's own columns start at `first_own`. The ghosts' pattern is given. */
SellHipStatus SellHipSplitPattern(const SellHipJoin *join, SellHipIndex first_own, SellHipCsr *own);
SellHipStatus SellHipSplitValues(const SellHipJoin *join, SellHipBuffer own_value, SellHipBuffer ghost_value);
