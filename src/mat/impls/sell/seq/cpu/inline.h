/* The CPU's kernels get a loop for each case, with its sums in registers, by passing constants to small functions. */
#pragma once

#define SELLHIP_INLINE static inline __attribute__((always_inline))

/* For a constant count. */
#define SELLHIP_FOR_UNROLLED(i, count) _Pragma("GCC unroll 16") for (int(i) = 0; (i) < (count); (i)++)
