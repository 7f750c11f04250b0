/* The device arrays that the program holds. While one is lent for writing nobody else may use its entries, and while it is
   lent for reading nobody may write them. */
#pragma once

#include "vec/impls/sellhip/access.h"

#include <petsc/private/vecimpl.h>

/* Some of the local entries of the vector that holds them. Disjoint subvectors can be lent apart. */
typedef struct {
  Vec      holder;
  PetscInt first, count;
} SellHipEntries;

/* The loan keeps the open view, and a reference to its vector. One that is left at PetscFinalize() is an error. */
PETSC_INTERN PetscErrorCode SellHipLoanBegin(const SellHipVecView *view, SellHipEntries entries);
/* Completes the view from its vector, access and array. Its closing and the reference are then the caller's. */
PETSC_INTERN PetscErrorCode SellHipLoanEnd(SellHipVecView *view);

/* Fails if a loan forbids that access. */
PETSC_INTERN PetscErrorCode SellHipCheckLoans(SellHipEntries entries, SellHipAccess access);
PETSC_INTERN PetscBool      SellHipIsLent(Vec holder);
PETSC_INTERN PetscBool      SellHipHasLoans(void);

static inline SellHipEntries SellHipAllEntries(Vec holder)
{
  return (SellHipEntries){holder, 0, holder->map->n};
}
