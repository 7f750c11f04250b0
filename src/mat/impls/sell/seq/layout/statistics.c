#include "mat/impls/sell/seq/layout/statistics.h"

#include "device/device.h"

#include <stdlib.h>

static void Count(const SellHipMatMirror *mirror, const SellHipSlice *slice, SellHipSellStatistics *statistics)
{
  const SellHipSell *sell  = &mirror->sell;
  int64_t            steps = 0, stored = 0;

  for (int64_t i = 0; i < sell->slice_count; i++) {
    statistics->regular += (slice[i].flags & SELLHIP_SLICE_REGULAR) != 0;
    statistics->tagged += (slice[i].flags & SELLHIP_SLICE_TAGGED) != 0;
    statistics->wide += (slice[i].flags & SELLHIP_SLICE_WIDE) != 0;
    statistics->reordered += (slice[i].flags & SELLHIP_SLICE_REORDERED) != 0;
    statistics->max_width = (int)SellHipMax(statistics->max_width, slice[i].width);
    steps += slice[i].width;
  }
  statistics->mean_width = (double)steps / (double)sell->slice_count;
  for (int64_t i = 0; i < sell->slice_count; i++) {
    const double deviation = sell->height * (slice[i].width - statistics->mean_width);

    statistics->size_variance += deviation * deviation / (double)sell->slice_count;
  }
  stored = steps * sell->height;
  for (int64_t i = 0; i < sell->piece_count; i++) stored += slice[sell->slice_count + i].width;
  if (stored) statistics->padding = (double)(stored - mirror->entries) / (double)stored;
  statistics->bytes = stored * (int64_t)sizeof(SellHipScalar) + mirror->index_words * (int64_t)sizeof(uint16_t) +
                      (sell->slice_count + sell->piece_count) * (int64_t)sizeof(SellHipSlice) +
                      sell->piece_count * (int64_t)sizeof(SellHipPiece);
}

SellHipStatus SellHipMatMirrorGetStatistics(const SellHipMatMirror *mirror, SellHipSellStatistics *statistics)
{
  const size_t  bytes = (size_t)(mirror->sell.slice_count + mirror->sell.piece_count) * sizeof(SellHipSlice);
  SellHipSlice *slice;
  SellHipStatus status;

  *statistics = (SellHipSellStatistics){0};
  if (!bytes) return SELLHIP_OK;
  slice = aligned_alloc(_Alignof(SellHipSlice), bytes);
  if (!slice) return SellHipFail(SELLHIP_OUT_OF_MEMORY, "The host could not allocate %zu bytes", bytes);
  status = SellHipBufferToHost(mirror->slice, bytes, slice);
  if (!status) Count(mirror, slice, statistics);
  free(slice);
  return status;
}
