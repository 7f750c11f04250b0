#include "comm/routes.h"

#include "comm/patience.h"

PetscErrorCode SellHipFindOwners(PetscLayout layout, PetscInt count, const PetscInt index[], PetscSFNode **owner)
{
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(count, owner));
  for (PetscInt i = 0; i < count; i++) {
    PetscMPIInt rank = 0;

    PetscCall(PetscLayoutFindOwnerIndex(layout, index[i], &rank, &(*owner)[i].index));
    (*owner)[i].rank = rank;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ListMessages(PetscMPIInt count, const PetscMPIInt rank[], const PetscInt items[],
                                   SellHipMessages *messages)
{
  PetscMPIInt *ranks;
  PetscInt    *start;

  PetscFunctionBegin;
  PetscCall(PetscCalloc2(count + 1, &start, count, &ranks));
  for (PetscMPIInt i = 0; i < count; i++) {
    ranks[i] = rank[i];
    PetscCall(PetscIntSumError(start[i], items[i], &start[i + 1]));
  }
  *messages = (SellHipMessages){count, ranks, start};
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The holders are sorted, since the order in which they answer would otherwise change the order of a sum. */
static PetscErrorCode FindNeighbours(MPI_Comm comm, PetscInt ghost_count, const PetscSFNode ghost_owner[],
                                     SellHipRoutes *routes)
{
  PetscInt    *wanted, *asked = NULL;
  PetscMPIInt *owner, *holder = NULL, owners = 0, holders = 0;

  PetscFunctionBegin;
  PetscCall(PetscCalloc2(ghost_count, &wanted, ghost_count, &owner));
  for (PetscInt i = 0; i < ghost_count; i++) {
    if (!owners || ghost_owner[i].rank != owner[owners - 1]) owner[owners++] = (PetscMPIInt)ghost_owner[i].rank;
    wanted[owners - 1]++;
  }
  PetscCall(SellHipAwaitWorkers(comm));
  PetscCall(PetscCommBuildTwoSided(comm, 1, MPIU_INT, owners, owner, wanted, &holders, &holder, &asked));
  PetscCall(PetscSortMPIIntWithIntArray(holders, holder, asked));
  PetscCall(ListMessages(owners, owner, wanted, &routes->owners));
  PetscCall(ListMessages(holders, holder, asked, &routes->holders));
  PetscCall(PetscFree(holder));
  PetscCall(PetscFree(asked));
  PetscCall(PetscFree2(wanted, owner));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipRoutesCreate(MPI_Comm comm, PetscInt ghost_count, const PetscSFNode owner[],
                                   SellHipRoutes *routes)
{
  PetscInt *wanted;

  PetscFunctionBegin;
  PetscCall(SellHipChannelCreate(comm, &routes->channel));
  PetscCall(FindNeighbours(comm, ghost_count, owner, routes));
  PetscCall(PetscMalloc1(SellHipItemCount(routes->holders), &routes->shared));
  PetscCall(PetscMalloc1(ghost_count, &wanted));
  for (PetscInt i = 0; i < ghost_count; i++) wanted[i] = owner[i].index;
  PetscCall(SellHipRoutesSendIntegers(routes, PETSC_TRUE, wanted, routes->shared));
  PetscCall(PetscFree(wanted));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipRoutesDestroy(SellHipRoutes *routes)
{
  PetscFunctionBegin;
  PetscCall(PetscFree2(routes->owners.start, routes->owners.rank));
  PetscCall(PetscFree2(routes->holders.start, routes->holders.rank));
  PetscCall(PetscFree(routes->shared));
  PetscCall(SellHipChannelDestroy(&routes->channel));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipRoutesSendIntegers(const SellHipRoutes *routes, PetscBool to_owners, const PetscInt from[],
                                         PetscInt to[])
{
  SellHipTransfer transfer = SellHipRoutesTransfer(routes, to_owners, MPIU_INT, from, to);

  PetscFunctionBegin;
  transfer.is_on_host = PETSC_TRUE;
  PetscCall(SellHipChannelBegin(routes->channel, &transfer));
  PetscCall(SellHipChannelEnd(routes->channel, &(SellHipStatus){SELLHIP_OK}));
  PetscFunctionReturn(PETSC_SUCCESS);
}
