#include "mat/impls/sell/seq/cpu/product.h"

#if defined(SELLHIP_HAVE_SIMD)
  #include "mat/impls/sell/seq/cpu/avx.h"

  #define TARGET __attribute__((target("avx512f,avx512vl")))
  #define SIMD   SELLHIP_INLINE TARGET

typedef __m512d Eight;

SIMD Eight Zero(void)
{
  return _mm512_setzero_pd();
}

SIMD Eight Load(const double *from)
{
  return _mm512_loadu_pd(from);
}

SIMD void Store(double *to, Eight a)
{
  _mm512_storeu_pd(to, a);
}

SIMD Eight Add(Eight a, Eight b)
{
  return _mm512_add_pd(a, b);
}

SIMD Eight MultiplyAdd(Eight a, Eight b, Eight sum, bool conjugate)
{
  (void)conjugate;
  return _mm512_fmadd_pd(a, b, sum);
}

SIMD Eight Collect(const double *const from[])
{
  return _mm512_insertf64x4(_mm512_castpd256_pd512(SellHipCollectFour(from)), SellHipCollectFour(from + 4), 1);
}

  #include "mat/impls/sell/seq/cpu/simd.h"

TARGET void SellHipMultiplyAvx512(const SellHipSell *sell, const SellHipOperands *operands)
{
  Multiply(sell, operands);
}
#endif
