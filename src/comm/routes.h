/* Who sends what to whom in an exchange. A rank's ghosts are copies of items that other ranks own. */
#pragma once

#include "comm/channel.h"

#include <petscsf.h>

/* All on the host. */
typedef struct {
  SellHipChannel  channel;
  SellHipMessages owners;  /* of this rank's ghosts */
  SellHipMessages holders; /* of ghosts of this rank's items */
  PetscInt       *shared;  /* those items, holder after holder */
} SellHipRoutes;

/* Where the global indices lie. PetscFree() the result. */
PETSC_INTERN PetscErrorCode SellHipFindOwners(PetscLayout layout, PetscInt count, const PetscInt index[],
                                              PetscSFNode **owner);

/* Collective. The ghosts' owners must ascend. */
PETSC_INTERN PetscErrorCode SellHipRoutesCreate(MPI_Comm comm, PetscInt ghost_count, const PetscSFNode owner[],
                                                SellHipRoutes *routes);
PETSC_INTERN PetscErrorCode SellHipRoutesDestroy(SellHipRoutes *routes);
/* Sends an integer for each item from the owners to the holders, or back. Both arrays are on the host. */
PETSC_INTERN PetscErrorCode SellHipRoutesSendIntegers(const SellHipRoutes *routes, PetscBool to_owners,
                                                      const PetscInt from[], PetscInt to[]);

/* One of `type` for each item. */
static inline SellHipTransfer SellHipRoutesTransfer(const SellHipRoutes *routes, PetscBool to_owners, MPI_Datatype type,
                                                    const void *from, void *to)
{
  return (SellHipTransfer){.type     = type,
                           .width    = 1,
                           .sent     = to_owners ? routes->owners : routes->holders,
                           .received = to_owners ? routes->holders : routes->owners,
                           .from     = from,
                           .to       = to};
}
