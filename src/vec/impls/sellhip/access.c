#include "vec/impls/sellhip/access.h"

#include "comm/shortage.h"
#include "sys/log.h"
#include "sys/petscgpu.h"
#include "vec/impls/sellhip/mirror.h"

static size_t LocalBytes(Vec vector)
{
  return (size_t)vector->map->n * sizeof(PetscScalar);
}

static PetscErrorCode ChooseRoute(SellHipVecView *view)
{
  PetscBool is_device_vector = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGetResident(view->vector, &view->mirror));
#if defined(PETSC_HAVE_DEVICE)
  if (!view->mirror && !view->vector->boundtocpu && SellHipDeviceIsPetscs())
    PetscCall(VecIsPetscGpu(view->vector, &is_device_vector));
#endif
  if (view->mirror) view->route = SELLHIP_VEC_MIRROR;
  else if (is_device_vector) view->route = SELLHIP_VEC_PETSC_DEVICE;
  else view->route = SellHipDeviceIsHost() ? SELLHIP_VEC_HOST : SELLHIP_VEC_STAGED;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExplainStagingOnce(Vec vector)
{
  static PetscBool explained[2];
  SellHipMirror   *mirror = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(vector, &mirror));
  if (explained[!mirror] || !vector->map->n) PetscFunctionReturn(PETSC_SUCCESS);
  explained[!mirror] = PETSC_TRUE;
  if (mirror)
    PetscCall(PetscInfo(vector, "A sellhip vector is copied to the device at each use, which is slow, while an array "
                                "is placed in it, its own array has not been restored, or another object, such as a "
                                "dense matrix, lies in that array\n"));
  else
    PetscCall(PetscInfo(vector,
                        "A host vector of type %s is copied to the device at each use, which is slow. To avoid that, "
                        "make vectors with MatCreateVecs(), or use -vec_type sellhip or -dm_vec_type sellhip\n",
                        ((PetscObject)vector)->type_name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetHostArray(SellHipVecView *view)
{
  PetscFunctionBegin;
  if (view->access == SELLHIP_READ) PetscCall(VecGetArrayRead(view->vector, (const PetscScalar **)&view->host_array));
  else if (view->access == SELLHIP_WRITE) PetscCall(VecGetArrayWrite(view->vector, &view->host_array));
  else PetscCall(VecGetArray(view->vector, &view->host_array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestoreHostArray(SellHipVecView *view)
{
  PetscFunctionBegin;
  if (view->access == SELLHIP_READ)
    PetscCall(VecRestoreArrayRead(view->vector, (const PetscScalar **)&view->host_array));
  else if (view->access == SELLHIP_WRITE) PetscCall(VecRestoreArrayWrite(view->vector, &view->host_array));
  else PetscCall(VecRestoreArray(view->vector, &view->host_array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetPetscDeviceArray(SellHipVecView *view)
{
  PetscFunctionBegin;
  if (view->access == SELLHIP_READ)
    PetscCall(VecGetArrayReadAndMemType(view->vector, (const PetscScalar **)&view->array, NULL));
  else if (view->access == SELLHIP_WRITE) PetscCall(VecGetArrayWriteAndMemType(view->vector, &view->array, NULL));
  else PetscCall(VecGetArrayAndMemType(view->vector, &view->array, NULL));
  PetscCall(SellHipJoinPetscStream());
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestorePetscDeviceArray(SellHipVecView *view)
{
  PetscFunctionBegin;
  PetscCall(SellHipJoinPetscStream());
  if (view->access == SELLHIP_READ)
    PetscCall(VecRestoreArrayReadAndMemType(view->vector, (const PetscScalar **)&view->array));
  else if (view->access == SELLHIP_WRITE) PetscCall(VecRestoreArrayWriteAndMemType(view->vector, &view->array));
  else PetscCall(VecRestoreArrayAndMemType(view->vector, &view->array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A write to a part of a mirror must keep the rest. */
static PetscErrorCode GetMirrorArray(SellHipVecView *view, SellHipStatus *status)
{
  const PetscBool is_part = (PetscBool)!SellHipMirrorIsAllOf(view->mirror, view->vector);
  PetscInt        offset  = 0;

  PetscFunctionBegin;
  if (view->access & SELLHIP_WRITE) PetscCall(VecSetErrorIfLocked(view->vector, 1));
  if (is_part) PetscCall(SellHipMirrorGetOffset(view->vector, &offset));
  *status     = SellHipMirrorUseDevice(view->mirror, is_part ? SELLHIP_READ_WRITE : view->access);
  view->array = offset && !*status ? view->mirror->device + offset : view->mirror->device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The view is open afterwards even if the device failed, which `status` tells. */
static PetscErrorCode OpenView(SellHipVecView *view, SellHipStatus *status)
{
  PetscFunctionBegin;
  view->array = NULL;
  if (!view->vector) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ChooseRoute(view));
  switch (view->route) {
  case SELLHIP_VEC_HOST:
    PetscCall(GetHostArray(view));
    view->array = view->host_array;
    break;
  case SELLHIP_VEC_MIRROR:
    PetscCall(GetMirrorArray(view, status));
    break;
  case SELLHIP_VEC_STAGED:
    PetscCall(ExplainStagingOnce(view->vector));
    PetscCall(GetHostArray(view));
    *status = SellHipAllocate(LocalBytes(view->vector), (void **)&view->array);
    if (!*status && view->access & SELLHIP_READ)
      *status = SellHipUpload(view->array, view->host_array, LocalBytes(view->vector));
    break;
  case SELLHIP_VEC_PETSC_DEVICE:
    PetscCall(GetPetscDeviceArray(view));
    break;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CloseView(SellHipVecView *view, SellHipStatus *status)
{
  PetscFunctionBegin;
  if (!view->vector) PetscFunctionReturn(PETSC_SUCCESS);
  switch (view->route) {
  case SELLHIP_VEC_HOST:
    PetscCall(RestoreHostArray(view));
    break;
  case SELLHIP_VEC_MIRROR:
    if (view->access == SELLHIP_READ) break;
    PetscCall(SellHipMirrorDeviceWritten(view->mirror, *status));
    PetscCall(PetscObjectStateIncrease((PetscObject)view->vector));
    break;
  case SELLHIP_VEC_STAGED:
    if (!*status && view->access & SELLHIP_WRITE)
      *status = SellHipDownload(view->host_array, view->array, LocalBytes(view->vector));
    SellHipRelease(view->array);
    PetscCall(RestoreHostArray(view));
    break;
  case SELLHIP_VEC_PETSC_DEVICE:
    PetscCall(RestorePetscDeviceArray(view));
    break;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckLoans(PetscInt count, const SellHipVecView views[])
{
  PetscFunctionBegin;
  for (PetscInt i = 0; i < count; i++) {
    SellHipEntries entries = {0};

    if (!views[i].vector) continue;
    PetscCall(SellHipVecGetEntries(views[i].vector, &entries));
    PetscCall(SellHipCheckLoans(entries, views[i].access));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipVecsOpen(PetscInt count, SellHipVecView views[])
{
  SellHipSpan    span   = {.ranks = 1};
  SellHipStatus  status = SELLHIP_OK;
  PetscErrorCode error  = PETSC_SUCCESS;
  PetscInt       opened = 0;

  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  if (SellHipHasLoans()) PetscCall(CheckLoans(count, views));
  for (PetscInt i = 0; i < count; i++)
    if (views[i].vector) span.ranks = PetscMax(span.ranks, views[i].vector->map->size);
  if (span.ranks > 1) (void)SellHipSpanBegin(&span);
  while (opened < count && !status && !error) error = OpenView(&views[opened++], &status);
  SellHipSpanEnd(&span);
  PetscCall(error);
  if (status) PetscCall(SellHipVecsClose(opened, views, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipVecsClose(PetscInt count, SellHipVecView views[], SellHipStatus outcome)
{
  PetscFunctionBegin;
  for (PetscInt i = count - 1; i >= 0; i--) PetscCall(CloseView(&views[i], &outcome));
  SellHipCall(outcome);
  PetscCall(SellHipLogWait());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipVecIsStaged(Vec vector, PetscBool *is_staged)
{
  SellHipVecView view = {.vector = vector};

  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  PetscCall(ChooseRoute(&view));
  *is_staged = (PetscBool)(view.route == SELLHIP_VEC_STAGED);
  PetscFunctionReturn(PETSC_SUCCESS);
}
