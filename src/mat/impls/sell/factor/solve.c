/* What a factor on the device can be asked. PETSc builds MatSolveAdd() out of these. */
#include "mat/impls/sell/factor/factorimpl.h"

#include "sys/log.h"
#include "vec/impls/sellhip/access.h"

/* An iteration that multiplies with the matrix has done so by its second solve. */
static void NoteSolve(Mat_SellHipFactor *factor)
{
  if (factor->has_solved) SellHipCsrRelease(&factor->matrix);
  factor->has_solved = PETSC_TRUE;
}

static PetscErrorCode Solve(Mat F, SellHipSolveKind kind, Vec b, Vec x)
{
  Mat_SellHipFactor *factor  = F->spptr;
  const PetscBool    half    = (PetscBool)(kind == SELLHIP_SOLVE_FORWARD || kind == SELLHIP_SOLVE_BACKWARD);
  SellHipVecView     views[] = {{.vector = b, .access = SELLHIP_READ}, {.vector = x, .access = SELLHIP_WRITE}};

  PetscFunctionBegin;
  PetscCheck(F->assembled, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The numeric factorization has not been done, or has failed; repeat it, or PCReset() its preconditioner");
  PetscCheck(!half || (factor->pivots.positive == F->rmap->n && !factor->pivots.complex_valued), PETSC_COMM_SELF,
             PETSC_ERR_SUP, "Half of a solve needs real, positive pivots; try -pc_factor_shift_type positive_definite");
  NoteSolve(factor);
  PetscCall(SellHipVecsOpen(2, views));
  PetscCall(SellHipVecsClose(2, views, factor->kernels->solve(factor->device, kind, views[0].array, views[1].array)));
  PetscCall(SellHipLogFlops(half ? factor->shape.entries : 2.0 * factor->shape.entries - F->rmap->n));
  PetscCall(SellHipLogWait());
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSolve_SellHip(Mat F, Vec b, Vec x)
{
  return Solve(F, SELLHIP_SOLVE, b, x);
}

static PetscErrorCode MatSolveTranspose_SellHip(Mat F, Vec b, Vec x)
{
  return Solve(F, SELLHIP_SOLVE_TRANSPOSE, b, x);
}

static PetscErrorCode MatForwardSolve_SellHip(Mat F, Vec b, Vec x)
{
  return Solve(F, SELLHIP_SOLVE_FORWARD, b, x);
}

static PetscErrorCode MatBackwardSolve_SellHip(Mat F, Vec b, Vec x)
{
  return Solve(F, SELLHIP_SOLVE_BACKWARD, b, x);
}

/* Unlike PETSc's own loop, and like aij's block solve, this lets X be B. */
static PetscErrorCode SolveColumns(PetscErrorCode (*solve)(Mat, Vec, Vec), Mat F, Mat B, Mat X)
{
  Mat            right_sides = B;
  PetscErrorCode error       = PETSC_SUCCESS;

  PetscFunctionBegin;
  if (X == B) PetscCall(MatDuplicate(B, MAT_COPY_VALUES, &right_sides));
  for (PetscInt j = 0; j < B->cmap->N && !error; j++) {
    Vec b, x;

    PetscCall(MatDenseGetColumnVecRead(right_sides, j, &b));
    PetscCall(MatDenseGetColumnVecWrite(X, j, &x));
    error = solve(F, b, x);
    PetscCall(MatDenseRestoreColumnVecWrite(X, j, &x));
    PetscCall(MatDenseRestoreColumnVecRead(right_sides, j, &b));
  }
  if (X == B) PetscCall(MatDestroy(&right_sides));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMatSolve_SellHip(Mat F, Mat B, Mat X)
{
  return SolveColumns(MatSolve, F, B, X);
}

static PetscErrorCode MatMatSolveTranspose_SellHip(Mat F, Mat B, Mat X)
{
  return SolveColumns(MatSolveTranspose, F, B, X);
}

static PetscErrorCode MatGetDiagonal_SellHipFactor(Mat F, Vec pivots)
{
  const Mat_SellHipFactor *factor = F->spptr;
  SellHipVecView           view   = {.vector = pivots, .access = SELLHIP_WRITE};
  PetscInt                 n;

  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(pivots, &n));
  PetscCheck(n == F->rmap->n, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "The vector has %" PetscInt_FMT " entries, but the factor has %" PetscInt_FMT " rows", n, F->rmap->n);
  PetscCall(SellHipVecsOpen(1, &view));
  PetscCall(SellHipVecsClose(1, &view, factor->kernels->get_pivots(factor->device, view.array)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetInertia_SellHipFactor(Mat F, PetscInt *negative, PetscInt *zero, PetscInt *positive)
{
  const SellHipPivotReport *pivots = &((Mat_SellHipFactor *)F->spptr)->pivots;

  PetscFunctionBegin;
  if (negative) *negative = pivots->negative;
  if (zero) *zero = F->rmap->n - pivots->negative - pivots->positive;
  if (positive) *positive = pivots->positive;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetInfo_SellHipFactor(Mat F, MatInfoType scope, MatInfo *info)
{
  const PetscLogDouble entries = ((Mat_SellHipFactor *)F->spptr)->shape.entries;

  PetscFunctionBegin;
  (void)scope;
  *info              = F->info;
  info->block_size   = 1;
  info->nz_used      = IsSymmetric(F) ? (entries + F->rmap->n) / 2 : entries;
  info->nz_allocated = entries;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatFactorSetSolveOps_SellHip(Mat F)
{
  F->ops->solve             = MatSolve_SellHip;
  F->ops->solvetranspose    = MatSolveTranspose_SellHip;
  F->ops->matsolve          = MatMatSolve_SellHip;
  F->ops->matsolvetranspose = MatMatSolveTranspose_SellHip;
  F->ops->getdiagonal       = MatGetDiagonal_SellHipFactor;
  F->ops->getinfo           = MatGetInfo_SellHipFactor;
  if (!IsSymmetric(F)) return;
  F->ops->forwardsolve  = MatForwardSolve_SellHip;
  F->ops->backwardsolve = MatBackwardSolve_SellHip;
  F->ops->getinertia    = MatGetInertia_SellHipFactor;
}

PetscBool MatFactorIsOnDevice_SellHip(Mat F)
{
  return (PetscBool)(F->ops->solve == MatSolve_SellHip);
}

PetscBool MatFactorCanBatch_SellHip(Mat F)
{
  return (PetscBool)(MatFactorIsOnDevice_SellHip(F) && F->assembled && !F->factorerrortype &&
                     !((Mat_SellHipFactor *)F->spptr)->by_vendor);
}

PetscErrorCode MatSolveBlocks_SellHip(SellHipBlockSolver *solver, PetscInt count, const Mat factors[],
                                      PetscBool transposed, Vec b, Vec x)
{
  SellHipVecView  views[] = {{.vector = b, .access = SELLHIP_READ}, {.vector = x, .access = SELLHIP_WRITE}};
  SellHipFactor **on_device;
  SellHipStatus   status = SELLHIP_OK;
  PetscErrorCode  error;
  PetscLogDouble  flops = 0;
  PetscInt        rows  = 0, n;

  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(b, &n));
  for (PetscInt i = 0; i < count; i++) rows += factors[i]->rmap->n;
  PetscCheck(rows == n, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "The blocks have %" PetscInt_FMT " rows in all, but the vector has %" PetscInt_FMT " entries", rows, n);
  PetscCall(PetscMalloc1(count, &on_device));
  for (PetscInt i = 0; i < count; i++) {
    Mat_SellHipFactor *factor = factors[i]->spptr;

    NoteSolve(factor);
    on_device[i]    = factor->device;
    solver->kernels = factor->kernels;
    flops += 2.0 * factor->shape.entries - factors[i]->rmap->n;
  }
  error = SellHipVecsOpen(2, views);
  if (!error)
    status = solver->kernels->solve_batch(&solver->batch, count, on_device, transposed, views[0].array, views[1].array);
  PetscCall(PetscFree(on_device));
  PetscCall(error);
  PetscCall(SellHipVecsClose(2, views, status));
  PetscCall(SellHipLogFlops(flops));
  PetscCall(SellHipLogWait());
  PetscFunctionReturn(PETSC_SUCCESS);
}
