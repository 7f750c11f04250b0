/* The numeric factorisation. The device makes an attempt and finds the bad pivots; PETSc's MatPivotCheck() decides what
   comes of them, so that the shifts are the ones it would choose. */
#include "mat/impls/sell/factor/factorimpl.h"

enum { BISECTIONS = 5 }; /* of the positive definite shift, as in PETSc */

static SellHipPivotRule RuleFor(Mat A, const MatFactorInfo *info)
{
  SellHipPivotRule rule = {.report_last = !A->erroriffailure};

  switch ((MatFactorShiftType)info->shifttype) {
  case MAT_SHIFT_POSITIVE_DEFINITE:
    rule.signed_size = true;
    rule.relative    = info->zeropivot;
    break;
  case MAT_SHIFT_NONZERO:
    rule.relative = info->zeropivot;
    break;
  case MAT_SHIFT_INBLOCKS:
    rule.repair   = info->shiftamount;
    rule.absolute = info->zeropivot;
    break;
  default:
    rule.absolute = info->zeropivot;
  }
  return rule;
}

/* A shift that makes the matrix diagonally dominant, with a tenth to spare. */
static PetscReal DominantShift(const SellHipCsrView *matrix, PetscReal least)
{
  for (PetscInt i = 0; i < matrix->rows; i++) {
    PetscReal deficit = 0;

    for (PetscInt k = matrix->row_start[i]; k < matrix->row_start[i + 1]; k++)
      deficit += matrix->column[k] == i ? -PetscRealPart(matrix->value[k]) : PetscAbsScalar(matrix->value[k]);
    if (deficit > least) least = deficit;
  }
  return (PetscReal)1.1 * least;
}

static PetscErrorCode RecordZeroPivot(Mat F, Mat A, PetscReal tolerance, const SellHipPivotReport *report)
{
  /* The device's verdict stands even if the host rounds a magnitude differently. */
  const MatFactorInfo unshifted = {.shifttype = (PetscReal)MAT_SHIFT_NONE,
                                   .zeropivot = PetscMax(tolerance, PetscAbsScalar(report->bad_pivot))};
  FactorShiftCtx      shift     = {.pv = report->bad_pivot};

  PetscFunctionBegin;
  PetscCall(MatPivotCheck(F, A, &unshifted, &shift, report->bad_row));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets shift->newshift if another attempt may do better than the one that has just met a bad pivot. */
static PetscErrorCode RaiseShift(Mat F, Mat A, const MatFactorInfo *info, const SellHipCsrView *matrix,
                                 const SellHipPivotReport *report, FactorShiftCtx *shift)
{
  const PetscReal failed = shift->shift_amount;

  PetscFunctionBegin;
  if (info->shifttype == (PetscReal)MAT_SHIFT_POSITIVE_DEFINITE && !shift->nshift)
    shift->shift_top = DominantShift(matrix, info->zeropivot);
  shift->pv = shift->rs = 0; /* bad by any rule */
  PetscCall(MatPivotCheck(F, A, info, shift, report->bad_row));
  /* PETSc would go on for ever. */
  if (!(shift->shift_amount != failed && PetscIsNormalReal(shift->shift_amount))) {
    shift->newshift = PETSC_FALSE;
    PetscCall(RecordZeroPivot(F, A, info->zeropivot, report));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* After a success, PETSc's ILU looks for a smaller positive definite shift. Its ICC does not. */
static void LowerShift(FactorShiftCtx *shift)
{
  if (shift->shift_fraction == 0 || shift->nshift >= shift->nshift_max) return;
  shift->shift_hi       = shift->shift_fraction;
  shift->shift_fraction = (shift->shift_lo + shift->shift_hi) / 2;
  shift->shift_amount   = shift->shift_fraction * shift->shift_top;
  shift->newshift       = PETSC_TRUE;
  shift->nshift++;
}

PetscErrorCode MatFactorWithShifts_SellHip(Mat F, Mat A, const MatFactorInfo *info, const SellHipCsrView *matrix,
                                           SellHipBuffer value)
{
  Mat_SellHipFactor *const  factor = F->spptr;
  SellHipPivotReport *const report = &factor->pivots;
  const MatFactorShiftType  type   = (MatFactorShiftType)info->shifttype;
  const SellHipPivotRule    rule   = RuleFor(A, info);
  FactorShiftCtx            shift  = {.nshift_max = BISECTIONS, .shift_hi = 1};
  const PetscScalar        *values;

  PetscFunctionBegin;
  PetscCall(MatFactorClearError(F));
  SellHipCall(SellHipBufferUse(value, &values));
  do {
    shift.newshift = PETSC_FALSE;
    SellHipCall(factor->kernels->eliminate(factor->device, values, shift.shift_amount, &rule, report));
    if (!report->bad) {
      if (!IsSymmetric(F)) LowerShift(&shift);
    } else if (type == MAT_SHIFT_NONZERO || type == MAT_SHIFT_POSITIVE_DEFINITE) {
      PetscCall(RaiseShift(F, A, info, matrix, report, &shift));
    } else if (type == MAT_SHIFT_INBLOCKS) {
      PetscCall(PetscInfo(A, "Added %g to %" PetscInt_FMT " small pivots\n", (double)rule.repair, report->bad));
    } else PetscCall(RecordZeroPivot(F, A, info->zeropivot, report));
  } while (shift.newshift);
  if (shift.nshift)
    PetscCall(PetscInfo(A, "Shifted the diagonal by %g, after %" PetscInt_FMT " tries\n", (double)shift.shift_amount,
                        shift.nshift));
  PetscFunctionReturn(PETSC_SUCCESS);
}
