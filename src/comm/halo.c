#include "comm/halo.h"

#include "csr/kernels.h"
#include "comm/shortage.h"

#include <petscsf.h>
#include <petsc/private/isimpl.h>

/* On the cpu device the two are one array. */
typedef struct {
  PetscInt     count;
  PetscScalar *device, *host;
} Buffer;

struct _n_SellHipHalo {
  PetscSF   sf;           /* from `shared` as roots to `ghosts` as leaves */
  PetscInt *ghost_column; /* on the host */
  PetscInt *shared_index; /* on the device: the local entries that are ghosts elsewhere */
  Buffer    shared, ghosts;
  PetscBool has_multiplied[2]; /* since the latest update, plain and transposed */
};

static const SellHipRuntime *Runtime(void)
{
  return SellHipDeviceCurrent()->backend->runtime;
}

static size_t Bytes(const Buffer *buffer)
{
  return (size_t)buffer->count * sizeof(PetscScalar);
}

static SellHipStatus BufferAllocate(Buffer *buffer)
{
  SellHipTry(SellHipAllocateArray(buffer->count, &buffer->device));
  if (!SellHipDeviceIsHost() && buffer->count) return Runtime()->allocate_pinned(Bytes(buffer), (void **)&buffer->host);
  buffer->host = buffer->device;
  return SELLHIP_OK;
}

static SellHipStatus BufferUnspill(Buffer *buffer)
{
  SellHipTry(SellHipUnspill((void **)&buffer->device));
  if (SellHipDeviceIsHost()) buffer->host = buffer->device;
  return SELLHIP_OK;
}

static SellHipStatus BufferRelease(Buffer *buffer)
{
  SellHipRelease(buffer->device);
  if (!buffer->host || buffer->host == buffer->device) return SELLHIP_OK;
  SellHipTry(SellHipSynchronize());
  return Runtime()->release_pinned(buffer->host);
}

