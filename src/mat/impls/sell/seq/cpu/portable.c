/* SpMV for every scalar type and processor, on pairs of reals. */
#include "mat/impls/sell/seq/cpu/pair.h"
#include "mat/impls/sell/seq/cpu/product.h"

#define TARGET
#define SIMD SELLHIP_INLINE

enum { PAIRS = SELLHIP_CPU_LANES / SELLHIP_SCALARS_IN_PAIR };

typedef struct {
  SellHipPair pair[PAIRS];
} Eight;

SIMD Eight Zero(void)
{
  return (Eight){0};
}

SIMD Eight Load(const SellHipScalar *from)
{
  Eight a;

  SELLHIP_FOR_UNROLLED (i, PAIRS) a.pair[i] = SellHipPairLoad(from + i * SELLHIP_SCALARS_IN_PAIR);
  return a;
}

SIMD void Store(SellHipScalar *to, Eight a)
{
  SELLHIP_FOR_UNROLLED (i, PAIRS) SellHipPairStore(to + i * SELLHIP_SCALARS_IN_PAIR, a.pair[i]);
}

SIMD Eight Add(Eight a, Eight b)
{
  SELLHIP_FOR_UNROLLED (i, PAIRS) a.pair[i] += b.pair[i];
  return a;
}

SIMD Eight MultiplyAdd(Eight a, Eight b, Eight sum, bool conjugate)
{
  SELLHIP_FOR_UNROLLED (i, PAIRS) sum.pair[i] += SellHipPairProduct(a.pair[i], b.pair[i], conjugate);
  return sum;
}

SIMD Eight Collect(const SellHipScalar *const from[])
{
  Eight a;

  SELLHIP_FOR_UNROLLED (i, PAIRS) a.pair[i] = SellHipPairCollect(from + i * SELLHIP_SCALARS_IN_PAIR);
  return a;
}

#include "mat/impls/sell/seq/cpu/simd.h"

void SellHipMultiplyPortable(const SellHipSell *sell, const SellHipOperands *operands)
{
  Multiply(sell, operands);
}
