#include "vec/impls/sellhip/fusion.h"

/* The latest write that a formula made. Any later change of a mirror makes it void. */
static struct {
  SellHipMirror *target, *operand;
  unsigned       form_bit;
  PetscBool      has_sums;
  uint64_t       changes;
} latest;

static SellHipMirror *MirrorOf(const SellHipVecView *view)
{
  if (!view->vector || view->route != SELLHIP_VEC_MIRROR) return NULL;
  return SellHipMirrorIsAllOf(view->mirror, view->vector) ? view->mirror : NULL;
}

PetscErrorCode SellHipEvaluateFormula(Vec w, const SellHipFormula *formula, Vec x, Vec y, Vec z)
{
  SellHipVecView views[]  = {{.vector = x, .access = SELLHIP_READ},
                             {.vector = y, .access = SELLHIP_READ},
                             {.vector = z, .access = SELLHIP_READ},
                             {.vector = w, .access = SELLHIP_WRITE}};
  const unsigned form_bit = 1u << formula->form;
  SellHipMirror *target;
  PetscBool      sums;
  SellHipStatus  status;

  PetscFunctionBegin;
  PetscCall(SellHipVecsOpen(4, views));
  target = PetscDefined(USE_COMPLEX) || w->map->n == 0 ? NULL : MirrorOf(&views[3]);
  sums   = (PetscBool)(target && target->fused_forms & form_bit);
  status = (sums ? SellHipGetVecKernels()->evaluate_and_sum : SellHipGetVecKernels()->evaluate)(
      w->map->n, formula, views[0].array, views[1].array, views[2].array, views[3].array);
  PetscCall(SellHipVecsClose(4, views, status));
  if (target) target->fused_forms &= ~form_bit;
  latest.target   = target;
  latest.operand  = MirrorOf(&views[0]);
  latest.form_bit = form_bit;
  latest.has_sums = sums;
  latest.changes  = SellHipMirrorChanges();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipGetFusedDot(Vec x, Vec y, PetscScalar *dot, PetscBool *found)
{
  SellHipMirror *left = NULL, *right = NULL, *other;
  PetscScalar    sums[2];

  PetscFunctionBegin;
  *found = PETSC_FALSE;
  if (!latest.target || latest.changes != SellHipMirrorChanges() || SellHipHasLoans())
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipMirrorGetResident(x, &left));
  PetscCall(SellHipMirrorGetResident(y, &right));
  other = left == latest.target ? right : right == latest.target ? left : NULL;
  if (!other || (other != latest.target && other != latest.operand)) PetscFunctionReturn(PETSC_SUCCESS);
  if (!SellHipMirrorIsAllOf(latest.target, x)) PetscFunctionReturn(PETSC_SUCCESS);
  latest.target->fused_forms |= latest.form_bit;
  if (!latest.has_sums) PetscFunctionReturn(PETSC_SUCCESS);
  SellHipCall(SellHipGetVecKernels()->collect_sums(sums));
  *dot   = sums[other == latest.target ? 0 : 1];
  *found = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}
