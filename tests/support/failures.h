/* Makes an allocation of device memory fail on one rank: the second of two, and otherwise the first. */
#pragma once

#include "check.h"

/* Runs `call` with its n-th allocation failing, which must give every rank an error that says so. Sets *failed on all
   ranks, unless the call makes fewer allocations and succeeds. A hang ends the program. Collective. */
#define CallWithFailure(n, call, what, failed) \
  do { \
    PetscErrorCode error_; \
    PetscCall(StartFailure(n)); \
    error_ = (call); \
    PetscCall(FinishFailure(error_, what, failed)); \
  } while (0)

/* With n = 0 none is made to fail, but one must: the failing rank is meant to have a memory limit. */
PetscErrorCode StartFailure(PetscInt64 n);
PetscErrorCode FinishFailure(PetscErrorCode error, const char what[], PetscBool *failed);

PetscBool IsFailingRank(void);
/* How often sellhip has said, since StartFailure(), that this rank goes on in the host's memory. */
int SpillNotices(void);

/* Takes back the read locks that PETSc leaves on a vector when a call fails. */
PetscErrorCode Unlock(Vec vector);
