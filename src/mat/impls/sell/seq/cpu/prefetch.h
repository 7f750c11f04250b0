/* One core's hardware prefetcher keeps too few lines in flight to use the memory's bandwidth. */
#pragma once

#include "mat/impls/sell/seq/cpu/inline.h"

#include <stddef.h>
#include <stdint.h>

enum { SELLHIP_PREFETCH_BYTES = 4096, SELLHIP_CPU_LINE_BYTES = 64 };

/* What lies there need not exist. */
SELLHIP_INLINE void SellHipPrefetch(const void *address, size_t bytes_ahead)
{
  __builtin_prefetch((const void *)((uintptr_t)address + bytes_ahead), 0, 2);
}
