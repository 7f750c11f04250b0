/* Two reals, which every processor with vectors holds in a register: two real scalars, or one complex one. */
#pragma once

#include "device/types.h"
#include "mat/impls/sell/seq/cpu/inline.h"

#include <string.h>

typedef SellHipReal SellHipPair __attribute__((vector_size(2 * sizeof(SellHipReal))));

enum { SELLHIP_SCALARS_IN_PAIR = sizeof(SellHipPair) / sizeof(SellHipScalar) };

SELLHIP_INLINE SellHipPair SellHipPairLoad(const SellHipScalar *from)
{
  SellHipPair pair;

  memcpy(&pair, from, sizeof(pair));
  return pair;
}

SELLHIP_INLINE void SellHipPairStore(SellHipScalar *to, SellHipPair pair)
{
  memcpy(to, &pair, sizeof(pair));
}

#if defined(SELLHIP_COMPLEX)
SELLHIP_INLINE SellHipPair SellHipPairCollect(const SellHipScalar *const from[])
{
  return SellHipPairLoad(from[0]);
}

SELLHIP_INLINE SellHipPair SellHipPairProduct(SellHipPair a, SellHipPair x, bool conjugate)
{
  const SellHipPair sign = conjugate ? (SellHipPair){1, -1} : (SellHipPair){-1, 1};

  return a[0] * x + a[1] * (sign * (SellHipPair){x[1], x[0]});
}

/* C's own product calls a library function to treat infinities. */
SELLHIP_INLINE SellHipScalar SellHipProduct(SellHipScalar a, SellHipScalar x, bool conjugate)
{
  SellHipScalar product;

  SellHipPairStore(&product, SellHipPairProduct(SellHipPairLoad(&a), SellHipPairLoad(&x), conjugate));
  return product;
}
#else
SELLHIP_INLINE SellHipPair SellHipPairCollect(const SellHipScalar *const from[])
{
  return (SellHipPair){*from[0], *from[1]};
}

SELLHIP_INLINE SellHipPair SellHipPairProduct(SellHipPair a, SellHipPair x, bool conjugate)
{
  (void)conjugate;
  return a * x;
}

SELLHIP_INLINE SellHipScalar SellHipProduct(SellHipScalar a, SellHipScalar x, bool conjugate)
{
  (void)conjugate;
  return a * x;
}
#endif
