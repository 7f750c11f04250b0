/* Follows the array that a vector or a dense matrix lies in. Objects are known by their `data`, which stays with the
   array when PETSc moves it from one object to another. */
#pragma once

#include "sys/sellhipimpl.h"

/* The object lies at `array` from now on, and is unwritten while its state is `unwritten`. */
PETSC_INTERN PetscErrorCode SellHipAliasBegin(void *data, const PetscScalar *array, PetscObjectState unwritten);
/* The object leaves its array, if it has one. */
PETSC_INTERN PetscErrorCode SellHipAliasEnd(void *data, PetscObjectState state);

PETSC_INTERN PetscErrorCode SellHipRegisterAliases(void);
