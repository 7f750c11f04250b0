/* Padding lies at the ends of rows, so a slice's first steps have none, and a kernel need not look for it there. The
   CPU's layouts count the other steps in the bits of a slice's flags that layout.h leaves free. */
#pragma once

#include "mat/impls/sell/seq/layout/layout.h"

enum { SELLHIP_PADDED_SHIFT = 4, SELLHIP_ALL_PADDED = UINT8_MAX >> SELLHIP_PADDED_SHIFT };

_Static_assert(SELLHIP_SLICE_TAGGED < 1 << SELLHIP_PADDED_SHIFT, "The flags and the count share a byte");

static inline void SellHipNoteShortestRow(SellHipSlice *slice, int length)
{
  slice->flags |= (uint8_t)(SellHipMin(slice->width - length, SELLHIP_ALL_PADDED) << SELLHIP_PADDED_SHIFT);
}

/* No step before this one has padding. */
static inline int SellHipFullSteps(SellHipSlice slice)
{
  const int padded = slice.flags >> SELLHIP_PADDED_SHIFT;

  return padded == SELLHIP_ALL_PADDED ? 0 : slice.width - padded;
}
