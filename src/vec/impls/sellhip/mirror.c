#include "vec/impls/sellhip/mirror.h"

#include "device/pages.h"
#include "vec/impls/sellhip/parent.h"

static const char mirror_key[] = "SellHipMirror";
static uint64_t   changes;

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

static SellHipMirror *Holder(SellHipMirror *mirror)
{
  while (mirror->whole && !mirror->placed) mirror = mirror->whole;
  return mirror;
}

static PetscErrorCode UseHost(void *context, SellHipAccess access);

/* The array becomes the vector's own. */
static PetscErrorCode SetHostArray(SellHipMirror *mirror, const PetscScalar array[])
{
  const Vec vector = mirror->vector;

  PetscFunctionBegin;
  PetscCall(SellHipHostCopyDestroy(&mirror->host));
  PetscCall(VecParentOps_SellHip(vector)->replacearray(vector, array));
  if (array)
    PetscCall(SellHipHostCopyCreate(
        (SellHipHostCopy){
            .begin = array, .end = array + vector->map->n, .data = vector->data, .owner = mirror, .use = UseHost},
        &mirror->host));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExplainDownloadsOnce(Vec vector)
{
  static PetscBool is_explained;

  PetscFunctionBegin;
  if (is_explained) PetscFunctionReturn(PETSC_SUCCESS);
  is_explained = PETSC_TRUE;
  PetscCall(PetscInfo(vector, "A sellhip vector keeps going to the host, since its array is asked for. The program may "
                              "do that, or a preconditioner on the host, or VecISCopy(), VecISAXPY(), VecISSet(), "
                              "VecStrideGatherAll() or VecStrideScatterAll()\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Brings the vector's own array up to date. After an access that writes, it is the only current copy. */
static PetscErrorCode UseHost(void *context, SellHipAccess access)
{
  SellHipMirror *const mirror = context;

  PetscFunctionBegin;
  /* A placed array hides the vector's own entries, which wait where they are. */
  if (!mirror->host_is_current && !mirror->placed) {
    PetscScalar *entries = HostArray(mirror);

    if (!entries) {
      PetscCall(PetscMalloc1(mirror->vector->map->n, &entries));
      SellHipPagesWillFill(entries, Bytes(mirror));
      PetscCall(SetHostArray(mirror, entries));
    }
    if (mirror->device_is_current) {
      SellHipCall(SellHipDownload(HostArrayForTransfer(mirror), mirror->device, Bytes(mirror)));
      if (mirror->transfers == TRANSFERS_BEFORE_PINNING) PetscCall(ExplainDownloadsOnce(mirror->vector));
    } else {
      const PetscScalar value = mirror->constant;

      for (PetscInt i = 0; i < mirror->vector->map->n; i++) entries[i] = value;
    }
    mirror->host_is_current = PETSC_TRUE;
  }
  if (access & SELLHIP_WRITE && mirror->host_is_current) {
    mirror->device_is_current = PETSC_FALSE;
    changes++;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipMirrorGetHolder(Vec vector, SellHipMirror **holder)
{
  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(vector, holder));
  *holder = Holder(*holder);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipMirrorGetOffset(Vec vector, PetscInt *offset)
{
  SellHipMirror *mirror = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(vector, &mirror));
  for (*offset = 0; mirror->whole && !mirror->placed; mirror = mirror->whole) *offset += mirror->offset;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipVecGetEntries(Vec vector, SellHipEntries *entries)
{
  SellHipMirror *holder = NULL;

  PetscFunctionBegin;
  *entries = SellHipAllEntries(vector);
  if (!VecHasMirror_SellHip(vector)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipMirrorGetHolder(vector, &holder));
  PetscCall(SellHipMirrorGetOffset(vector, &entries->first));
  entries->holder = holder->vector;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OpenArray(Vec vector, SellHipAccess access, PetscScalar **array)
{
  SellHipMirror *holder = NULL;
  PetscInt       offset = 0;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGetHolder(vector, &holder));
  PetscCall(SellHipCheckLoans(SellHipAllEntries(holder->vector), access)); /* the copies change as a whole */
  if (holder->vector != vector) PetscCall(SellHipMirrorGetOffset(vector, &offset));
  if (!holder->placed) {
    PetscCall(UseHost(holder, access));
    if (access & SELLHIP_WRITE) holder->open_for_writing++;
  }
  *array = offset ? HostArray(holder) + offset : HostArray(holder);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* VecGetArrayWrite() falls back on this too, since its callers, PETSc's l1 Jacobi among them, often keep some entries.
   PETSc is never given a device pointer, by VecGetArrayAndMemType() either. */
static PetscErrorCode VecGetArray_SellHip(Vec vector, PetscScalar **array)
{
  return OpenArray(vector, SELLHIP_READ_WRITE, array);
}

static PetscErrorCode VecGetArrayRead_SellHip(Vec vector, const PetscScalar **array)
{
  return OpenArray(vector, SELLHIP_READ, (PetscScalar **)array);
}

static PetscErrorCode VecRestoreArray_SellHip(Vec vector, PETSC_UNUSED PetscScalar **array)
{
  SellHipMirror *holder = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGetHolder(vector, &holder));
  if (holder->open_for_writing > 0 && !holder->placed) holder->open_for_writing--;
  PetscFunctionReturn(PETSC_SUCCESS);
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
  vector->ops->getarray     = VecGetArray_SellHip;
  vector->ops->getarrayread = VecGetArrayRead_SellHip;
  vector->ops->restorearray = VecRestoreArray_SellHip;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipMirrorDestroy(Vec vector)
{
  SellHipMirror *mirror = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(vector, &mirror));
  if (!mirror) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipCheckLoans(SellHipAllEntries(vector), SELLHIP_WRITE));
  changes++;
  Unpin(mirror);
  SellHipBufferRelease(&mirror->buffer);
  PetscCall(SellHipHostCopyDestroy(&mirror->host));
  PetscCall(VecScatterDestroy(&mirror->subvector.scatter));
  PetscCall(VecDestroy(&mirror->subvector.of));
  PetscCall(PetscFree(mirror));
  PetscCall(PetscObjectCompose((PetscObject)vector, mirror_key, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscBool VecHasMirror_SellHip(Vec vector)
{
  return (PetscBool)(vector->ops->getarray == VecGetArray_SellHip);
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

PetscErrorCode SellHipMirrorGetResident(Vec vector, SellHipMirror **mirror)
{
  SellHipMirror *holder;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGet(vector, mirror));
  if (!*mirror) PetscFunctionReturn(PETSC_SUCCESS);
  holder = Holder(*mirror);
  if (holder->host_is_current) PetscCall(SellHipFindAliases());
  *mirror = holder->open_for_writing || holder->placed || holder->bound || SellHipHostCopyHasAliases(holder->host)
                ? NULL
                : holder;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipMirrorsMoveOnDevice(Vec x, Vec y, PetscBool *on_device)
{
  SellHipMirror *from = NULL, *to = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipMirrorGetResident(x, &from));
  PetscCall(SellHipMirrorGetResident(y, &to));
  *on_device = (PetscBool)(from && to && (from->device_is_current || !from->host_is_current || to->device_is_current));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipMirrorReplaceHost(SellHipMirror *mirror, const PetscScalar array[])
{
  PetscFunctionBegin;
  Unpin(mirror);
  PetscCall(SetHostArray(mirror, array));
  mirror->constant          = 0;
  mirror->host_is_current   = (PetscBool)(array != NULL);
  mirror->device_is_current = PETSC_FALSE;
  mirror->placed            = PETSC_FALSE;
  changes++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

SellHipStatus SellHipMirrorUseDevice(SellHipMirror *mirror, SellHipAccess access)
{
  /* A buffer that has spilled must not move while the program has its address. */
  if (!mirror->buffer) SellHipTry(SellHipBufferCreate(Bytes(mirror), &mirror->buffer, &mirror->device));
  else if (!SellHipIsLent(mirror->vector)) SellHipTry(SellHipBufferUse(mirror->buffer, &mirror->device));
  if (mirror->device_is_current || !(access & SELLHIP_READ)) return SELLHIP_OK;
  if (mirror->host_is_current) SellHipTry(SellHipUpload(mirror->device, HostArrayForTransfer(mirror), Bytes(mirror)));
  else {
    const SellHipFormula fill = {.form = SELLHIP_FORM_CONSTANT, .a = mirror->constant};

    SellHipTry(SellHipGetVecKernels()->evaluate(mirror->vector->map->n, &fill, NULL, NULL, NULL, mirror->device));
  }
  mirror->device_is_current = PETSC_TRUE;
  return SELLHIP_OK;
}

PetscErrorCode SellHipMirrorDeviceWritten(SellHipMirror *mirror, SellHipStatus outcome)
{
  changes++;
  if (outcome == SELLHIP_OK) {
    mirror->device_is_current = PETSC_TRUE;
    mirror->host_is_current   = PETSC_FALSE;
  } else if (mirror->host_is_current) mirror->device_is_current = PETSC_FALSE;
  return mirror->open_for_reading ? UseHost(mirror, SELLHIP_READ) : PETSC_SUCCESS;
}

PetscErrorCode SellHipMirrorSetConstant(SellHipMirror *mirror, PetscScalar value)
{
  PetscFunctionBegin;
  PetscCall(SellHipCheckLoans(SellHipAllEntries(mirror->vector), SELLHIP_WRITE));
  changes++;
  mirror->constant          = value;
  mirror->host_is_current   = PETSC_FALSE;
  mirror->device_is_current = PETSC_FALSE;
  if (mirror->open_for_reading) PetscCall(UseHost(mirror, SELLHIP_READ));
  PetscFunctionReturn(PETSC_SUCCESS);
}

uint64_t SellHipMirrorChanges(void)
{
  return changes;
}
