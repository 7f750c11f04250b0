/* Vectors that stand in for the program's, on the device or in another layout. All calls are collective. */
#pragma once

#include "comm/gather.h"

/* The last is for a PETSc that is built for the GPU. */
typedef enum { OFFLOAD_OURS, OFFLOAD_HOST, OFFLOAD_PETSC_GPU } OffloadMemory;

typedef struct {
  PetscLayout          layout;
  const SellHipGather *gather; /* unless NULL, the vector has what that makes of `layout` */
  OffloadMemory        memory;
} OffloadShape;

/* A nest's methods refuse other vectors, or crash on them. */
PETSC_INTERN PetscBool      OffloadIsNest(Vec vector);
PETSC_INTERN PetscErrorCode VecGetOffloadMemory(Vec vector, OffloadMemory *memory);
PETSC_INTERN PetscErrorCode OffloadCreateVector(OffloadShape shape, Vec *vector);
/* `owner` keeps it under `key`, for as long as the shape stays. */
PETSC_INTERN PetscErrorCode OffloadGetVector(void *owner, const char key[], OffloadShape shape, Vec *vector);
/* Whether the next can copy between these layouts. `gather` may be NULL in both. */
PETSC_INTERN PetscBool      OffloadCanCopy(const SellHipGather *gather, PetscLayout a, PetscLayout b);
PETSC_INTERN PetscErrorCode OffloadCopyVector(const SellHipGather *gather, Vec from, Vec to);
/* The same null space with vectors like a stand-in's. It is borrowed, and may be `space` itself, which may be NULL. */
PETSC_INTERN PetscErrorCode OffloadGetNullSpace(const SellHipGather *gather, MatNullSpace space, PetscLayout layout,
                                                MatNullSpace *copy);
/* Keeps a copy of `gather` with `owner`. */
PETSC_INTERN PetscErrorCode OffloadKeepGather(void *owner, const SellHipGather *gather, const SellHipGather **kept);
/* A key that differs for each way to gather. */
typedef struct {
  char text[48];
} OffloadKey;

PETSC_INTERN OffloadKey OffloadStandInKey(const SellHipGather *gather);
