/* The multigrid's kernels. Every array is on the device. */
#pragma once

#include "amg/aggregate.h"
#include "amg/fields.h"
#include "amg/interpolate.h"
#include "amg/invert.h"
#include "amg/nodes.h"
#include "amg/survey.h"
#include "amg/weights.h"

/* Each step of amg/team.h, with the type of its arguments. */
#define AMG_STEPS(STEP) \
  STEP(AmgListFullRows, AmgFullRows) \
  STEP(AmgMeasureOutward, AmgSurvey) \
  STEP(AmgSurveyRow, AmgSurvey) \
  STEP(AmgSampleRow, AmgSurvey) \
  STEP(AmgSampleCouplings, AmgSurvey) \
  STEP(AmgDivideByDiagonal, AmgRowScaling) \
  STEP(AmgUpdateEntry, AmgVectorUpdate) \
  STEP(AmgNarrowValue, AmgValues) \
  STEP(AmgWidenValue, AmgValues) \
  STEP(AmgConjugateValue, AmgValues) \
  STEP(AmgWeighRow, AmgWeights) \
  STEP(AmgMultiplyBySquares, AmgProduct) \
  STEP(AmgStartPowers, AmgPowers) \
  STEP(AmgMeasurePowers, AmgPowers) \
  STEP(AmgCountStrong, AmgStrength) \
  STEP(AmgListStrong, AmgStrength) \
  STEP(AmgAddIndexTerm, AmgIndexSums) \
  STEP(AmgCondenseNode, AmgCondensation) \
  STEP(AmgDrawKey, AmgSelection) \
  STEP(AmgSpreadKeys, AmgSelection) \
  STEP(AmgDecide, AmgSelection) \
  STEP(AmgMarkSelected, AmgSelection) \
  STEP(AmgNumberSelected, AmgSelection) \
  STEP(AmgCountDirect, AmgInterpolation) \
  STEP(AmgListDirect, AmgInterpolation) \
  STEP(AmgCountTruncated, AmgInterpolation) \
  STEP(AmgListTruncated, AmgInterpolation) \
  STEP(AmgStartField, AmgFields) \
  STEP(AmgFinishField, AmgFields) \
  STEP(AmgGrowAggregates, AmgGrowth) \
  STEP(AmgSetMode, AmgModeSource) \
  STEP(AmgCountPieces, AmgCutting) \
  STEP(AmgListPieces, AmgCutting) \
  STEP(AmgFactorPieces, AmgPieceFactors) \
  STEP(AmgCountSmoothed, AmgProlongatorSmoothing) \
  STEP(AmgListSmoothed, AmgProlongatorSmoothing) \
  STEP(AmgSpreadRow, AmgInversion) \
  STEP(AmgEliminate, AmgInversion)

enum { AMG_ENTRIES_PER_LANE = 8 };

typedef struct SellHipAmgKernels {
  SellHipStatus (*multiply)(const AmgProduct *product);
  /* Turns `count` terms into count + 1 running sums from 0. */
  SellHipStatus (*scan)(SellHipIndex *terms, SellHipIndex count);

  /* The items have `entries` to share among their lanes. With 0, each has a single lane. */
  /* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define AMG_DECLARE(step, Arguments) SellHipStatus (*step)(const Arguments *arguments, int64_t items, int64_t entries);
  AMG_STEPS(AMG_DECLARE)
#undef AMG_DECLARE
} SellHipAmgKernels;

#if defined(__cplusplus)
namespace sellhip {
extern SellHipAmgKernels amg_kernels;
}
#else
extern const SellHipAmgKernels SellHipCpuAmgKernels;
#endif
