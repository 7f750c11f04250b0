/* A CSR matrix whose rows are spread over the ranks. */
#pragma once

#include "comm/routes.h"
#include "csr/csr.h"

/* The columns of `rows` are those that the rank has, in their global order: ghosts, its own, and ghosts again. */
typedef struct {
  SellHipCsr   *rows;
  PetscLayout   row_layout, column_layout;
  PetscInt      ghost_count, ghosts_below;
  PetscInt     *ghost_column; /* ascending, on the host */
  SellHipRoutes routes;       /* of the ghosts, once they have been asked for */
} SellHipParallelCsr;

/* The caller adds the rows. The ghost columns may come in any order. */
PETSC_INTERN PetscErrorCode SellHipParallelCsrCreate(PetscLayout rows, PetscLayout columns, PetscInt ghost_count,
                                                     const PetscInt ghost_column[], SellHipParallelCsr *matrix);
/* From the rank's rows with global columns, whose row starts and values it shares. Only the ghost columns come to the
   host. Not collective, and the result must be destroyed even after a failure. */
PETSC_INTERN PetscErrorCode SellHipParallelCsrFromGlobal(PetscLayout rows, PetscLayout columns,
                                                         const SellHipCsr *global, SellHipParallelCsr *matrix);
PETSC_INTERN PetscErrorCode SellHipParallelCsrDestroy(SellHipParallelCsr *matrix);
/* Collective the first time. */
PETSC_INTERN PetscErrorCode SellHipParallelCsrGetRoutes(SellHipParallelCsr *matrix, const SellHipRoutes **routes);
/* The pattern of the rank's rows with global columns, as from SellHipCsrRenumberColumns(). */
PETSC_INTERN PetscErrorCode SellHipParallelCsrNumberGlobally(const SellHipParallelCsr *matrix, SellHipCsr **result,
                                                             SellHipStatus *status);