/* Gives the SF roots that are packed, and lists the local entry that each of them is. */
static PetscErrorCode Connect(SellHipHalo halo, PetscLayout columns, PetscInt **shared_index)
{
  const PetscInt     ghosts = halo->ghosts.count;
  const PetscInt    *degree;
  const PetscSFNode *owner;
  PetscSFNode       *packed_owner;
  PetscInt          *place, *ghost_place, shared = 0;
  PetscSF            unpacked;

  PetscFunctionBegin;
  PetscCall(PetscSFCreate(columns->comm, &unpacked));
  PetscCall(PetscSFSetGraphLayout(unpacked, columns, ghosts, NULL, PETSC_COPY_VALUES, halo->ghost_column));
  PetscCall(PetscSFComputeDegreeBegin(unpacked, &degree));
  PetscCall(PetscSFComputeDegreeEnd(unpacked, &degree));
  PetscCall(PetscMalloc2(columns->n, &place, ghosts, &ghost_place));
  for (PetscInt i = 0; i < columns->n; i++) place[i] = degree[i] ? shared++ : -1;
  PetscCall(PetscMalloc1(shared, shared_index));
  for (PetscInt i = 0; i < columns->n; i++) {
    if (degree[i]) (*shared_index)[place[i]] = i;
  }
  PetscCall(PetscSFBcastBegin(unpacked, MPIU_INT, place, ghost_place, MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(unpacked, MPIU_INT, place, ghost_place, MPI_REPLACE));

  PetscCall(PetscSFGetGraph(unpacked, NULL, NULL, NULL, &owner));
  PetscCall(PetscMalloc1(ghosts, &packed_owner));
  for (PetscInt i = 0; i < ghosts; i++) packed_owner[i] = (PetscSFNode){.rank = owner[i].rank, .index = ghost_place[i]};
  PetscCall(PetscSFCreate(columns->comm, &halo->sf));
  PetscCall(PetscSFSetGraph(halo->sf, shared, ghosts, NULL, PETSC_OWN_POINTER, packed_owner, PETSC_OWN_POINTER));
  PetscCall(PetscSFSetUp(halo->sf));
  halo->shared.count = shared;
  PetscCall(PetscFree2(place, ghost_place));
  PetscCall(PetscSFDestroy(&unpacked));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AllocateOnDevice(SellHipHalo halo, const PetscInt shared_index[])
{
  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  SellHipCall(BufferAllocate(&halo->shared));
  SellHipCall(BufferAllocate(&halo->ghosts));
  SellHipCall(SellHipAllocateArray(halo->shared.count, &halo->shared_index));
  SellHipCall(SellHipUpload(halo->shared_index, shared_index, (size_t)halo->shared.count * sizeof(PetscInt)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode HaloCreate(PetscLayout columns, PetscInt ghost_count, const PetscInt ghost_column[],
                                 SellHipHalo *halo)
{
  PetscInt      *shared_index = NULL;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(PetscNew(halo));
  (*halo)->ghosts.count = ghost_count;
  PetscCall(PetscMalloc1(ghost_count, &(*halo)->ghost_column));
  PetscCall(PetscArraycpy((*halo)->ghost_column, ghost_column, ghost_count));
  PetscCall(Connect(*halo, columns, &shared_index));
  error = AllocateOnDevice(*halo, shared_index);
  PetscCall(PetscFree(shared_index));
  error = SellHipShareFailure(columns->comm, error);
  if (error) PetscCall(SellHipHaloDestroy(halo));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipHaloUpdate(PetscLayout columns, PetscInt ghost_count, const PetscInt ghost_column[],
                                 SellHipHalo *halo)
{
  PetscBool same = (PetscBool)(*halo && (*halo)->ghosts.count == ghost_count);
  int       differs;

  PetscFunctionBegin;
  if (same && ghost_count) PetscCall(PetscArraycmp((*halo)->ghost_column, ghost_column, ghost_count, &same));
  differs = !same;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &differs, 1, MPI_INT, MPI_LOR, columns->comm));
  if (differs) {
    PetscCall(SellHipHaloDestroy(halo));
    PetscCall(HaloCreate(columns, ghost_count, ghost_column, halo));
  }
  (*halo)->has_multiplied[0] = (*halo)->has_multiplied[1] = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipHaloDestroy(SellHipHalo *halo)
{
  PetscFunctionBegin;
  if (!*halo) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSFDestroy(&(*halo)->sf));
  SellHipRelease((*halo)->shared_index);
  SellHipCall(BufferRelease(&(*halo)->shared));
  SellHipCall(BufferRelease(&(*halo)->ghosts));
  PetscCall(PetscFree((*halo)->ghost_column));
  PetscCall(PetscFree(*halo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipHaloFinishProduct(SellHipHalo halo, PetscBool transposed, PetscErrorCode error)
{
  PetscFunctionBegin;
  if (halo && !halo->has_multiplied[transposed]) {
    halo->has_multiplied[transposed] = PETSC_TRUE;
    PetscCall(SellHipShareFailure(PetscObjectComm((PetscObject)halo->sf), error));
  } else PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

SellHipStatus SellHipHaloUnspill(SellHipHalo halo)
{
  SellHipTry(BufferUnspill(&halo->shared));
  SellHipTry(BufferUnspill(&halo->ghosts));
  return SellHipUnspill((void **)&halo->shared_index);
}

PetscScalar *SellHipHaloGhosts(SellHipHalo halo)
{
  return halo->ghosts.device;
}

SellHipHaloRoutes SellHipHaloGetRoutes(SellHipHalo halo)
{
  return (SellHipHaloRoutes){halo->sf, halo->shared.count, halo->ghosts.count, halo->shared_index};
}

static void Fill(Buffer *buffer, PetscScalar value)
{
  for (PetscInt i = 0; i < buffer->count; i++) buffer->host[i] = value;
}

/* The mark also follows the last exchange's upload, so both host buffers are free once it is passed. */
static SellHipStatus StartLeaving(Buffer *buffer)
{
  if (!SellHipDeviceIsHost()) SellHipTry(SellHipStartDownload(buffer->host, buffer->device, Bytes(buffer)));
  return Runtime()->mark();
}

static void FinishLeaving(Buffer *buffer, SellHipStatus *status)
{
  if (!*status) *status = Runtime()->wait_for_mark();
  if (*status) Fill(buffer, NAN);
}

static SellHipStatus Arrive(Buffer *buffer)
{
  return SellHipDeviceIsHost() ? SELLHIP_OK : SellHipStartUpload(buffer->device, buffer->host, Bytes(buffer));
}

static PetscErrorCode SendShared(SellHipHalo halo, SellHipStatus *status)
{
  PetscFunctionBegin;
  FinishLeaving(&halo->shared, status);
  PetscCall(PetscSFBcastWithMemTypeBegin(halo->sf, MPIU_SCALAR, PETSC_MEMTYPE_HOST, halo->shared.host,
                                         PETSC_MEMTYPE_HOST, halo->ghosts.host, MPI_REPLACE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SendGhosts(SellHipHalo halo, SellHipStatus *status)
{
  PetscFunctionBegin;
  FinishLeaving(&halo->ghosts, status);
  Fill(&halo->shared, 0);
  PetscCall(PetscSFReduceWithMemTypeBegin(halo->sf, MPIU_SCALAR, PETSC_MEMTYPE_HOST, halo->ghosts.host,
                                          PETSC_MEMTYPE_HOST, halo->shared.host, MPIU_SUM));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A GPU works while the host sends, so there the messages leave in the second half. The cpu sends before it works. */
PetscErrorCode SellHipHaloFetchBegin(SellHipHalo halo, const PetscScalar *x, SellHipStatus *status)
{
  const struct SellHipCsrKernels *kernels = SellHipDeviceCurrent()->backend->csr;

  PetscFunctionBegin;
  if (!*status) *status = SellHipHaloUnspill(halo);
  if (!*status) *status = kernels->gather(halo->shared.count, halo->shared_index, x, halo->shared.device);
  if (!*status) *status = StartLeaving(&halo->shared);
  if (SellHipDeviceIsHost()) PetscCall(SendShared(halo, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipHaloFetchEnd(SellHipHalo halo, SellHipStatus *status)
{
  PetscFunctionBegin;
  if (!SellHipDeviceIsHost()) PetscCall(SendShared(halo, status));
  PetscCall(PetscSFBcastEnd(halo->sf, MPIU_SCALAR, halo->shared.host, halo->ghosts.host, MPI_REPLACE));
  if (!*status) *status = Arrive(&halo->ghosts);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipHaloReturnBegin(SellHipHalo halo, SellHipStatus *status)
{
  PetscFunctionBegin;
  if (!*status) *status = SellHipHaloUnspill(halo);
  if (!*status) *status = StartLeaving(&halo->ghosts);
  if (SellHipDeviceIsHost()) PetscCall(SendGhosts(halo, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipHaloReturnEnd(SellHipHalo halo, PetscScalar *y, SellHipStatus *status)
{
  const struct SellHipCsrKernels *kernels = SellHipDeviceCurrent()->backend->csr;

  PetscFunctionBegin;
  if (!SellHipDeviceIsHost()) PetscCall(SendGhosts(halo, status));
  PetscCall(PetscSFReduceEnd(halo->sf, MPIU_SCALAR, halo->ghosts.host, halo->shared.host, MPIU_SUM));
  if (!*status) *status = Arrive(&halo->shared);
  if (!*status) *status = kernels->scatter_add(halo->shared.count, halo->shared_index, halo->shared.device, y);
  PetscFunctionReturn(PETSC_SUCCESS);
}
