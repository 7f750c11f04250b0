/* Vector kernels. Vectors have n entries and lie on the device; lists of them, factors and results lie on the host. A
   call with a result waits for it. The order of each sum depends only on the sizes and the device. */
#pragma once

#include "vec/kernels/moves.h"

/* The most vectors in a list. */
enum { SELLHIP_VEC_BATCH = 32 };

typedef enum {
  SELLHIP_FORM_CONSTANT,   /* a */
  SELLHIP_FORM_COPY,       /* x */
  SELLHIP_FORM_SCALE,      /* a x */
  SELLHIP_FORM_SHIFT,      /* a + x */
  SELLHIP_FORM_AXPY,       /* a x + y */
  SELLHIP_FORM_AXPBY,      /* a x + b y */
  SELLHIP_FORM_AXPBYPCZ,   /* a x + b y + c z */
  SELLHIP_FORM_PRODUCT,    /* x y */
  SELLHIP_FORM_QUOTIENT,   /* x / y, but a for 0 / 0, and otherwise 0 for y = 0 */
  SELLHIP_FORM_RECIPROCAL, /* 1 / x, but x for x = 0 */
  SELLHIP_FORM_MAX,        /* max(Re x, Re y) */
  SELLHIP_FORM_MIN,        /* min(Re x, Re y) */
  SELLHIP_FORM_MAX_ABS,    /* max(|x|, |y|) */
  SELLHIP_FORM_ABS,        /* |x| */
  SELLHIP_FORM_SQRT_ABS,   /* sqrt(|x|) */
  SELLHIP_FORM_CONJUGATE   /* conj(x) */
} SellHipForm;

typedef struct {
  SellHipForm   form;
  SellHipScalar a, b, c;
} SellHipFormula;

typedef enum {
  SELLHIP_SUM_ENTRIES,           /* x */
  SELLHIP_SUM_MAGNITUDES,        /* |x| */
  SELLHIP_SUM_SQUARES,           /* |x|^2 */
  SELLHIP_SUM_PRODUCTS,          /* x y */
  SELLHIP_SUM_CONJUGATE_PRODUCTS /* x conj(y) */
} SellHipSummand;

typedef enum {
  SELLHIP_KEY_REAL_PART,         /* Re x; as in PETSc's loop, a NaN counts only as the first entry */
  SELLHIP_KEY_NEGATED_REAL_PART, /* -Re x, likewise */
  SELLHIP_KEY_MAGNITUDE,         /* |x|; any NaN wins */
  SELLHIP_KEY_QUOTIENT           /* |x / y|, but |x| for y = 0; any NaN wins */
} SellHipKey;

typedef struct {
  SellHipReal  key;
  SellHipIndex index;
} SellHipLargest;

/* An operand that is not used is NULL. */
typedef struct SellHipVecKernels {
  /* w[i] = formula(x[i], y[i], z[i]), where w may be one of the operands */
  SellHipStatus (*evaluate)(SellHipIndex n, const SellHipFormula *formula, const SellHipScalar *x,
                            const SellHipScalar *y, const SellHipScalar *z, SellHipScalar *w);
  SellHipStatus (*swap)(SellHipIndex n, SellHipScalar *x, SellHipScalar *y);
  /* Merges entries of x into y. */
  SellHipStatus (*move)(const SellHipMoves *moves, SellHipMerge merge, const SellHipScalar *x, SellHipScalar *y);
  /* y[i] = beta y[i] + sum_j alpha[j] x[j][i], where beta = 0 leaves y unread */
  SellHipStatus (*combine)(SellHipIndex n, int count, const SellHipScalar *alpha, const SellHipScalar *const *x,
                           const SellHipScalar *beta, SellHipScalar *y);
  /* *result = sum_i summand(x[i], y[i]) */
  SellHipStatus (*sum)(SellHipIndex n, SellHipSummand summand, const SellHipScalar *x, const SellHipScalar *y,
                       SellHipScalar *result);
  /* `evaluate` for n > 0, which also starts on the sums of w[i] w[i] and of w[i] x[i]. `collect_sums` gives those of the
     latest call. With real scalars they have the bits that `sum` would give. */
  SellHipStatus (*evaluate_and_sum)(SellHipIndex n, const SellHipFormula *formula, const SellHipScalar *x,
                                    const SellHipScalar *y, const SellHipScalar *z, SellHipScalar *w);
  SellHipStatus (*collect_sums)(SellHipScalar sums[2]);
  /* result[j] = sum_i summand(x[i], y[j][i]), for either kind of products */
  SellHipStatus (*dots)(SellHipIndex n, SellHipSummand summand, const SellHipScalar *x, int count,
                        const SellHipScalar *const *y, SellHipScalar *result);
  /* The first i with the largest key(x[i], y[i]); the index is -1 for n = 0 */
  SellHipStatus (*find_largest)(SellHipIndex n, SellHipKey key, const SellHipScalar *x, const SellHipScalar *y,
                                SellHipLargest *result);
  /* Takes now the memory that the first reduction would, and keeps it while the device is open. */
  SellHipStatus (*reserve_workspace)(void);
} SellHipVecKernels;

#if defined(__cplusplus)
namespace sellhip {
extern SellHipVecKernels vec_kernels;
}
#endif
