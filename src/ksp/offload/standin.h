/* A stand-in is the sellhip matrix that solvers use in the place of one of the program's. It is a copy, and lives as
   long as the original, so solvers share it. All calls are collective. */
#pragma once

#include "comm/gather.h"

/* Whether A is ours, or a stand-in would be; for a nest, whether that holds for any block. */
PETSC_INTERN PetscErrorCode MatCanStandIn(Mat A, PetscBool *can);
/* The same for the whole of A, on other ranks. */
PETSC_INTERN PetscErrorCode MatCanGather(Mat A, PetscBool *can);
/* The entries of A that would be on the device, over all ranks, and on this one. */
PETSC_INTERN PetscErrorCode MatCountStandIn(Mat A, PetscLogDouble *entries, PetscLogDouble *local_entries);
/* Brings it up to date, and keeps its address. It is borrowed, and is A itself where there can be no other. With
   `distrusts_state`, the entries are compared even if PETSc has counted no change: it misses some. `gather` may
   be NULL. */
PETSC_INTERN PetscErrorCode MatGetStandIn(const SellHipGather *gather, Mat A, PetscBool distrusts_state, Mat *stand_in);
/* MatAXPY() and others may replace all that A has, its stand-in included, while inner solvers still hold that. This gives
   `old` back to A if it was A's. `old` may be NULL, or any matrix. */
PETSC_INTERN PetscErrorCode MatReturnStandIn(const SellHipGather *gather, Mat A, Mat old);
