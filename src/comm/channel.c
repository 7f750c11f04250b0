#include "comm/channel.h"

/* One direction of the transfer in progress. */
typedef struct {
  size_t bytes;
  char  *message;  /* the memory that MPI is given */
  char  *stand_in; /* for an array, or its staging, that the rank lacks */
  char  *staging;  /* pinned, and kept */
  size_t staging_bytes;
} Direction;

struct SellHipChannelData {
  MPI_Comm     comm;
  PetscMPIInt  tag;
  SellHipEvent copied;

  SellHipTransfer transfer;
  size_t          item_bytes;
  Direction       out, in;
  PetscBool       is_staged;
  MPI_Request    *requests;
  PetscMPIInt     request_capacity, pending;
  SellHipStatus   status;
};

PetscErrorCode SellHipChannelCreate(MPI_Comm comm, SellHipChannel *channel)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(channel));
  PetscCall(PetscCommDuplicate(comm, &(*channel)->comm, &(*channel)->tag));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipChannelDestroy(SellHipChannel *channel)
{
  PetscFunctionBegin;
  if (!*channel) PetscFunctionReturn(PETSC_SUCCESS);
  SellHipPinnedRelease((*channel)->out.staging);
  SellHipPinnedRelease((*channel)->in.staging);
  SellHipEventDestroy(&(*channel)->copied);
  PetscCall(PetscFree((*channel)->requests));
  PetscCall(PetscCommDestroy(&(*channel)->comm));
  PetscCall(PetscFree(*channel));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A GPU-aware MPI would say yes for more. */
static PetscBool MpiReaches(const SellHipTransfer *transfer)
{
  return (PetscBool)(transfer->is_on_host || (!transfer->from && !transfer->to) || SellHipDeviceIsHost());
}

/* NaN, or the index 0. */
static void FillWithNothing(SellHipChannel channel)
{
  if (channel->out.bytes)
    memset(channel->out.message, channel->transfer.type == MPIU_INT ? 0 : 0xff, channel->out.bytes);
}

static SellHipStatus GrowStaging(size_t bytes, Direction *direction)
{
  if (bytes <= direction->staging_bytes) return SELLHIP_OK;
  SellHipPinnedRelease(direction->staging);
  *direction = (Direction){0};
  SellHipTry(SellHipPinnedAllocate(bytes, (void **)&direction->staging));
  direction->staging_bytes = bytes;
  return SELLHIP_OK;
}

/* A rank that gets no pinned memory still exchanges messages, or its neighbours would wait for ever. */
static PetscErrorCode ChooseMemory(SellHipChannel channel, const void *array, SellHipMessages messages,
                                   Direction *direction)
{
  const size_t bytes = (size_t)SellHipItemCount(messages) * channel->item_bytes;

  PetscFunctionBegin;
  if (array && channel->is_staged && !channel->status) channel->status = GrowStaging(bytes, direction);
  direction->bytes   = bytes;
  direction->message = channel->is_staged ? direction->staging : (char *)array;
  if (array && !channel->status) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscMalloc(bytes, &direction->stand_in));
  direction->message = direction->stand_in;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Post(SellHipChannel channel, PetscBool sends)
{
  const SellHipTransfer *transfer = &channel->transfer;
  const SellHipMessages  messages = sends ? transfer->sent : transfer->received;

  PetscFunctionBegin;
  for (PetscMPIInt i = 0; i < messages.count; i++) {
    const PetscInt64 count = (PetscInt64)(messages.start[i + 1] - messages.start[i]) * transfer->width;
    MPI_Request     *request;
    char            *message;

    if (!count) continue;
    PetscCheck(count <= INT_MAX, PETSC_COMM_SELF, PETSC_ERR_INT_OVERFLOW,
               "A message of %" PetscInt64_FMT " entries is too long for MPI: use more ranks", count);
    request = &channel->requests[channel->pending++];
    message = (sends ? channel->out : channel->in).message + (size_t)messages.start[i] * channel->item_bytes;
    if (sends)
      PetscCallMPI(
          MPI_Isend(message, (int)count, transfer->type, messages.rank[i], channel->tag, channel->comm, request));
    else
      PetscCallMPI(
          MPI_Irecv(message, (int)count, transfer->type, messages.rank[i], channel->tag, channel->comm, request));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PostAll(SellHipChannel channel)
{
  PetscFunctionBegin;
  if (!channel->transfer.from || channel->status) FillWithNothing(channel);
  PetscCall(Post(channel, PETSC_FALSE));
  PetscCall(Post(channel, PETSC_TRUE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The event also follows the last transfer's upload, so both staging arrays are free once it has passed. */
static SellHipStatus StartDownload(SellHipChannel channel)
{
  if (!channel->copied) SellHipTry(SellHipEventCreate(&channel->copied));
  SellHipTry(SellHipEventRecord(channel->copied, SELLHIP_WORK_STREAM));
  SellHipTry(SellHipStreamWait(SELLHIP_COPY_STREAM, channel->copied));
  if (channel->transfer.from)
    SellHipTry(
        SellHipStreamDownload(SELLHIP_COPY_STREAM, channel->out.message, channel->transfer.from, channel->out.bytes));
  return SellHipEventRecord(channel->copied, SELLHIP_COPY_STREAM);
}

static SellHipStatus StartUpload(SellHipChannel channel)
{
  SellHipTry(SellHipStreamUpload(SELLHIP_COPY_STREAM, channel->transfer.to, channel->in.message, channel->in.bytes));
  SellHipTry(SellHipEventRecord(channel->copied, SELLHIP_COPY_STREAM));
  return SellHipStreamWait(SELLHIP_WORK_STREAM, channel->copied);
}

/* Staged messages leave in the second half, so that the GPU has been given its work before the host waits for them. */
PetscErrorCode SellHipChannelBegin(SellHipChannel channel, const SellHipTransfer *transfer)
{
  const PetscMPIInt messages = transfer->sent.count + transfer->received.count;
  PetscMPIInt       type_bytes;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Type_size(transfer->type, &type_bytes));
  channel->transfer   = *transfer;
  channel->item_bytes = (size_t)type_bytes * (size_t)transfer->width;
  channel->is_staged  = (PetscBool)!MpiReaches(transfer);
  channel->pending    = 0;
  channel->status     = SELLHIP_OK;
  if (messages > channel->request_capacity) {
    PetscCall(PetscFree(channel->requests));
    PetscCall(PetscMalloc1(messages, &channel->requests));
    channel->request_capacity = messages;
  }
  PetscCall(ChooseMemory(channel, transfer->from, transfer->sent, &channel->out));
  PetscCall(ChooseMemory(channel, transfer->to, transfer->received, &channel->in));
  if (channel->is_staged && !channel->status) channel->status = StartDownload(channel);
  if (!channel->is_staged) PetscCall(PostAll(channel));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipChannelEnd(SellHipChannel channel, SellHipStatus *status)
{
  PetscFunctionBegin;
  if (channel->is_staged) {
    if (!channel->status) channel->status = SellHipEventWait(channel->copied);
    PetscCall(PostAll(channel));
  }
  PetscCallMPI(MPI_Waitall(channel->pending, channel->requests, MPI_STATUSES_IGNORE));
  if (channel->is_staged && channel->transfer.to && !channel->status) channel->status = StartUpload(channel);
  PetscCall(PetscFree(channel->out.stand_in));
  PetscCall(PetscFree(channel->in.stand_in));
  if (!*status) *status = channel->status;
  PetscFunctionReturn(PETSC_SUCCESS);
}
