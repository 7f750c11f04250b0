/* Lists of entries to move, in the form that the device takes: by target, so that no two threads write one entry. */
#pragma once

#include "device/buffer.h"
#include "sys/sellhipimpl.h"
#include "vec/kernels/moves.h"

typedef struct {
  SellHipMoves  moves;           /* without the addresses */
  SellHipBuffer from, to, start; /* places at even steps need none */
} SellHipMoveList;

/* Place from[i] goes to place to[i], in the order of i. The arrays are on the host, and NULL is 0, 1, 2, ... */
PETSC_INTERN PetscErrorCode SellHipMoveListCreate(PetscInt count, const PetscInt from[], const PetscInt to[],
                                                  SellHipMoveList *list, SellHipStatus *status);
PETSC_INTERN void           SellHipMoveListDestroy(SellHipMoveList *list);
PETSC_INTERN SellHipStatus  SellHipMoveListRun(const SellHipMoveList *list, PetscInt width, SellHipMerge merge,
                                               const PetscScalar *x, PetscScalar *y);
/* Creating and running in one, for x and y on the host. */
PETSC_INTERN void SellHipMoveOnHost(PetscInt count, const PetscInt from[], const PetscInt to[], PetscInt width,
                                    SellHipMerge merge, const PetscScalar *x, PetscScalar *y);

/* Gives one more than the largest of the places, and how many of them differ. */
PETSC_INTERN PetscErrorCode SellHipSurveyPlaces(PetscInt count, const PetscInt place[], PetscInt *end,
                                                PetscInt *distinct);
