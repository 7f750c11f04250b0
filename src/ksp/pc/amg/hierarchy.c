#include "ksp/pc/amg/hierarchy.h"

#include "ksp/pc/amg/coarsen.h"
#include "ksp/pc/amg/coarsest.h"
#include "ksp/pc/amg/modes.h"
#include "ksp/pc/amg/phases.h"
#include "ksp/pc/amg/products.h"
#include "ksp/pc/amg/smoother.h"

/* A W-cycle restricts the residual of a smooth iterate, in which a matrix's rounding errors would be magnified. */
static AmgSettings Decide(AmgSettings s, const AmgInput *input, PetscBool has_modes, PetscBool has_blocks)
{
  if (!s.type)
    s.type =
        has_modes || (has_blocks && input->is_hermitian) || input->has_complex_phases ? AMG_AGGREGATION : AMG_CLASSICAL;
  if (!s.smoother) s.smoother = s.type == AMG_AGGREGATION && input->is_hermitian ? AMG_CHEBYSHEV : AMG_L1_JACOBI;
  if (s.threshold == PETSC_DECIDE) s.threshold = (PetscReal)(s.type == AMG_CLASSICAL ? 0.25 : 0.1);
  if (s.aggressive_levels == PETSC_DECIDE && (!input->is_hermitian || input->has_contrary_signs))
    s.aggressive_levels = 0;
  if (!s.precision) s.precision = s.cycle == AMG_V_CYCLE ? AMG_SINGLE : AMG_FULL;
  if (sizeof(AmgSingle) == sizeof(PetscScalar)) s.precision = AMG_FULL;
  return s;
}

