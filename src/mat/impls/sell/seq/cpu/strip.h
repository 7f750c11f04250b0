/* What the inner loops of simd.h read: some neighbouring slots of a slice, through all of its steps. */
#pragma once

#include "mat/impls/sell/seq/cpu/padding.h"
#include "mat/impls/sell/seq/cpu/prefetch.h"
#include "mat/impls/sell/seq/kernels.h"

#include <string.h>

typedef struct {
  const SellHipScalar *value;   /* step k starts at value[k × height] */
  const uint16_t      *offsets; /* and at offset number k × patterns */
  const SellHipScalar *x;       /* the entry that offset 0 stands for */
  size_t               height, patterns;
  int                  full_steps, width;
  bool                 is_wide, conjugate;
} SellHipStrip;

/* Callers pass the height and `is_wide` as constants where they can, and get loops for that case. */
SELLHIP_INLINE SellHipStrip SellHipStripOf(const SellHipSell *sell, SellHipSlice slice, int height, bool is_wide,
                                           const SellHipOperands *operands)
{
  return (SellHipStrip){.value      = sell->value + (size_t)slice.value_start * SELLHIP_VALUE_UNIT,
                        .offsets    = SellHipSliceOrder(sell, slice) + SellHipSliceHeaderWords(slice.flags, height),
                        .x          = operands->x + slice.base,
                        .height     = (size_t)height,
                        .patterns   = slice.patterns,
                        .full_steps = SellHipFullSteps(slice),
                        .width      = slice.width,
                        .is_wide    = is_wide,
                        .conjugate  = operands->conjugate};
}

SELLHIP_INLINE size_t SellHipStripOffset(SellHipStrip strip, size_t number)
{
  return strip.is_wide ? ((const uint32_t *)strip.offsets)[number] : strip.offsets[number];
}

/* The same for a caller that takes an even number of offsets: loads are what limits a product, and two can share one. */
SELLHIP_INLINE size_t SellHipStripPairedOffset(SellHipStrip strip, size_t number)
{
  uint32_t both;

  if (strip.is_wide) return SellHipStripOffset(strip, number);
  memcpy(&both, strip.offsets + number - number % 2, sizeof(both));
  return number % 2 == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) ? both >> 16 : both & UINT16_MAX;
}

SELLHIP_INLINE bool SellHipStripIsPadding(SellHipStrip strip, size_t offset)
{
  return offset == (strip.is_wide ? UINT32_MAX : UINT16_MAX);
}

SELLHIP_INLINE SellHipStrip SellHipStripNextStep(SellHipStrip strip)
{
  strip.value += strip.height;
  strip.offsets += strip.patterns << strip.is_wide;
  return strip;
}
