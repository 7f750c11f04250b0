#include "ksp/pc/amg/smoother.h"

#include "comm/patience.h"

enum { POWER_STEPS = 10, MOST_PARTS = 512, LEAST_PART = 1024 };

static PetscErrorCode Weigh(const AmgSettings *settings, int depth, AmgLevel *level, AmgCount *flag)
{
  static const AmgWeighting weighting[] = {
      [AMG_JACOBI] = AMG_BY_DIAGONAL, [AMG_L1_JACOBI] = AMG_BY_RELAXED_ROW_NORM, [AMG_CHEBYSHEV] = AMG_BY_ROW_NORM};
  const SellHipCsr *rows = level->A.csr.rows;
  AmgWeights step   = {.weighting = weighting[settings->smoother], .is_finest = depth == 0, .exceeds_single = flag};
  AmgCount   sums[] = {0, (AmgCount)rows->entries};

  PetscFunctionBegin;
  SellHipCall(AmgReadRows(&level->A.csr, rows, &step.A));
  SellHipCall(SellHipBufferProvide(rows->rows, &level->smoother.gross, &step.gross));
  SellHipCall(SellHipBufferProvide(rows->rows, &level->smoother.weight, &step.weight));
  SellHipCall(SellHipZero(flag, sizeof(*flag)));
  SellHipCall(AmgForRows(AmgWeighRow, &step, *rows));
  SellHipCall(SellHipDownload(sums, flag, sizeof(*flag)));
  PetscCall(SellHipReducePatiently(sums, 2, MPI_UNSIGNED_LONG_LONG, MPI_SUM, AmgLevelLayout(level)->comm));
  level->is_single = (PetscBool)(settings->precision == AMG_SINGLE && !sums[0]);
  level->entries   = (PetscInt64)sums[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The radius is near 1, so the iterates need no scaling, and the host waits only once. */
static PetscErrorCode EstimateRadius(AmgLevel *level, double *squares, SellHipBuffer *vectors, PetscReal *radius)
{
  const PetscLayout layout = AmgLevelLayout(level);
  const int64_t     parts  = SellHipMin(SellHipCeilDiv(layout->n, LEAST_PART), MOST_PARTS);
  AmgPowers         step   = {.rows = layout->n, .first_row = layout->rstart, .squares = squares};
  double            found[2 * MOST_PARTS], sums[] = {0, 0};
  SellHipStatus     status = SELLHIP_OK;

  PetscFunctionBegin;
  step.part_length = parts ? SellHipCeilDiv(layout->n, parts) : 0;
  SellHipCall(SellHipBufferUse(level->smoother.weight, &step.weight));
  SellHipCall(SellHipBufferCreateArray(layout->n, &vectors[0], &step.x));
  SellHipCall(SellHipBufferCreateArray(layout->n, &vectors[1], &step.y));
  SellHipCall(AmgForItems(AmgStartPowers, &step, layout->n));
  for (int i = 1; i <= POWER_STEPS; i++) {
    PetscScalar *const x = step.x;

    PetscCall(AmgMatrixMultiply(&level->A, x, (AmgUpdate){.weight = step.weight, .damping = 1}, step.y, &status));
    if (i == POWER_STEPS) break;
    step.x = step.y;
    step.y = x;
  }
  SellHipCall(status);
  SellHipCall(AmgKernels()->AmgMeasurePowers(&step, parts, layout->n));
  SellHipCall(SellHipDownload(found, squares, 2 * (size_t)parts * sizeof(*found)));
  for (int64_t i = 0; i < 2 * parts; i++) sums[i % 2] += found[i];
  PetscCall(SellHipReducePatiently(sums, 2, MPI_DOUBLE, MPI_SUM, layout->comm));
  *radius = sums[1] > 0 ? (PetscReal)sqrt(sums[1] / sums[0]) : 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Aggregation's coarse levels are so much smaller that another sweep costs them little. */
static PetscInt ChooseSweeps(const AmgSettings *settings, int depth)
{
  if (settings->sweeps != PETSC_DECIDE) return settings->sweeps;
  if (settings->type == AMG_AGGREGATION) return depth ? 3 : 2;
  return settings->smoother == AMG_CHEBYSHEV ? 2 : 1;
}

/* Chebyshev's interval ends at the bound of its radius, since an estimate that is too low makes the cycle indefinite. */
static void ChooseDamping(PetscInt kind, PetscReal jacobi_radius, AmgSmoother *smoother)
{
  const PetscReal low = 1 / (PetscReal)(4 * smoother->sweeps);

  if (kind == AMG_JACOBI) smoother->prolongator_damping = (PetscReal)(4.0 / 3) / jacobi_radius;
  else smoother->prolongator_damping = (PetscReal)(kind == AMG_CHEBYSHEV ? 1.8 : 1.8 / 1.5);
  for (PetscInt k = 0; k < smoother->sweeps; k++) {
    const PetscReal angle = PETSC_PI * (PetscReal)(2 * k + 1) / (PetscReal)(2 * smoother->sweeps);

    if (kind == AMG_CHEBYSHEV) smoother->damping[k] = 2 / (1 + low + (1 - low) * PetscCosReal(angle));
    else smoother->damping[k] = kind == AMG_JACOBI ? smoother->prolongator_damping : 1;
  }
}

PetscErrorCode AmgSetUpSmoother(const AmgSettings *settings, int depth, AmgLevel *level)
{
  SellHipBuffer  vectors[2] = {NULL, NULL};
  PetscReal      radius     = 1;
  void          *scratch;
  PetscErrorCode error;

  PetscFunctionBegin;
  SellHipCall(SellHipAllocate(2 * MOST_PARTS * sizeof(double), &scratch));
  error = Weigh(settings, depth, level, scratch);
  if (!error && settings->smoother == AMG_JACOBI) error = EstimateRadius(level, scratch, vectors, &radius);
  SellHipRelease(scratch);
  for (int i = 0; i < 2; i++) SellHipBufferRelease(&vectors[i]);
  PetscCall(error);
  level->smoother.sweeps = ChooseSweeps(settings, depth);
  ChooseDamping(settings->smoother, radius, &level->smoother);
  PetscFunctionReturn(PETSC_SUCCESS);
}
