/* The sweeps after the coarse correction repeat those before it, and the restriction is P^H. So the cycle's adjoint is
   the same cycle with the adjoint of each level. */
#include "ksp/pc/amg/cycle.h"

#include "sys/log.h"

typedef struct {
  AmgHierarchy *hierarchy;
  PetscBool     is_adjoint;
  SellHipStatus status;
} Cycle;

static PetscScalar *Use(Cycle *cycle, SellHipBuffer buffer)
{
  PetscScalar *array = NULL;

  if (!cycle->status) cycle->status = SellHipBufferUse(buffer, &array);
  return array;
}

static void Update(Cycle *cycle, const AmgLevel *level, const PetscScalar *t, AmgUpdate update, PetscScalar *y)
{
  const AmgVectorUpdate step = {t, y, update, cycle->is_adjoint};

  if (!cycle->status) cycle->status = AmgForItems(AmgUpdateEntry, &step, AmgLevelLayout(level)->n);
}

/* The adjoint's result is not complete until the ghosts have returned, so its update cannot be fused. */
static PetscErrorCode Multiply(Cycle *cycle, const AmgLevel *level, AmgMatrix *M, const PetscScalar *x,
                               AmgUpdate update, PetscScalar *y)
{
  PetscFunctionBegin;
  if (cycle->is_adjoint) {
    PetscCall(AmgMatrixMultiplyAdjoint(M, PETSC_FALSE, x, y, &cycle->status));
    Update(cycle, level, y, update, y);
  } else PetscCall(AmgMatrixMultiply(M, x, update, y, &cycle->status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VisitCoarse(Cycle *cycle, int depth);

/* Each sweep goes from one of x and the work vector to the other. Their number is even, so the last ends in x. */
static PetscErrorCode Visit(Cycle *cycle, int depth, PetscBool has_guess, const PetscScalar *b, PetscScalar *x)
{
  AmgLevel *const    level    = &cycle->hierarchy->levels[depth];
  const AmgSmoother *smoother = &level->smoother;
  PetscScalar *const vector[] = {x, Use(cycle, level->work)}, *const weight = Use(cycle, smoother->weight);

  PetscFunctionBegin;
  if (AmgLevelIsSolved(level)) {
    PetscCall(Multiply(cycle, level, &level->inverse, b, (AmgUpdate){0}, x));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  for (PetscInt k = 0; k < 2 * smoother->sweeps; k++) {
    PetscScalar *const from = vector[k % 2], *const to = vector[1 - k % 2];
    const PetscReal damping = smoother->damping[k < smoother->sweeps ? k : 2 * smoother->sweeps - 1 - k];

    if (k == smoother->sweeps && level->P.csr.rows) {
      PetscCall(Multiply(cycle, level, &level->A, from, (AmgUpdate){.b = b}, to));
      PetscCall(AmgMatrixMultiplyAdjoint(&level->P, PETSC_FALSE, to, Use(cycle, level[1].b), &cycle->status));
      PetscCall(VisitCoarse(cycle, depth + 1));
      PetscCall(
          AmgMatrixMultiply(&level->P, Use(cycle, level[1].x), (AmgUpdate){.addend = from}, from, &cycle->status));
    }
    if (k == 0 && !has_guess) Update(cycle, level, b, (AmgUpdate){.weight = weight, .damping = damping}, to);
    else PetscCall(Multiply(cycle, level, &level->A, from, (AmgUpdate){from, weight, b, damping}, to));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int VisitCount(const AmgHierarchy *hierarchy, int depth)
{
  return depth && hierarchy->settings.cycle == AMG_W_CYCLE && !AmgLevelIsSolved(&hierarchy->levels[depth]) ? 2 : 1;
}

static PetscErrorCode VisitDirectly(Cycle *cycle, int depth)
{
  const AmgLevel *level = &cycle->hierarchy->levels[depth];

  PetscFunctionBegin;
  for (int visit = 0; visit < VisitCount(cycle->hierarchy, depth); visit++)
    PetscCall(Visit(cycle, depth, (PetscBool)(visit > 0), Use(cycle, level->b), Use(cycle, level->x)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscBool HasNeighbours(const AmgHierarchy *hierarchy)
{
  for (const AmgLevel *level = hierarchy->levels; level < hierarchy->levels + hierarchy->level_count; level++)
    if (SellHipHaloHasNeighbours(level->A.halo) || SellHipHaloHasNeighbours(level->P.halo) ||
        SellHipHaloHasNeighbours(level->inverse.halo))
      return PETSC_TRUE;
  return PETSC_FALSE;
}

/* Without neighbours no call of PETSc's or MPI's is made that could fail. */
static SellHipStatus VisitInGraph(void *hierarchy)
{
  Cycle cycle = {.hierarchy = hierarchy};

  (void)VisitDirectly(&cycle, 1);
  return cycle.status;
}

static PetscErrorCode VisitCoarse(Cycle *cycle, int depth)
{
  AmgHierarchy *const hierarchy = cycle->hierarchy;

  if (depth > 1 || cycle->is_adjoint || HasNeighbours(hierarchy)) return VisitDirectly(cycle, depth);
  if (!cycle->status && !hierarchy->coarse_levels)
    cycle->status = SellHipGraphCapture(VisitInGraph, hierarchy, &hierarchy->coarse_levels);
  if (!cycle->status) cycle->status = SellHipGraphLaunch(hierarchy->coarse_levels);
  return PETSC_SUCCESS;
}

static double Flops(const AmgHierarchy *hierarchy)
{
  double flops = 0, visits = 1;

  for (int depth = 0; depth < hierarchy->level_count; depth++) {
    const AmgLevel   *level = &hierarchy->levels[depth];
    const SellHipCsr *A = level->A.csr.rows, *P = level->P.csr.rows;

    visits *= VisitCount(hierarchy, depth);
    if (AmgLevelIsSolved(level)) flops += visits * 2 * level->inverse.csr.rows->entries;
    else
      flops +=
          visits * (4.0 * level->smoother.sweeps * ((double)A->entries + 2.0 * A->rows) + (P ? 4.0 * P->entries : 0));
  }
  return flops;
}

static void Conjugate(Cycle *cycle, PetscScalar *x)
{
  if (!cycle->status) cycle->status = AmgConjugate(AmgLevelLayout(cycle->hierarchy->levels)->n, x);
}

/* With the row scale S the preconditioner is M S, and its transpose takes b to conj(S^H M^H conj(b)). */
PetscErrorCode AmgApplyCycle(AmgHierarchy *hierarchy, PetscBool is_transposed, const PetscScalar *b, PetscScalar *x,
                             SellHipStatus *status)
{
  Cycle           cycle   = {hierarchy, is_transposed, *status};
  AmgLevel *const finest  = hierarchy->levels;
  const AmgUpdate scaling = {.weight = Use(&cycle, hierarchy->row_scale), .damping = 1};

  PetscFunctionBegin;
  if (is_transposed || hierarchy->scales_rows) {
    PetscScalar *copy = NULL;

    if (!cycle.status) cycle.status = SellHipBufferProvide(AmgLevelLayout(finest)->n, &finest->b, &copy);
    Update(&cycle, finest, b, is_transposed ? (AmgUpdate){0} : scaling, copy);
    if (is_transposed) Conjugate(&cycle, copy);
    b = copy;
  }
  PetscCall(Visit(&cycle, 0, PETSC_FALSE, b, x));
  if (is_transposed && hierarchy->scales_rows) Update(&cycle, finest, x, scaling, x);
  if (is_transposed) Conjugate(&cycle, x);
  *status = cycle.status;
  if (!*status) PetscCall(SellHipLogFlops(Flops(hierarchy)));
  PetscFunctionReturn(PETSC_SUCCESS);
}
