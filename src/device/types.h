/* The types that kernels share with the glue. The build defines SELLHIP_SINGLE, SELLHIP_COMPLEX and SELLHIP_INDEX64
   to match PETSc. This header is read as C, as C++ and as HIP. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Marks a function that both the host and the device may call. */
#if defined(__HIPCC__) || defined(__HIP__) || defined(__CUDACC__)
  #define SELLHIP_ANYWHERE __attribute__((host)) __attribute__((device))
#else
  #define SELLHIP_ANYWHERE
#endif

#if defined(SELLHIP_INDEX64)
typedef int64_t SellHipIndex;
  #define SELLHIP_INDEX_MAX INT64_MAX
#else
typedef int32_t                       SellHipIndex;
  #define SELLHIP_INDEX_MAX INT32_MAX
#endif

#if defined(SELLHIP_SINGLE)
typedef float SellHipReal;
#else
typedef double                        SellHipReal;
#endif

/* C and C++ agree on how a complex number lies in memory, but not on how it is passed: scalars cross by pointer. */
#if !defined(SELLHIP_COMPLEX)
typedef SellHipReal SellHipScalar;
#elif defined(__cplusplus)
  #include "device/complex.h"
typedef sellhip::Complex<SellHipReal> SellHipScalar;
#elif defined(SELLHIP_SINGLE)
typedef float _Complex SellHipScalar;
#else
typedef double _Complex SellHipScalar;
#endif

/* Whoever returns a failure has described it with SellHipFail(). */
typedef enum {
  SELLHIP_OK = 0,
  SELLHIP_OUT_OF_MEMORY,
  SELLHIP_TOO_LARGE,   /* a size does not fit the type that must hold it */
  SELLHIP_UNAVAILABLE, /* no such device, module or feature */
  SELLHIP_DEVICE_FAILURE
} SellHipStatus;

#define SellHipTry(...) \
  do { \
    const SellHipStatus status_ = (__VA_ARGS__); \
    if (status_ != SELLHIP_OK) return status_; \
  } while (0)

typedef enum { SELLHIP_PLAIN, SELLHIP_TRANSPOSE, SELLHIP_HERMITIAN_TRANSPOSE } SellHipOperation;

/* Compressed sparse rows with sorted columns. Whoever passes one says whether it lies on the host or the device. */
typedef struct {
  SellHipIndex         rows, columns, entries;
  const SellHipIndex  *row_start; /* rows + 1 of them, from 0 */
  const SellHipIndex  *column;
  const SellHipScalar *value;
} SellHipCsrView;

static inline SELLHIP_ANYWHERE int64_t SellHipCeilDiv(int64_t numerator, int64_t denominator)
{
  return (numerator + denominator - 1) / denominator;
}

static inline SELLHIP_ANYWHERE int64_t SellHipMin(int64_t a, int64_t b)
{
  return a < b ? a : b;
}

static inline SELLHIP_ANYWHERE int64_t SellHipMax(int64_t a, int64_t b)
{
  return a > b ? a : b;
}
