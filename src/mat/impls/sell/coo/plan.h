/* Where each of a rank's COO entries goes: to another rank, or into a sum for one of its blocks' values. PETSc keeps its
   own such plan to itself, so ours is made from a copy of the indices, when values first come from the device. */
#pragma once

#include "comm/routes.h"
#include "csr/csr.h"

/* The arrays of a SellHipRowSums, whose rows are single values. */
typedef struct {
  SellHipBuffer lists; /* the targets, the starts and the sources */
  PetscInt      count;
} SellHipCooSums;

typedef struct {
  uint64_t       pattern_id; /* of the block's copies, for which the sums were planned */
  SellHipCooSums own, received;
  SellHipCsr    *csr; /* the copies' CSR, which the sums are written to, and so must last */
} SellHipCooBlock;

typedef struct {
  IS        rows, columns; /* as the program gave them; NULL if there are more than a PetscInt counts */
  PetscBool ignores_off_rank_entries;

  SellHipRoutes
            routes; /* its ghosts are the entries that are sent, and `shared` has the local rows of those received */
  PetscInt *sent, *received_column;
  SellHipBuffer sent_on_device;

  SellHipCooBlock block[2]; /* the rank's own columns, and its ghosts' */
  PetscBool       awaits_assembly;
} SellHipCoo;

/* One block of a rank's rows. */
typedef struct {
  const SellHipCsrView *host;
  PetscLayout           row_layout, column_layout;
  PetscBool             is_ghost_block;
  const PetscInt       *ghost_column;
} SellHipCooTarget;

PETSC_INTERN PetscErrorCode SellHipCooCreate(PetscCount count, const PetscInt rows[], const PetscInt columns[],
                                             SellHipCoo **coo);
/* Shares the indices. */
PETSC_INTERN PetscErrorCode SellHipCooDuplicate(const SellHipCoo *coo, SellHipCoo **twin);
PETSC_INTERN PetscErrorCode SellHipCooDestroy(SellHipCoo **coo);

/* Collective. Makes the routes, unless they exist. */
PETSC_INTERN PetscErrorCode SellHipCooConnect(SellHipCoo *coo, PetscLayout row_layout);
/* After that, and not collective. Makes the sums of that block anew. */
PETSC_INTERN PetscErrorCode SellHipCooPlanSums(SellHipCoo *coo, const SellHipCooTarget *target);
/* Adds the sums of `terms` to `values`. Both are on the device. */
PETSC_INTERN SellHipStatus SellHipCooAdd(const SellHipCooSums *sums, const PetscScalar terms[], PetscScalar values[]);
