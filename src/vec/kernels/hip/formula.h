// The arithmetic on one entry of a vector.
#pragma once

#include "device/hip/scalar.h"
#include "vec/kernels/kernels.h"

namespace sellhip::vec {

// Spelled out for real numbers, where two kernels must round alike whatever the compiler would fuse.
__device__ inline Scalar multiply_add(Scalar a, Scalar b, Scalar c)
{
#if defined(SELLHIP_COMPLEX)
  return a * b + c;
#elif defined(SELLHIP_SINGLE)
  return fmaf(a, b, c);
#else
  return fma(a, b, c);
#endif
}

// The comparisons are those of PetscMax() and PetscMin(), so that a NaN goes the same way.
__device__ inline Scalar value_of(const SellHipFormula &f, Scalar x, Scalar y, Scalar z)
{
  const Scalar zero = 0;
  switch (f.form) {
  case SELLHIP_FORM_CONSTANT:
    return f.a;
  case SELLHIP_FORM_COPY:
    return x;
  case SELLHIP_FORM_SCALE:
    return f.a * x;
  case SELLHIP_FORM_SHIFT:
    return f.a + x;
  case SELLHIP_FORM_AXPY:
    return multiply_add(f.a, x, y);
  case SELLHIP_FORM_AXPBY:
    return multiply_add(f.a, x, f.b * y);
  case SELLHIP_FORM_AXPBYPCZ:
    return multiply_add(f.a, x, multiply_add(f.b, y, f.c * z));
  case SELLHIP_FORM_PRODUCT:
    return x * y;
  case SELLHIP_FORM_QUOTIENT:
    return y != zero ? x / y : x == zero ? f.a : zero;
  case SELLHIP_FORM_RECIPROCAL:
    return x != zero ? Scalar(1) / x : x;
  case SELLHIP_FORM_MAX:
    return real_part(x) < real_part(y) ? real_part(y) : real_part(x);
  case SELLHIP_FORM_MIN:
    return real_part(x) < real_part(y) ? real_part(x) : real_part(y);
  case SELLHIP_FORM_MAX_ABS:
    return magnitude(x) < magnitude(y) ? magnitude(y) : magnitude(x);
  case SELLHIP_FORM_ABS:
    return magnitude(x);
  case SELLHIP_FORM_SQRT_ABS:
    return Real(sqrt(magnitude(x)));
  case SELLHIP_FORM_CONJUGATE:
    return conjugate(x);
  }
  return zero;
}

} // namespace sellhip::vec
