/* Messages between the device memories of neighbouring ranks. This is the only place where they pass through the
   host, so MPI need not know of GPUs. */
#pragma once

#include "device/stream.h"
#include "sys/sellhipimpl.h"

/* One message for each of some ranks, in ascending order. They lie one after another in an array. */
typedef struct {
  PetscMPIInt        count;
  const PetscMPIInt *rank;
  const PetscInt    *start; /* count + 1 of them, in items */
} SellHipMessages;

typedef struct {
  MPI_Datatype    type;
  int             width; /* of an item, in that type */
  SellHipMessages sent, received;
  /* The others wait for a rank that has failed, so it takes part with NULL: it sends NaN, and ignores what comes. */
  const void *from;
  void       *to;
  PetscBool   is_on_host; /* and not on the device */
} SellHipTransfer;

typedef struct SellHipChannelData *SellHipChannel;

/* Collective. */
PETSC_INTERN PetscErrorCode SellHipChannelCreate(MPI_Comm comm, SellHipChannel *channel);
PETSC_INTERN PetscErrorCode SellHipChannelDestroy(SellHipChannel *channel);

/* One transfer at a time. Device work that is launched between its halves overlaps it, and must leave its arrays alone.
   A failure of the device goes to *status, unless that holds an earlier one. */
PETSC_INTERN PetscErrorCode SellHipChannelBegin(SellHipChannel channel, const SellHipTransfer *transfer);
PETSC_INTERN PetscErrorCode SellHipChannelEnd(SellHipChannel channel, SellHipStatus *status);

static inline PetscInt SellHipItemCount(SellHipMessages messages)
{
  return messages.start[messages.count];
}
