/* The step that estimates how scattered the accesses to x are. */
#pragma once

#include "mat/impls/sell/seq/layout/builder.h"

/* The stride is a prime, so that the sample does not keep to one place in the windows. */
enum { SELLHIP_SAMPLE_STRIDE = 61, SELLHIP_SAMPLE_ENTRIES = 512, SELLHIP_LINE_BYTES = 128 };

/* Counts the first entries of a slice or piece, and in a small hash table the cache lines of x that they touch. */
static inline SELLHIP_ANYWHERE void SellHipSampleLines(const SellHipBuilder *builder, int64_t sample)
{
  const SellHipSell *sell     = &builder->sell;
  const int64_t      number   = sample * SELLHIP_SAMPLE_STRIDE;
  const SellHipSlice slice    = sell->slice[number];
  const int          height   = number < sell->slice_count ? sell->height : 1;
  uint64_t           seen[64] = {0};
  int                entries = 0, lines = 0;

  for (int place = 0; place < height; place++) {
    const SellHipSlotEntries slot = SellHipFindEntries(sell, slice, place);

    for (int step = 0; step < slice.width && step * height < SELLHIP_SAMPLE_ENTRIES; step++) {
      const int64_t  column = SellHipColumnAt(slice, slot, step);
      const uint64_t hash = (uint64_t)column / (SELLHIP_LINE_BYTES / sizeof(SellHipScalar)) * 0x9e3779b97f4a7c15u >> 52;

      if (column < 0) break;
      entries++;
      lines += !(seen[hash / 64] >> hash % 64 & 1);
      seen[hash / 64] |= (uint64_t)1 << hash % 64;
    }
  }
  builder->count[sample]        = lines;
  builder->second_count[sample] = entries;
}