/* On the cpu device the operand's arrays are the user's, which may be gone while the hierarchy is still in use. */
static PetscErrorCode TakePattern(const SellHipParallelCsr *from, AmgMatrix *A)
{
  const SellHipCsr *rows = from->rows;

  PetscFunctionBegin;
  PetscCall(
      SellHipParallelCsrCreate(from->row_layout, from->column_layout, from->ghost_count, from->ghost_column, &A->csr));
  SellHipCall(SellHipCsrCreateLike(rows, &A->csr.rows));
  if (SellHipDeviceIsHost()) {
    SellHipCall(AmgUnshare(((size_t)rows->rows + 1) * sizeof(PetscInt), &A->csr.rows->row_start));
    SellHipCall(AmgUnshare((size_t)rows->entries * sizeof(PetscInt), &A->csr.rows->column));
  }
  PetscCall(AmgMatrixConnect(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus TakeValues(AmgHierarchy *hierarchy, const AmgInput *input)
{
  const SellHipParallelCsr *from = OperandGetCsr(input->operand);
  SellHipCsr *const         rows = hierarchy->levels[0].A.csr.rows;
  AmgRowScaling             step;

  SellHipBufferRelease(&hierarchy->row_scale);
  hierarchy->scales_rows = input->needs_row_scaling;
  if (!hierarchy->scales_rows) {
    SellHipCsrShareValues(rows, from->rows);
    return SELLHIP_OK;
  }
  SellHipTry(AmgReadRows(from, from->rows, &step.A));
  SellHipTry(SellHipBufferCreateArray(rows->rows, &hierarchy->row_scale, &step.scale));
  SellHipTry(SellHipBufferCreateArray(rows->entries, &rows->value, &step.value));
  return AmgForRows(AmgDivideByDiagonal, &step, *rows);
}

static PetscErrorCode Coarsen(const AmgSettings *settings, int depth, AmgLevel *level)
{
  if (AmgLevelLayout(level)->N <= settings->coarse_size || depth + 1 == AMG_MOST_LEVELS) return PETSC_SUCCESS;
  if (settings->type == AMG_CLASSICAL) return AmgCoarsenClassically(settings, depth, level);
  return AmgCoarsenByAggregation(settings, level, level + 1);
}

/* The cycle must not see the user's next values, so the finest level takes a copy in either precision. It waits until
   the coarser levels have given up their scratch memory, and copies from the mirror so that the CSR's values can go. */
static PetscErrorCode SettleFinest(AmgHierarchy *hierarchy, const AmgInput *input)
{
  AmgLevel *const         level  = hierarchy->levels;
  SellHipCsr *const       rows   = level->A.csr.rows;
  const SellHipMatMirror *mirror = NULL;

  PetscFunctionBegin;
  PetscCall(OperandUnloadValues(input->operand, &mirror));
  if (!level->is_single) SellHipCall(AmgUnshare((size_t)rows->entries * sizeof(PetscScalar), &rows->value));
  else if (!mirror || hierarchy->scales_rows) SellHipCall(AmgMatrixNarrowValues(&level->A));
  else {
    SellHipBufferRelease(&rows->value);
    SellHipCall(SellHipMatMirrorGetSingleValues(mirror, &level->A.single));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus ProvideVectors(AmgHierarchy *hierarchy)
{
  for (int depth = 0; depth < hierarchy->level_count; depth++) {
    AmgLevel *const level = &hierarchy->levels[depth];
    const PetscInt  rows  = AmgLevelLayout(level)->n;
    PetscScalar    *array;

    SellHipTry(SellHipBufferProvide(rows, &level->work, &array));
    if (depth) SellHipTry(SellHipBufferProvide(rows, &level->b, &array));
    if (depth) SellHipTry(SellHipBufferProvide(rows, &level->x, &array));
  }
  return SELLHIP_OK;
}

/* A last level that is too large to solve has too little coupling to coarsen, and its smoother does for it. */
static PetscErrorCode FillLevels(AmgHierarchy *hierarchy, const AmgInput *input, PetscBool coarsens)
{
  const AmgSettings *settings = &hierarchy->settings;

  PetscFunctionBegin;
  SellHipCall(TakeValues(hierarchy, input));
  for (int depth = 0; depth < hierarchy->level_count; depth++) {
    AmgLevel *const level = &hierarchy->levels[depth];

    AmgCallPhase(AMG_PHASE_SMOOTHER, AmgSetUpSmoother(settings, depth, level));
    if (coarsens) PetscCall(Coarsen(settings, depth, level));
    if (level->P.csr.rows) {
      hierarchy->level_count += (int)coarsens;
      AmgCallPhase(AMG_PHASE_GALERKIN, AmgFormCoarseMatrix(level, level + 1));
    } else if (AmgLevelLayout(level)->N <= settings->coarse_size) AmgCallPhase(AMG_PHASE_COARSEST, AmgInvert(level));
    SellHipCsrRelease(&level->modes);
    SellHipBufferRelease(&level->field);
    level->has_fields = PETSC_FALSE;
    SellHipBufferRelease(&level->smoother.gross);
    if (depth && level->is_single) SellHipCall(AmgMatrixNarrowValues(&level->A));
  }
  PetscCall(SettleFinest(hierarchy, input));
  SellHipCall(ProvideVectors(hierarchy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgHierarchyCreate(const AmgSettings *settings, const AmgInput *input, MatNullSpace space,
                                  AmgHierarchy **created)
{
  AmgHierarchy *hierarchy;
  AmgLevel     *finest;

  PetscFunctionBegin;
  PetscCall(PetscNew(created));
  hierarchy = *created;
  finest    = hierarchy->levels;
  PetscCall(MatGetBlockSize(input->matrix, &finest->node_size));
  hierarchy->settings    = Decide(*settings, input, (PetscBool)(space != NULL), (PetscBool)(finest->node_size > 1));
  hierarchy->level_count = 1;
  PetscCall(TakePattern(OperandGetCsr(input->operand), &finest->A));
  if (hierarchy->settings.type == AMG_AGGREGATION)
    AmgCallPhase(AMG_PHASE_INPUT, AmgCreateModes(input->matrix, space, &finest->modes));
  PetscCall(FillLevels(hierarchy, input, PETSC_TRUE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void AmgHierarchyReleaseValues(AmgHierarchy *hierarchy)
{
  SellHipGraphDestroy(&hierarchy->coarse_levels);
  for (int depth = 0; depth < hierarchy->level_count; depth++) {
    AmgMatrixReleaseValues(&hierarchy->levels[depth].A);
    AmgMatrixReleaseValues(&hierarchy->levels[depth].inverse);
    SellHipBufferRelease(&hierarchy->levels[depth].work);
  }
}

PetscErrorCode AmgHierarchySetValues(AmgHierarchy *hierarchy, const AmgInput *input)
{
  return FillLevels(hierarchy, input, PETSC_FALSE);
}

static PetscErrorCode DestroyLevel(AmgLevel *level)
{
  SellHipBuffer *const buffers[] = {
      &level->smoother.weight, &level->smoother.gross, &level->field, &level->b, &level->x, &level->work};

  PetscFunctionBegin;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(buffers); i++) SellHipBufferRelease(buffers[i]);
  SellHipCsrRelease(&level->modes);
  PetscCall(ChainDestroy(&level->galerkin.chain));
  PetscCall(AmgMatrixDestroy(&level->A));
  PetscCall(AmgMatrixDestroy(&level->P));
  PetscCall(AmgMatrixDestroy(&level->inverse));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgHierarchyDestroy(AmgHierarchy **hierarchy)
{
  PetscFunctionBegin;
  if (!*hierarchy) PetscFunctionReturn(PETSC_SUCCESS);
  SellHipGraphDestroy(&(*hierarchy)->coarse_levels);
  SellHipBufferRelease(&(*hierarchy)->row_scale);
  for (int depth = 0; depth < AMG_MOST_LEVELS; depth++) PetscCall(DestroyLevel(&(*hierarchy)->levels[depth]));
  PetscCall(PetscFree(*hierarchy));
  PetscFunctionReturn(PETSC_SUCCESS);
}
