/* Successive over-relaxation: triangular sweeps with a matrix's own entries. The cpu device has no such table. */
#pragma once

#include "factor/kernels.h"

typedef struct SellHipRelaxation SellHipRelaxation;

typedef struct {
  bool         forward, backward; /* at least one */
  bool         from_zero;         /* x is not read */
  bool         by_nodes;          /* with the inverses of the nodes' blocks, omega 1 and no shift */
  SellHipReal  omega, shift;
  SellHipIndex iterations;
} SellHipSweeps;

typedef struct {
  bool has_zero_diagonal;
  bool has_singular_node; /* or one so nearly singular that rounding would decide */
} SellHipRelaxationReport;

/* Vectors and values are on the device, and b is not x. */
typedef struct SellHipRelaxKernels {
  /* Sweeps by nodes need the plan's `starts_node`. Leaves *relaxation alone if there are too many levels. */
  SellHipStatus (*create)(const SellHipSweepPlan *plan, SellHipRelaxation **relaxation, SellHipSweepShape *shape);
  void (*destroy)(SellHipRelaxation *relaxation);
  SellHipStatus (*set_values)(SellHipRelaxation *relaxation, const SellHipScalar *value,
                              SellHipRelaxationReport *report);
  SellHipStatus (*relax)(const SellHipRelaxation *relaxation, const SellHipSweeps *sweeps, const SellHipScalar *b,
                         SellHipScalar *x);
} SellHipRelaxKernels;

#if defined(__cplusplus)
namespace sellhip {
extern SellHipRelaxKernels relax_kernels;
}
#endif
