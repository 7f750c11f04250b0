/* Entries that go from places in one vector to places in another. A place holds `width` entries. */
#pragma once

#include "device/types.h"

/* How an entry joins the one that is there. Complex scalars have only the first two. */
typedef enum { SELLHIP_MERGE_INSERT, SELLHIP_MERGE_ADD, SELLHIP_MERGE_MAX, SELLHIP_MERGE_MIN } SellHipMerge;

/* Those of the list, or without one first, first + step, ... */
typedef struct {
  const SellHipIndex *list;
  SellHipIndex        first, step;
} SellHipPlaces;

/* Target i takes the sources start[i], ... before start[i + 1] in that order, or source i if `start` is NULL. The
   targets differ. */
typedef struct {
  SellHipIndex        targets, width;
  SellHipPlaces       from, to;
  const SellHipIndex *start;
} SellHipMoves;

static inline SELLHIP_ANYWHERE int64_t SellHipPlace(SellHipPlaces places, int64_t i)
{
  return places.list ? places.list[i] : places.first + i * places.step;
}

/* A NaN wins or loses as in PetscMax() and PetscMin(). */
static inline SELLHIP_ANYWHERE SellHipScalar SellHipMerged(SellHipMerge merge, SellHipScalar old, SellHipScalar entry)
{
#if !defined(SELLHIP_COMPLEX)
  if (merge == SELLHIP_MERGE_MAX) return old < entry ? entry : old;
  if (merge == SELLHIP_MERGE_MIN) return old < entry ? old : entry;
#endif
  return merge == SELLHIP_MERGE_ADD ? old + entry : entry;
}
