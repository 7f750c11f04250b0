#include "vec/impls/sellhip/arrays.h"

#include "vec/impls/sellhip/arithmetic.h"
#include "vec/impls/sellhip/mirror.h"
#include "vec/impls/sellhip/parent.h"
#include "vec/impls/sellhip/reductions.h"

/* Arithmetic on an array that stays with the program is cheaper on the host than staged. */
static void ChooseProcessor(const SellHipMirror *mirror)
{
  const PetscBool on_device = (PetscBool)(!mirror->placed && !mirror->bound);

  VecInstallArithmetic_SellHip(mirror->vector, on_device);
  VecInstallReductions_SellHip(mirror->vector, on_device);
}

static PetscErrorCode VecPlaceArray_SellHip(Vec v, const PetscScalar array[])
{
  SellHipMirror *mirror = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(v, &mirror));
  PetscCall(VecParentOps_SellHip(v)->placearray(v, array));
  mirror->placed = PETSC_TRUE;
  ChooseProcessor(mirror);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecResetArray_SellHip(Vec v)
{
  SellHipMirror *mirror = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(v, &mirror));
  if (mirror->placed) PetscCall(VecParentOps_SellHip(v)->resetarray(v));
  mirror->placed = PETSC_FALSE;
  ChooseProcessor(mirror);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecReplaceArray_SellHip(Vec v, const PetscScalar array[])
{
  SellHipMirror *mirror = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(v, &mirror));
  PetscCall(SellHipMirrorReplaceHost(mirror, array));
  ChooseProcessor(mirror);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecBindToCPU_SellHip(Vec v, PetscBool bind)
{
  SellHipMirror *mirror = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(v, &mirror));
  mirror->bound = bind;
  ChooseProcessor(mirror);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One of our own vectors simply stands for the whole, which keeps block Jacobi on the device. */
static PetscErrorCode GetLocalVector(Vec v, Vec local, SellHipAccess access)
{
  SellHipMirror *mirror = NULL;
  PetscScalar   *array  = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(local, &mirror));
  if (mirror && !mirror->placed) {
    PetscCheck(!mirror->whole && local != v, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
               "The local vector is in use: restore it first, or make another with VecCreateLocalVector()");
    PetscCall(SellHipMirrorGet(v, &mirror->whole));
  } else {
    if (access & SELLHIP_WRITE) PetscCall(VecGetArray(v, &array));
    else PetscCall(VecGetArrayRead(v, (const PetscScalar **)&array));
    PetscCall(VecPlaceArray(local, array));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestoreLocalVector(Vec v, Vec local, SellHipAccess access)
{
  SellHipMirror *mirror = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(local, &mirror));
  if (mirror && mirror->whole) mirror->whole = NULL;
  else {
    /* One of PETSc's own GPU vectors copies its entries into the placed array here. */
    PetscCall(VecResetArray(local));
    if (access & SELLHIP_WRITE) PetscCall(VecRestoreArray(v, NULL));
    else PetscCall(VecRestoreArrayRead(v, NULL));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecGetLocalVector_SellHip(Vec v, Vec local)
{
  PetscFunctionBegin;
  PetscCall(VecSetErrorIfLocked(v, 1));
  PetscCall(GetLocalVector(v, local, SELLHIP_READ_WRITE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecGetLocalVectorRead_SellHip(Vec v, Vec local)
{
  return GetLocalVector(v, local, SELLHIP_READ);
}

static PetscErrorCode VecRestoreLocalVector_SellHip(Vec v, Vec local)
{
  return RestoreLocalVector(v, local, SELLHIP_READ_WRITE);
}

static PetscErrorCode VecRestoreLocalVectorRead_SellHip(Vec v, Vec local)
{
  return RestoreLocalVector(v, local, SELLHIP_READ);
}

void VecInstallArrayOps_SellHip(Vec v)
{
  v->ops->placearray             = VecPlaceArray_SellHip;
  v->ops->resetarray             = VecResetArray_SellHip;
  v->ops->replacearray           = VecReplaceArray_SellHip;
  v->ops->bindtocpu              = VecBindToCPU_SellHip;
  v->ops->getlocalvector         = VecGetLocalVector_SellHip;
  v->ops->getlocalvectorread     = VecGetLocalVectorRead_SellHip;
  v->ops->restorelocalvector     = VecRestoreLocalVector_SellHip;
  v->ops->restorelocalvectorread = VecRestoreLocalVectorRead_SellHip;
}
