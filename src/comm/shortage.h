/* A device that is full on one rank, in the middle of work that all ranks share. An error there would leave the others
   waiting, and PETSc would abandon the objects in its local variables. So within a span the allocation spills to the
   host's memory, the work goes on with the right values, and the shortage becomes every rank's error when the ranks
   next meet outside a span. Whatever has spilled returns to the device at its first use after that. */
#pragma once

#include "sys/sellhipimpl.h"

/* A stretch of work that some ranks do together. Spans nest, and one that is within another counts only if it has
   more ranks, as the ranks that join it there know nothing of the outer one. */
typedef struct SellHipSpan {
  PetscMPIInt ranks;            /* how many */
  void (*hurry)(void *context); /* may be NULL; called on all of them once they know that the span is in vain */
  void                     *context;
  const struct SellHipSpan *enclosing; /* set by SellHipSpanBegin() */
} SellHipSpan;

/* Returns whether the span counts. */
PETSC_INTERN PetscBool SellHipSpanBegin(SellHipSpan *span);
PETSC_INTERN void      SellHipSpanEnd(const SellHipSpan *span);
PETSC_INTERN PetscBool SellHipIsInSpan(void);

/* Whether this rank has a shortage to tell a communicator of that size, which must take in all that it concerns. */
PETSC_INTERN PetscBool SellHipHasShortage(PetscMPIInt ranks);
/* All ranks of a communicator call this when they have learnt that one has. It fails unless they share a span. */
PETSC_INTERN PetscErrorCode SellHipRaiseShortage(PetscMPIInt ranks);
/* Collective. Both of the above, with a reduction between. `error`, a rank's own, fails on all even within a span. */
PETSC_INTERN PetscErrorCode SellHipShareFailure(MPI_Comm comm, PetscErrorCode error);
