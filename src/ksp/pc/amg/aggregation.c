/* Smoothed aggregation: a coarse node is an aggregate of fine ones, with an unknown for each mode. An aggregate may lie
   on several ranks. See amg/aggregate.h. */
#include "ksp/pc/amg/coarsen.h"
#include "ksp/pc/amg/graph.h"
#include "ksp/pc/amg/phases.h"
#include "ksp/pc/amg/products.h"

#include "comm/patience.h"

/* The plain matrices have global columns. */
typedef struct {
  SellHipCsr        *global, *condensed;
  SellHipBuffer      cursor;
  PetscLayout        node_layout, coarse;
  SellHipParallelCsr nodes, pieces;
  AmgGraph           graph;
  SellHipCsr        *tentative, *adjoint, *inverse, *product, *P;
} Work;

static PetscErrorCode Condense(Work *work, const AmgLevel *level)
{
  const PetscLayout layout = AmgLevelLayout(level);
  const PetscInt    size = level->node_size, count = layout->n / size;
  AmgCondensation   step   = {.node_size = size};
  SellHipStatus     status = SELLHIP_OK;

  PetscFunctionBegin;
  PetscCall(SellHipParallelCsrNumberGlobally(&level->A.csr, &work->global, &status));
  SellHipCall(status);
  SellHipCsrShareValues(work->global, level->A.csr.rows);
  SellHipCall(SellHipCsrRead(work->global, &step.A));
  SellHipCall(SellHipBufferUse(level->smoother.weight, &step.weight));
  SellHipCall(SellHipBufferCreateArray(layout->n, &work->cursor, &step.cursor));
  SellHipCall(AmgStartCounting(count, layout->N / size, &work->condensed, &step.nodes));
  /* A lane for each row of a node is all that it can use. */
  SellHipCall(AmgKernels()->AmgCondenseNode(&step, count, (int64_t)AMG_ENTRIES_PER_LANE * layout->n));
  SellHipCall(AmgPlaceRows(work->condensed, &step.nodes));
  if (work->condensed->entries)
    SellHipCall(AmgKernels()->AmgCondenseNode(&step, count, (int64_t)AMG_ENTRIES_PER_LANE * layout->n));
  SellHipCsrRelease(&work->global);
  PetscCall(SellHipAwaitWorkers(layout->comm));
  PetscCall(PetscLayoutCreateFromSizes(layout->comm, count, layout->N / size, 1, &work->node_layout));
  PetscCall(SellHipParallelCsrFromGlobal(work->node_layout, work->node_layout, work->condensed, &work->nodes));
  SellHipCsrRelease(&work->condensed);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindStrong(Work *work, PetscReal threshold, AmgLevel *level)
{
  AmgStrength measure = {.threshold = threshold};

  PetscFunctionBegin;
  if (level->node_size > 1) PetscCall(Condense(work, level));
  else if (level->modes->columns == 1) PetscCall(AmgMatrixFetchBuffer(&level->A, level->modes->value, &measure.mode));
  work->graph.matrix = level->node_size > 1 ? &work->nodes : &level->A.csr;
  PetscCall(AmgGraphFindStrong(&work->graph, measure));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Aggregate(Work *work, PetscInt mode_count)
{
  PetscFunctionBegin;
  PetscCall(AmgGraphSelect(&work->graph, 2, mode_count, &work->coarse));
  PetscCall(AmgGraphAggregate(&work->graph));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus CutModes(Work *work, const AmgLevel *level)
{
  const PetscInt rows = AmgLevelLayout(level)->n;
  AmgCutting     step = {.node_size = level->node_size, .mode_count = level->modes->columns};

  SellHipTry(SellHipBufferUse(work->graph.label, &step.aggregate));
  if (rows) step.aggregate += work->graph.matrix->ghosts_below;
  SellHipTry(SellHipBufferUse(level->modes->value, &step.modes));
  SellHipTry(AmgStartCounting(rows, work->coarse->N, &work->tentative, &step.pieces));
  SellHipTry(AmgForItems(AmgCountPieces, &step, rows));
  SellHipTry(AmgPlaceRows(work->tentative, &step.pieces));
  return AmgForRows(AmgListPieces, &step, *work->tentative);
}

/* With pieces = Q R, the tentative prolongator is Q, and the coarse modes are R. */
static PetscErrorCode Orthonormalize(Work *work, const AmgLevel *level, AmgLevel *coarse)
{
  const PetscInt  count  = level->modes->columns;
  AmgFullRows     blocks = {.length = count, .is_block_diagonal = true, .first_column = work->coarse->rstart};
  AmgPieceFactors step   = {.mode_count = count};

  PetscFunctionBegin;
  PetscCall(SellHipParallelCsrFromGlobal(AmgLevelLayout(level), work->coarse, work->tentative, &work->pieces));
  SellHipCsrRelease(&work->tentative);
  SellHipCall(AmgCreateAdjoint(work->pieces.rows, &work->adjoint));
  PetscCall(AmgMultiplyTransposedOnce(&work->pieces, work->adjoint, level->modes, &coarse->modes));
  SellHipCsrRelease(&work->adjoint);
  SellHipCall(AmgCreateFullRows(work->coarse->n, work->coarse->N, &blocks, &work->inverse));
  SellHipCall(SellHipBufferUse(coarse->modes->value, &step.gram));
  step.inverse = blocks.to.value;
  SellHipCall(AmgForItems(AmgFactorPieces, &step, work->coarse->n / count));
  PetscCall(AmgMultiplyOnce(&work->pieces, work->pieces.rows, work->inverse, &work->tentative));
  PetscCall(SellHipParallelCsrDestroy(&work->pieces));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A single mode needs no orthogonalisation, and so the coarse one is constant. */
static SellHipStatus CreateConstantMode(PetscInt rows, SellHipCsr **modes)
{
  AmgFullRows pattern = {.length = 1};

  SellHipTry(AmgCreateFullRows(rows, 1, &pattern, modes));
  return AmgForItems(AmgSetMode, (&(AmgModeSource){.modes = pattern.to.value, .mode_count = 1, .period = 1}), rows);
}

/* Leaving out the weak couplings keeps P sparse under anisotropy, but would spoil the modes of a system. */
static PetscErrorCode Smooth(Work *work, AmgLevel *level)
{
  const PetscBool         is_scalar = (PetscBool)(level->node_size == 1 && level->modes->columns == 1);
  AmgProlongatorSmoothing step      = {.damping = level->smoother.prolongator_damping};

  PetscFunctionBegin;
  if (!is_scalar) AmgGraphDestroy(&work->graph);
  PetscCall(AmgMultiplyOnce(&level->A.csr, is_scalar ? work->graph.strong : level->A.csr.rows, work->tentative,
                            &work->product));
  SellHipCall(SellHipCsrRead(work->tentative, &step.tentative));
  SellHipCall(SellHipCsrRead(work->product, &step.product));
  SellHipCall(SellHipBufferUse(level->smoother.weight, &step.weight));
  SellHipCall(AmgStartCounting(step.product.rows, work->coarse->N, &work->P, &step.result));
  SellHipCall(AmgForItems(AmgCountSmoothed, &step, step.product.rows));
  SellHipCall(AmgPlaceRows(work->P, &step.result));
  SellHipCall(AmgForRows(AmgListSmoothed, &step, step.product));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Interpolate(Work *work, AmgLevel *level, AmgLevel *coarse)
{
  PetscFunctionBegin;
  coarse->node_size = level->modes->columns;
  SellHipCall(CutModes(work, level));
  if (coarse->node_size > 1) PetscCall(Orthonormalize(work, level, coarse));
  else SellHipCall(CreateConstantMode(work->coarse->n, &coarse->modes));
  PetscCall(Smooth(work, level));
  PetscCall(SellHipParallelCsrFromGlobal(AmgLevelLayout(level), work->coarse, work->P, &level->P.csr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Coarsen(Work *work, const AmgSettings *settings, AmgLevel *level, AmgLevel *coarse)
{
  PetscFunctionBegin;
  AmgCallPhase(AMG_PHASE_STRENGTH, FindStrong(work, settings->threshold, level));
  AmgCallPhase(AMG_PHASE_COARSEN, Aggregate(work, level->modes->columns));
  if (AmgIsWorthALevel(AmgLevelLayout(level), work->coarse))
    AmgCallPhase(AMG_PHASE_INTERPOLATE, Interpolate(work, level, coarse));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgCoarsenByAggregation(const AmgSettings *settings, AmgLevel *level, AmgLevel *coarse)
{
  Work               work       = {0};
  SellHipCsr **const matrices[] = {&work.global,  &work.condensed, &work.tentative, &work.adjoint,
                                   &work.inverse, &work.product,   &work.P,         &level->modes};
  PetscErrorCode     error;

  PetscFunctionBegin;
  error = Coarsen(&work, settings, level, coarse);
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(matrices); i++) SellHipCsrRelease(matrices[i]);
  SellHipBufferRelease(&work.cursor);
  AmgGraphDestroy(&work.graph);
  PetscCall(SellHipParallelCsrDestroy(&work.nodes));
  PetscCall(SellHipParallelCsrDestroy(&work.pieces));
  PetscCall(PetscLayoutDestroy(&work.node_layout));
  PetscCall(PetscLayoutDestroy(&work.coarse));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
