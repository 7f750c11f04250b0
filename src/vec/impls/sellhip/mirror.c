#include "vec/impls/sellhip/vecsellhipimpl.h"

static const char mirror_key[] = "SellHipMirror";

/* Page-locking costs several transfers and makes later ones several times faster. */
enum { TRANSFERS_BEFORE_PINNING = 3, SMALLEST_PINNED_BYTES = 1 << 20 };

static size_t Bytes(const SellHipMirror *mirror)
{
  return (size_t)mirror->vector->map->n * sizeof(PetscScalar);
}

/* The first member of VECHEADER, as vector->petscnative promises. */
static PetscScalar *HostArray(const SellHipMirror *mirror)
{
  return *(PetscScalar **)mirror->vector->data;
}

static PetscScalar *HostArrayForTransfer(SellHipMirror *mirror)
{
  PetscScalar *array = HostArray(mirror);

  /* Transfers work without it, so a failure is none. */
  if (mirror->transfers < TRANSFERS_BEFORE_PINNING && ++mirror->transfers == TRANSFERS_BEFORE_PINNING &&
      Bytes(mirror) >= SMALLEST_PINNED_BYTES &&
      SellHipDeviceCurrent()->backend->runtime->pin(array, Bytes(mirror)) == SELLHIP_OK)
    mirror->pinned = array;
  return array;
}

static void Unpin(SellHipMirror *mirror)
{
  if (mirror->pinned && SellHipDeviceCurrent()) (void)SellHipDeviceCurrent()->backend->runtime->unpin(mirror->pinned);
  mirror->pinned    = NULL;
  mirror->transfers = 0;
}

PetscErrorCode SellHipMirrorCreate(Vec vector)
{
  SellHipMirror *mirror;
  PetscContainer container;

  PetscFunctionBegin;
  PetscCall(PetscNew(&mirror));
  mirror->vector = vector;
  PetscCall(PetscContainerCreate(PETSC_COMM_SELF, &container));
  PetscCall(PetscContainerSetPointer(container, mirror));
  PetscCall(PetscObjectCompose((PetscObject)vector, mirror_key, (PetscObject)container));
  PetscCall(PetscContainerDestroy(&container));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipMirrorDestroy(Vec vector)
{
  SellHipMirror *mirror = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(vector, &mirror));
  if (!mirror) PetscFunctionReturn(PETSC_SUCCESS);
  SellHipForecastForget();
  Unpin(mirror);
  SellHipRelease(mirror->device);
  PetscCall(PetscFree(mirror));
  PetscCall(PetscObjectCompose((PetscObject)vector, mirror_key, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipMirrorGet(Vec vector, SellHipMirror **mirror)
{
  PetscContainer container = NULL;

  PetscFunctionBegin;
  *mirror = NULL;
  if (VecHasMirror_SellHip(vector))
    PetscCall(PetscObjectQuery((PetscObject)vector, mirror_key, (PetscObject *)&container));
  if (container) PetscCall(PetscContainerGetPointer(container, (void **)mirror));
  PetscFunctionReturn(PETSC_SUCCESS);
}

SellHipMirror *SellHipMirrorHolder(SellHipMirror *mirror)
{
  while (mirror->whole && !mirror->placed) mirror = mirror->whole;
  return mirror;
}

PetscErrorCode SellHipMirrorGetResident(Vec vector, SellHipMirror **mirror)
{
  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(vector, mirror));
  if (!*mirror) PetscFunctionReturn(PETSC_SUCCESS);
  *mirror = SellHipMirrorHolder(*mirror);
  if ((*mirror)->loans || (*mirror)->placed || (*mirror)->bound) *mirror = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AllocateHost(SellHipMirror *mirror)
{
  PetscScalar *array;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(mirror->vector->map->n, &array));
  PetscCall(VecParentOps_SellHip(mirror->vector)->replacearray(mirror->vector, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipMirrorUseHost(SellHipMirror *mirror, SellHipAccess access, PetscScalar **array)
{
  PetscFunctionBegin;
  /* A placed array hides the vector's own entries, which wait where they are. */
  if (!mirror->placed) {
    if (!HostArray(mirror)) PetscCall(AllocateHost(mirror));
    if (!mirror->host_is_current && !mirror->device_is_current) {
      PetscScalar *const entries = HostArray(mirror), value = mirror->constant;

      for (PetscInt i = 0; i < mirror->vector->map->n; i++) entries[i] = value;
    } else if (!mirror->host_is_current)
      SellHipCall(SellHipDownload(HostArrayForTransfer(mirror), mirror->device, Bytes(mirror)));
    mirror->host_is_current = PETSC_TRUE;
    if (access & SELLHIP_WRITE) {
      SellHipForecastForget();
      mirror->device_is_current = PETSC_FALSE;
    }
  }
  if (array) *array = HostArray(mirror);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipMirrorReplaceHost(SellHipMirror *mirror, const PetscScalar array[])
{
  PetscFunctionBegin;
  Unpin(mirror);
  PetscCall(VecParentOps_SellHip(mirror->vector)->replacearray(mirror->vector, array));
  SellHipMirrorSetConstant(mirror, 0);
  mirror->host_is_current = (PetscBool)(array != NULL);
  mirror->placed          = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

SellHipStatus SellHipMirrorUseDevice(SellHipMirror *mirror, SellHipAccess access)
{
  if (!mirror->device) SellHipTry(SellHipAllocate(Bytes(mirror), (void **)&mirror->device));
  SellHipTry(SellHipUnspill((void **)&mirror->device));
  if (mirror->device_is_current || !(access & SELLHIP_READ)) return SELLHIP_OK;
  if (mirror->host_is_current) SellHipTry(SellHipUpload(mirror->device, HostArrayForTransfer(mirror), Bytes(mirror)));
  else {
    const SellHipFormula fill = {.form = SELLHIP_FORM_CONSTANT, .a = mirror->constant};

    SellHipTry(SellHipGetVecKernels()->evaluate(mirror->vector->map->n, &fill, NULL, NULL, NULL, mirror->device));
  }
  mirror->device_is_current = PETSC_TRUE;
  return SELLHIP_OK;
}

void SellHipMirrorDeviceWritten(SellHipMirror *mirror, SellHipStatus outcome)
{
  SellHipForecastForget();
  if (outcome == SELLHIP_OK) {
    mirror->device_is_current = PETSC_TRUE;
    mirror->host_is_current   = PETSC_FALSE;
  } else if (mirror->host_is_current) mirror->device_is_current = PETSC_FALSE;
}

void SellHipMirrorSetConstant(SellHipMirror *mirror, PetscScalar value)
{
  SellHipForecastForget();
  mirror->constant          = value;
  mirror->host_is_current   = PETSC_FALSE;
  mirror->device_is_current = PETSC_FALSE;
}
