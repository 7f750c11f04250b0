/* Arithmetic that reads the same in C and in a kernel, for real and complex scalars. */
#pragma once

#include "amg/team.h"

#include <float.h>
#include <math.h>
#include <string.h>

#if defined(SELLHIP_SINGLE)
  #define AMG_EPSILON FLT_EPSILON
  #define AMG_LARGEST FLT_MAX
#else
  #define AMG_EPSILON DBL_EPSILON
  #define AMG_LARGEST DBL_MAX
#endif

/* A scalar in single precision. */
#if defined(SELLHIP_COMPLEX) && defined(__cplusplus)
typedef sellhip::Complex<float> AmgSingle;

  #define AmgRe(z)              ((z).re)
  #define AmgIm(z)              ((z).im)
  #define AmgMake(Type, re, im) (Type(re, im))
#elif defined(SELLHIP_COMPLEX)
typedef float _Complex AmgSingle;

  #define AmgRe(z)              (__real__(z))
  #define AmgIm(z)              (__imag__(z))
  #define AmgMake(Type, re, im) ((Type)__builtin_complex(re, im))
#else
typedef float AmgSingle;

  #define AmgRe(z)              (z)
  #define AmgIm(z)              ((SellHipReal)0)
  #define AmgMake(Type, re, im) ((Type)(re))
#endif

AMG_INLINE SellHipReal AmgAbs(SellHipScalar z)
{
#if defined(SELLHIP_COMPLEX)
  if (AmgIm(z) != 0) return hypot(AmgRe(z), AmgIm(z));
#endif
  return fabs(AmgRe(z));
}

AMG_INLINE SellHipScalar AmgConj(SellHipScalar z)
{
  return AmgMake(SellHipScalar, AmgRe(z), -AmgIm(z));
}

AMG_INLINE SellHipScalar AmgWiden(AmgSingle z)
{
  return AmgMake(SellHipScalar, (SellHipReal)AmgRe(z), (SellHipReal)AmgIm(z));
}

AMG_INLINE AmgSingle AmgNarrow(SellHipScalar z)
{
  return AmgMake(AmgSingle, (float)AmgRe(z), (float)AmgIm(z));
}

/* Whatever is left to chance depends on a global number alone, and so not on the ranks or the device. */
AMG_INLINE uint32_t AmgHash(uint64_t number)
{
  number = (number + 1) * 0x9e3779b97f4a7c15u;
  number = (number ^ number >> 32) * 0xd6e8feb86659fd93u;
  return (uint32_t)(number >> 32);
}
