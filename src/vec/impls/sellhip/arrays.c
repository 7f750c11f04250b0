/* The methods that hand out or exchange a vector's entries. Every method that is left to the parent comes through
   these. None gives PETSc a device pointer: the ...AndMemType() calls fall back on them. */
#include "vec/impls/sellhip/vecsellhipimpl.h"

/* Arithmetic on an array that stays with the program is cheaper on the host than staged. */
static void ChooseProcessor(const SellHipMirror *mirror)
{
  const PetscBool on_device = (PetscBool)(!mirror->placed && !mirror->bound);

  VecInstallArithmetic_SellHip(mirror->vector, on_device);
  VecInstallReductions_SellHip(mirror->vector, on_device);
}

static PetscErrorCode GetHolder(Vec v, SellHipMirror **holder)
{
  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(v, holder));
  *holder = SellHipMirrorHolder(*holder);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Lend(Vec v, SellHipAccess access, PetscScalar **array)
{
  SellHipMirror *holder = NULL;

  PetscFunctionBegin;
  PetscCall(GetHolder(v, &holder));
  PetscCall(SellHipMirrorUseHost(holder, access, array));
  if (access & SELLHIP_WRITE && !holder->placed) holder->loans++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* VecGetArrayWrite() falls back on this too, since its callers, PETSc's l1 Jacobi among them, often keep some entries. */
static PetscErrorCode VecGetArray_SellHip(Vec v, PetscScalar **array)
{
  return Lend(v, SELLHIP_READ_WRITE, array);
}

static PetscErrorCode VecGetArrayRead_SellHip(Vec v, const PetscScalar **array)
{
  return Lend(v, SELLHIP_READ, (PetscScalar **)array);
}

static PetscErrorCode VecRestoreArray_SellHip(Vec v, PETSC_UNUSED PetscScalar **array)
{
  SellHipMirror *holder = NULL;

  PetscFunctionBegin;
  PetscCall(GetHolder(v, &holder));
  if (holder->loans > 0 && !holder->placed) holder->loans--;
  PetscFunctionReturn(PETSC_SUCCESS);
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
    PetscCall(Lend(v, access, &array));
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
    if (access & SELLHIP_WRITE) PetscCall(VecRestoreArray_SellHip(v, NULL));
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

/* PETSc makes a contiguous subvector point into the host array, and fills any other through a scatter. */
static PetscErrorCode SharesArray(Vec subvector, PetscBool *shares)
{
  PetscObject scatter = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)subvector, "VecGetSubVector_Scatter", &scatter));
  *shares = (PetscBool)!scatter;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecGetSubVector_SellHip(Vec v, IS is, Vec *subvector)
{
  PetscErrorCode error;
  PetscBool      shares = PETSC_FALSE;

  PetscFunctionBegin;
  v->ops->getsubvector = NULL;
  error                = VecGetSubVector(v, is, subvector);
  v->ops->getsubvector = VecGetSubVector_SellHip;
  PetscCall(error);
  PetscCall(SharesArray(*subvector, &shares));
  if (shares) PetscCall(Lend(v, SELLHIP_READ_WRITE, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecRestoreSubVector_SellHip(Vec v, IS is, Vec *subvector)
{
  PetscErrorCode error;
  PetscBool      shares = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(SharesArray(*subvector, &shares));
  v->ops->restoresubvector = NULL;
  error                    = VecRestoreSubVector(v, is, subvector);
  v->ops->restoresubvector = VecRestoreSubVector_SellHip;
  PetscCall(error);
  if (shares) PetscCall(VecRestoreArray_SellHip(v, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscBool VecHasMirror_SellHip(Vec v)
{
  return (PetscBool)(v->ops->getarray == VecGetArray_SellHip);
}

void VecInstallArrayOps_SellHip(Vec v)
{
  v->ops->getarray               = VecGetArray_SellHip;
  v->ops->getarrayread           = VecGetArrayRead_SellHip;
  v->ops->restorearray           = VecRestoreArray_SellHip;
  v->ops->placearray             = VecPlaceArray_SellHip;
  v->ops->resetarray             = VecResetArray_SellHip;
  v->ops->replacearray           = VecReplaceArray_SellHip;
  v->ops->bindtocpu              = VecBindToCPU_SellHip;
  v->ops->getlocalvector         = VecGetLocalVector_SellHip;
  v->ops->getlocalvectorread     = VecGetLocalVectorRead_SellHip;
  v->ops->restorelocalvector     = VecRestoreLocalVector_SellHip;
  v->ops->restorelocalvectorread = VecRestoreLocalVectorRead_SellHip;
  v->ops->getsubvector           = VecGetSubVector_SellHip;
  v->ops->restoresubvector       = VecRestoreSubVector_SellHip;
}
