/* An incomplete factor on the device; factor/kernels.h says which. The cpu device has none. */
#pragma once

#include "csr/csr.h"
#include "factor/kernels.h"

/* It starts as zeros, and must be destroyed even after a failure. */
typedef struct {
  SellHipCsr            *lu;
  SellHipBuffer          source; /* as in the plan */
  SellHipFactorSchedule *schedule;
} SellHipFactor;

/* Where the plan keeps the pattern of `matrix`, the two share it. */
SellHipStatus SellHipFactorCreate(const SellHipFactorPlan *plan, const SellHipCsr *matrix, SellHipFactor *factor);
void          SellHipFactorDestroy(SellHipFactor *factor);
/* Factors A + shift I, where A has these values in the pattern that was planned for. */
SellHipStatus SellHipFactorEliminate(SellHipFactor *factor, SellHipBuffer value, SellHipReal shift,
                                     const SellHipPivotRule *rule, SellHipPivotReport *report);
/* Does now what the first solve would. */
SellHipStatus SellHipFactorPrepare(SellHipFactor *factor);
/* The vectors are on the device, and distinct. */
SellHipStatus SellHipFactorSolve(SellHipFactor *factor, SellHipSolveKind kind, const SellHipScalar *b,
                                 SellHipScalar *x);
SellHipStatus SellHipFactorGetPivots(const SellHipFactor *factor, SellHipScalar *pivots);
