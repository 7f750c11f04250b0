/* Classical coarsening: the coarse points are some of the fine ones. See amg/interpolate.h. */
#include "ksp/pc/amg/coarsen.h"
#include "ksp/pc/amg/graph.h"
#include "ksp/pc/amg/phases.h"
#include "ksp/pc/amg/products.h"

/* With fewer strong couplings in a row, coarsening at distance 1 gives a second level with more entries than the first. */
enum { FEW_COUPLINGS = 16 };

typedef struct {
  AmgGraph    graph;
  PetscLayout coarse;
  SellHipCsr *P, *extended; /* with global columns */
} Work;

static PetscErrorCode Interpolate(Work *work, PetscInt truncation, int extensions, AmgLevel *level)
{
  const SellHipCsr *strong = work->graph.strong;
  AmgInterpolation  step   = {.most = truncation};

  PetscFunctionBegin;
  SellHipCall(AmgReadRows(&level->A.csr, strong, &step.strong));
  SellHipCall(SellHipBufferUse(work->graph.label, &step.number));
  SellHipCall(SellHipBufferUse(work->graph.row, &step.row));
  SellHipCall(AmgStartCounting(strong->rows, work->coarse->N, &work->P, &step.result));
  SellHipCall(AmgForRows(AmgCountDirect, &step, *strong));
  SellHipCall(AmgPlaceRows(work->P, &step.result));
  SellHipCall(AmgForRows(AmgListDirect, &step, *strong));
  for (int i = 0; i < extensions; i++) {
    PetscCall(AmgMultiplyOnce(&level->A.csr, strong, work->P, &work->extended));
    SellHipCsrRelease(&work->P);
    SellHipCall(SellHipCsrRead(work->extended, &step.extended));
    SellHipCall(AmgStartCounting(strong->rows, work->coarse->N, &work->P, &step.result));
    SellHipCall(AmgForItems(AmgCountTruncated, &step, strong->rows));
    SellHipCall(AmgPlaceRows(work->P, &step.result));
    SellHipCall(AmgForRows(AmgListTruncated, &step, step.extended));
    SellHipCsrRelease(&work->extended);
  }
  PetscCall(SellHipParallelCsrFromGlobal(AmgLevelLayout(level), work->coarse, work->P, &level->P.csr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindStrong(Work *work, PetscReal threshold, int depth, AmgLevel *level)
{
  AmgStrength measure = {.threshold = threshold, .by_sign = true};
  AmgFields   fields;

  PetscFunctionBegin;
  if (depth == 0 && level->node_size > 1) {
    SellHipCall(AmgLevelProvideFields(level, &fields));
    SellHipCall(AmgForItems(AmgStartField, &fields, AmgLevelLayout(level)->n));
  }
  if (level->has_fields) PetscCall(AmgMatrixFetchBuffer(&level->A, level->field, &measure.field));
  PetscCall(AmgGraphFindStrong(&work->graph, measure));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Coarsen(Work *work, const AmgSettings *settings, int depth, AmgLevel *level)
{
  PetscInt truncation = settings->truncation;
  int      distance;

  PetscFunctionBegin;
  AmgCallPhase(AMG_PHASE_STRENGTH, FindStrong(work, settings->threshold, depth, level));
  if (settings->aggressive_levels != PETSC_DECIDE)
    level->is_aggressive = (PetscBool)(depth < settings->aggressive_levels);
  else level->is_aggressive = (PetscBool)(depth == 0 && work->graph.mean_couplings < FEW_COUPLINGS);
  distance = level->is_aggressive ? 2 : 1;
  AmgCallPhase(AMG_PHASE_COARSEN, AmgGraphSelect(&work->graph, distance, 1, &work->coarse));
  if (truncation == PETSC_DECIDE) truncation = level->is_aggressive ? 3 : 4;
  if (AmgIsWorthALevel(AmgLevelLayout(level), work->coarse))
    AmgCallPhase(AMG_PHASE_INTERPOLATE, Interpolate(work, truncation, distance, level));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgCoarsenClassically(const AmgSettings *settings, int depth, AmgLevel *level)
{
  Work           work = {.graph.matrix = &level->A.csr};
  PetscErrorCode error;

  PetscFunctionBegin;
  error = Coarsen(&work, settings, depth, level);
  AmgGraphDestroy(&work.graph);
  SellHipCsrRelease(&work.P);
  SellHipCsrRelease(&work.extended);
  PetscCall(PetscLayoutDestroy(&work.coarse));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
