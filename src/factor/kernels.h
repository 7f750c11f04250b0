/* Incomplete factorisation without fill: A[row_order, column_order] ~ L U, where L has a unit diagonal and both lie in
   one CSR matrix. Of a symmetric matrix only the upper triangle is read, and U = D L^T. The cpu device has no such table. */
#pragma once

#include "csr/kernels.h"

/* All that depends on the pattern alone. Its arrays are on the host. */
typedef struct {
  bool                symmetric;
  SellHipCsrView      pattern;  /* of L + U, without values */
  const SellHipIndex *diagonal; /* each row's diagonal entry */
  /* Each of these three is NULL where it would be 0, 1, 2, ... */
  const SellHipIndex *source; /* for each entry, the one of A that it starts from */
  const SellHipIndex *row_order, *column_order;
  /* The rows, grouped so that each depends only on those of earlier levels. */
  SellHipIndex        levels;
  const SellHipIndex *level_start, *rows_by_level;
} SellHipFactorPlan;

/* A pivot is bad if its size is at most absolute + relative * (the sum of the magnitudes of the rest of its row).
   In a symmetric factor that sum leaves L out. */
typedef struct {
  SellHipReal absolute, relative;
  bool        signed_size; /* the size is the real part, and not the magnitude */
  SellHipReal repair;      /* is added to a bad pivot */
  bool        report_last; /* of the bad pivots, and not the first */
} SellHipPivotRule;

typedef struct {
  SellHipIndex  bad, negative, positive; /* counts of pivots; the signs are those of the real parts */
  SellHipIndex  complex_valued;
  SellHipIndex  bad_row; /* one of them, if there are any */
  SellHipScalar bad_pivot;
} SellHipPivotReport;

typedef enum {
  SELLHIP_SOLVE,           /* with L U */
  SELLHIP_SOLVE_TRANSPOSE, /* with (L U)^T */
  SELLHIP_SOLVE_FORWARD,   /* with L D^(1/2); x stays in the factor's order */
  SELLHIP_SOLVE_BACKWARD   /* with D^(-1/2) U; b is in the factor's order */
} SellHipSolveKind;

/* What a back end keeps of the plan, and for its solves. */
typedef struct SellHipFactorSchedule SellHipFactorSchedule;

/* factor/factor.h describes these. Before `eliminate`, the factor has the matrix's values. */
typedef struct SellHipFactorKernels {
  SellHipStatus (*create)(const SellHipFactorPlan *plan, SellHipFactorSchedule **schedule);
  void (*destroy)(SellHipFactorSchedule *schedule);
  SellHipStatus (*eliminate)(SellHipFactorSchedule *schedule, const SellHipCsrArrays *lu, SellHipReal shift,
                             const SellHipPivotRule *rule, SellHipPivotReport *report);
  SellHipStatus (*prepare)(SellHipFactorSchedule *schedule, const SellHipCsrView *lu);
  SellHipStatus (*solve)(SellHipFactorSchedule *schedule, const SellHipCsrView *lu, SellHipSolveKind kind,
                         const SellHipScalar *b, SellHipScalar *x);
  SellHipStatus (*get_pivots)(const SellHipFactorSchedule *schedule, const SellHipCsrView *lu, SellHipScalar *pivots);
} SellHipFactorKernels;

#if defined(__cplusplus)
namespace sellhip {
extern SellHipFactorKernels factor_kernels;
}
#endif
