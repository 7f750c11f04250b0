/* Puts one object in the place of another for a while. The place holds a reference to whatever is in it. */
#pragma once

#include "sys/sellhipimpl.h"

/* It starts as zeros. */
typedef struct {
  PetscObject own, stand_in; /* the second is NULL if nothing was swapped */
} OffloadSwap;

/* `place` is the address of a Mat or a Vec. */
PETSC_INTERN PetscErrorCode OffloadSwapIn(void *place, void *stand_in, OffloadSwap *swap);
/* What the program has put there meanwhile stays. */
PETSC_INTERN PetscErrorCode OffloadSwapOut(void *place, OffloadSwap *swap);
