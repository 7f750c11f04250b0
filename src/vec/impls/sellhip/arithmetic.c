/* No method here waits for the device. As in PETSc's own, a zero factor drops its operand, NaNs
   and all. */
#include "vec/impls/sellhip/arithmetic.h"

#include "sys/log.h"
#include "vec/impls/sellhip/fusion.h"
#include "vec/impls/sellhip/parent.h"

static PetscErrorCode Evaluate(Vec w, SellHipFormula formula, Vec x, Vec y, Vec z, int flops_per_entry)
{
  PetscFunctionBegin;
  PetscCall(SellHipEvaluateFormula(w, &formula, x, y, z));
  PetscCall(SellHipLogFlops((PetscLogDouble)flops_per_entry * w->map->n));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define FORMULA(name, ...) ((SellHipFormula){.form = SELLHIP_FORM_##name, __VA_ARGS__})

static PetscErrorCode VecSet_SellHip(Vec x, PetscScalar value)
{
  SellHipMirror *mirror = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGetResident(x, &mirror));
  if (mirror && SellHipMirrorIsAllOf(mirror, x)) {
    PetscCall(SellHipMirrorSetConstant(mirror, value));
    PetscCall(PetscObjectStateIncrease((PetscObject)x));
  } else if (mirror && (mirror->device_is_current || !mirror->host_is_current))
    PetscCall(Evaluate(x, FORMULA(CONSTANT, .a = value), NULL, NULL, NULL, 0));
  else PetscCall(VecParentOps_SellHip(x)->set(x, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecCopy_SellHip(Vec x, Vec y)
{
  PetscBool is_staged = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(SellHipVecIsStaged(y, &is_staged));
  if (is_staged) PetscCall(VecParentOps_SellHip(x)->copy(x, y));
  else PetscCall(Evaluate(y, FORMULA(COPY, ), x, NULL, NULL, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipVecCopy(Vec x, Vec y)
{
  PetscBool is_staged = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(SellHipVecIsStaged(x, &is_staged));
  if (x != y && !is_staged && y->ops->copy == VecCopy_SellHip)
    PetscCall(Evaluate(y, FORMULA(COPY, ), x, NULL, NULL, 0));
  else PetscCall(VecCopy(x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecSwap_SellHip(Vec x, Vec y)
{
  SellHipVecView views[] = {{.vector = x, .access = SELLHIP_READ_WRITE}, {.vector = y, .access = SELLHIP_READ_WRITE}};

  PetscFunctionBegin;
  if (x == y) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipVecsOpen(2, views));
  PetscCall(SellHipVecsClose(2, views, SellHipGetVecKernels()->swap(x->map->n, views[0].array, views[1].array)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecScale_SellHip(Vec x, PetscScalar alpha)
{
  return alpha == 0 ? VecSet_SellHip(x, 0) : Evaluate(x, FORMULA(SCALE, .a = alpha), x, NULL, NULL, 1);
}

static PetscErrorCode VecShift_SellHip(Vec x, PetscScalar shift)
{
  return Evaluate(x, FORMULA(SHIFT, .a = shift), x, NULL, NULL, 1);
}

static PetscErrorCode VecWAXPY_SellHip(Vec w, PetscScalar alpha, Vec x, Vec y)
{
  if (alpha == 0) return w == y ? PETSC_SUCCESS : VecCopy_SellHip(y, w);
  return Evaluate(w, FORMULA(AXPY, .a = alpha), x, y, NULL, 2);
}

static PetscErrorCode VecAXPY_SellHip(Vec y, PetscScalar alpha, Vec x)
{
  return VecWAXPY_SellHip(y, alpha, x, y);
}

static PetscErrorCode VecAYPX_SellHip(Vec y, PetscScalar beta, Vec x)
{
  return VecWAXPY_SellHip(y, beta, y, x);
}

static PetscErrorCode VecAXPBY_SellHip(Vec y, PetscScalar alpha, PetscScalar beta, Vec x)
{
  if (alpha == 0) return VecScale_SellHip(y, beta);
  if (beta == 0) return Evaluate(y, FORMULA(SCALE, .a = alpha), x, NULL, NULL, 1);
  return Evaluate(y, FORMULA(AXPBY, .a = alpha, .b = beta), x, y, NULL, 3);
}

static PetscErrorCode VecAXPBYPCZ_SellHip(Vec z, PetscScalar alpha, PetscScalar beta, PetscScalar gamma, Vec x, Vec y)
{
  if (gamma == 0) return Evaluate(z, FORMULA(AXPBY, .a = alpha, .b = beta), x, y, NULL, 3);
  return Evaluate(z, FORMULA(AXPBYPCZ, .a = alpha, .b = beta, .c = gamma), x, y, z, 5);
}

static PetscErrorCode CombineBatch(Vec y, int count, const PetscScalar alpha[], PetscScalar beta, Vec x[])
{
  SellHipVecView     views[SELLHIP_VEC_BATCH + 1];
  const PetscScalar *arrays[SELLHIP_VEC_BATCH];
  SellHipStatus      status;

  PetscFunctionBegin;
  for (int j = 0; j < count; j++) views[j] = (SellHipVecView){.vector = x[j], .access = SELLHIP_READ};
  views[count] = (SellHipVecView){.vector = y, .access = beta == 0 ? SELLHIP_WRITE : SELLHIP_READ_WRITE};
  PetscCall(SellHipVecsOpen(count + 1, views));
  for (int j = 0; j < count; j++) arrays[j] = views[j].array;
  status = SellHipGetVecKernels()->combine(y->map->n, count, alpha, arrays, &beta, views[count].array);
  PetscCall(SellHipVecsClose(count + 1, views, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecMAXPBY_SellHip(Vec y, PetscInt count, const PetscScalar alpha[], PetscScalar beta, Vec x[])
{
  PetscFunctionBegin;
  for (PetscInt first = 0; first < count; first += SELLHIP_VEC_BATCH) {
    const int batch = (int)PetscMin(count - first, SELLHIP_VEC_BATCH);

    PetscCall(CombineBatch(y, batch, alpha + first, first == 0 ? beta : 1, x + first));
  }
  PetscCall(SellHipLogFlops(2.0 * count * y->map->n));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The parent has none. Without one, VecMAXPBY() makes other calls, which a debugging PETSc checks among the ranks. */
PETSC_UNUSED static PetscErrorCode VecMAXPBY_OnHost(Vec y, PetscInt count, const PetscScalar alpha[], PetscScalar beta,
                                                    Vec x[])
{
  PetscFunctionBegin;
  if (beta == 0) PetscUseTypeMethod(y, set, 0);
  else PetscUseTypeMethod(y, scale, beta);
  PetscUseTypeMethod(y, maxpy, count, alpha, x);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecMAXPY_SellHip(Vec y, PetscInt count, const PetscScalar alpha[], Vec x[])
{
  return VecMAXPBY_SellHip(y, count, alpha, 1, x);
}

static PetscErrorCode VecPointwiseMult_SellHip(Vec w, Vec x, Vec y)
{
  return Evaluate(w, FORMULA(PRODUCT, ), x, y, NULL, 1);
}

/* Some releases of PETSc make it 0 and some 1, so ask this one. */
static PetscErrorCode ZeroOverZero(PetscScalar *quotient)
{
  static PetscBool   known;
  static PetscScalar entry;

  PetscFunctionBegin;
  if (!known) {
    Vec zero;

    PetscCall(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, 1, &entry, &zero));
    PetscUseTypeMethod(zero, pointwisedivide, zero, zero);
    PetscCall(VecDestroy(&zero));
    known = PETSC_TRUE;
  }
  *quotient = entry;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecPointwiseDivide_SellHip(Vec w, Vec x, Vec y)
{
  PetscScalar undefined = 0;

  PetscFunctionBegin;
  PetscCall(ZeroOverZero(&undefined));
  PetscCall(Evaluate(w, FORMULA(QUOTIENT, .a = undefined), x, y, NULL, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecPointwiseMax_SellHip(Vec w, Vec x, Vec y)
{
  return Evaluate(w, FORMULA(MAX, ), x, y, NULL, 1);
}

static PetscErrorCode VecPointwiseMin_SellHip(Vec w, Vec x, Vec y)
{
  return Evaluate(w, FORMULA(MIN, ), x, y, NULL, 1);
}

static PetscErrorCode VecPointwiseMaxAbs_SellHip(Vec w, Vec x, Vec y)
{
  return Evaluate(w, FORMULA(MAX_ABS, ), x, y, NULL, 1);
}

static PetscErrorCode VecReciprocal_SellHip(Vec x)
{
  return Evaluate(x, FORMULA(RECIPROCAL, ), x, NULL, NULL, 1);
}

static PetscErrorCode VecAbs_SellHip(Vec x)
{
  return Evaluate(x, FORMULA(ABS, ), x, NULL, NULL, 0);
}

static PetscErrorCode VecSqrtAbs_SellHip(Vec x)
{
  return Evaluate(x, FORMULA(SQRT_ABS, ), x, NULL, NULL, 0);
}

static PetscErrorCode VecConjugate_SellHip(Vec x)
{
  return PetscDefined(USE_COMPLEX) ? Evaluate(x, FORMULA(CONJUGATE, ), x, NULL, NULL, 0) : PETSC_SUCCESS;
}

void VecInstallArithmetic_SellHip(Vec v, PetscBool on_device)
{
  VecChooseMethod(v, on_device, set, VecSet_SellHip);
  VecChooseMethod(v, on_device, copy, VecCopy_SellHip);
  VecChooseMethod(v, on_device, swap, VecSwap_SellHip);
  VecChooseMethod(v, on_device, scale, VecScale_SellHip);
  VecChooseMethod(v, on_device, shift, VecShift_SellHip);
  VecChooseMethod(v, on_device, axpy, VecAXPY_SellHip);
  VecChooseMethod(v, on_device, aypx, VecAYPX_SellHip);
  VecChooseMethod(v, on_device, waxpy, VecWAXPY_SellHip);
  VecChooseMethod(v, on_device, axpby, VecAXPBY_SellHip);
  VecChooseMethod(v, on_device, axpbypcz, VecAXPBYPCZ_SellHip);
  VecChooseMethod(v, on_device, maxpy, VecMAXPY_SellHip);
#if PETSC_VERSION_GE(3, 20, 0)
  v->ops->maxpby = on_device ? VecMAXPBY_SellHip : VecMAXPBY_OnHost;
#endif
  VecChooseMethod(v, on_device, pointwisemult, VecPointwiseMult_SellHip);
  VecChooseMethod(v, on_device, pointwisedivide, VecPointwiseDivide_SellHip);
  VecChooseMethod(v, on_device, pointwisemax, VecPointwiseMax_SellHip);
  VecChooseMethod(v, on_device, pointwisemin, VecPointwiseMin_SellHip);
  VecChooseMethod(v, on_device, pointwisemaxabs, VecPointwiseMaxAbs_SellHip);
  VecChooseMethod(v, on_device, reciprocal, VecReciprocal_SellHip);
  VecChooseMethod(v, on_device, abs, VecAbs_SellHip);
  VecChooseMethod(v, on_device, sqrt, VecSqrtAbs_SellHip);
  VecChooseMethod(v, on_device, conjugate, VecConjugate_SellHip);
}
