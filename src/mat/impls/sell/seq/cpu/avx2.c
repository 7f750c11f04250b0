#include "mat/impls/sell/seq/cpu/product.h"

#if defined(SELLHIP_HAVE_SIMD)
  #include "mat/impls/sell/seq/cpu/avx.h"

  #define TARGET __attribute__((target("avx2,fma")))
  #define SIMD   SELLHIP_INLINE TARGET

typedef struct {
  __m256d low, high;
} Eight;

SIMD Eight Zero(void)
{
  return (Eight){_mm256_setzero_pd(), _mm256_setzero_pd()};
}

SIMD Eight Load(const double *from)
{
  return (Eight){_mm256_loadu_pd(from), _mm256_loadu_pd(from + 4)};
}

SIMD void Store(double *to, Eight a)
{
  _mm256_storeu_pd(to, a.low);
  _mm256_storeu_pd(to + 4, a.high);
}

SIMD Eight Add(Eight a, Eight b)
{
  return (Eight){_mm256_add_pd(a.low, b.low), _mm256_add_pd(a.high, b.high)};
}

SIMD Eight MultiplyAdd(Eight a, Eight b, Eight sum, bool conjugate)
{
  (void)conjugate;
  return (Eight){_mm256_fmadd_pd(a.low, b.low, sum.low), _mm256_fmadd_pd(a.high, b.high, sum.high)};
}

SIMD Eight Collect(const double *const from[])
{
  return (Eight){SellHipCollectFour(from), SellHipCollectFour(from + 4)};
}

  #include "mat/impls/sell/seq/cpu/simd.h"

TARGET void SellHipMultiplyAvx2(const SellHipSell *sell, const SellHipOperands *operands)
{
  Multiply(sell, operands);
}
#endif
