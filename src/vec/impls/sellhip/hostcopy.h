/* The host arrays of all vectors and dense matrices that also have a copy on the device, found by address. An alias is
   another object that lies in such an array. While there is one, the owner must keep its entries on the host. */
#pragma once

#include "vec/impls/sellhip/access.h"

typedef struct {
  const PetscScalar *begin, *end;
  void              *data;  /* the `data` of the owner's Vec or Mat */
  void              *owner; /* NULL once it has let go of the array */
  /* Brings the array up to date. After an access that writes, it is the only current copy. */
  PetscErrorCode (*use)(void *owner, SellHipAccess access);
  PetscInt  aliases;
  PetscBool is_hidden; /* while the owner makes an alias that it keeps in step itself */
} SellHipHostCopy;

/* Lists an array that overlaps no other. An empty one gives NULL. */
PETSC_INTERN PetscErrorCode SellHipHostCopyCreate(SellHipHostCopy description, SellHipHostCopy **copy);
PETSC_INTERN PetscErrorCode SellHipHostCopyDestroy(SellHipHostCopy **copy);

/* For an object with that `data` which now lies at `address`. Gives the copy that it is an alias of, or NULL. */
PETSC_INTERN PetscErrorCode SellHipHostCopyAddAlias(const void *data, const PetscScalar *address,
                                                    SellHipHostCopy **copy);
PETSC_INTERN PetscErrorCode SellHipHostCopyRemoveAlias(SellHipHostCopy *copy, PetscBool was_written);

/* Owners call the first before they trust `aliases`. It runs the function given to the second, which adds those that
   were made unseen. */
PETSC_INTERN PetscErrorCode SellHipFindAliases(void);
PETSC_INTERN void           SellHipSetAliasFinder(PetscErrorCode (*find)(void));

static inline PetscBool SellHipHostCopyHasAliases(const SellHipHostCopy *copy)
{
  return (PetscBool)(copy && copy->aliases > 0);
}
