/* The cycle's one kernel: a product with a CSR matrix, fused with what is done with its result. */
#pragma once

#include "amg/rows.h"

/* A vector with an entry for each of a rank's columns, in two arrays. */
typedef struct {
  SellHipScalar *own, *ghosts; /* the second is NULL if there are none */
  SellHipIndex   first_own, owned;
} AmgSplitVector;

AMG_INLINE SellHipScalar *AmgSplitEntry(const AmgSplitVector *x, SellHipIndex i)
{
  if (i < x->first_own) return x->ghosts + i;
  return i - x->first_own < x->owned ? x->own + (i - x->first_own) : x->ghosts + (i - x->owned);
}

/* Given t, y = addend + damping weight (b - t). Without b that is t itself, and the others may be NULL too. */
typedef struct {
  const SellHipScalar *addend, *weight, *b;
  SellHipReal          damping;
} AmgUpdate;

/* y is the update with t = A x. */
typedef struct {
  SellHipCsrView   A;
  const AmgSingle *single; /* unless NULL, these stand for A's values */
  AmgSplitVector   x, y;
  AmgUpdate        update;
} AmgProduct;

/* For one row, the update is offset + factor t. */
typedef struct {
  SellHipScalar offset, factor;
} AmgRowUpdate;

AMG_INLINE AmgRowUpdate AmgLoadUpdate(const AmgUpdate *update, int64_t row, bool conjugates_weight)
{
  AmgRowUpdate result = {0, 1};

  if (update->addend) result.offset = update->addend[row];
  if (update->weight)
    result.factor = update->damping * (conjugates_weight ? AmgConj(update->weight[row]) : update->weight[row]);
  if (update->b) {
    result.offset += result.factor * update->b[row];
    result.factor = -result.factor;
  }
  return result;
}

/* The same without a matrix. */
typedef struct {
  const SellHipScalar *t;
  SellHipScalar       *y;
  AmgUpdate            update;
  bool                 conjugates_weight;
} AmgVectorUpdate;

AMG_INLINE void AmgUpdateEntry(const AmgVectorUpdate *s, int64_t i, AmgTeam team)
{
  const AmgRowUpdate update = AmgLoadUpdate(&s->update, i, s->conjugates_weight);

  (void)team;
  s->y[i] = update.offset + update.factor * s->t[i];
}

typedef struct {
  SellHipScalar *full;
  AmgSingle     *single;
} AmgValues;

AMG_INLINE void AmgNarrowValue(const AmgValues *s, int64_t k, AmgTeam team)
{
  (void)team;
  s->single[k] = AmgNarrow(s->full[k]);
}

AMG_INLINE void AmgWidenValue(const AmgValues *s, int64_t k, AmgTeam team)
{
  (void)team;
  s->full[k] = AmgWiden(s->single[k]);
}

AMG_INLINE void AmgConjugateValue(const AmgValues *s, int64_t k, AmgTeam team)
{
  (void)team;
  s->full[k] = AmgConj(s->full[k]);
}
