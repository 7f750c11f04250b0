/* What the AVX2 and AVX-512 kernels share. */
#pragma once

#include "mat/impls/sell/seq/cpu/inline.h"

#include <immintrin.h>

SELLHIP_INLINE __attribute__((target("avx"))) __m256d SellHipCollectFour(const double *const from[])
{
  return _mm256_set_pd(*from[3], *from[2], *from[1], *from[0]);
}
