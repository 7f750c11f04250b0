/* The PETSc that has loaded the library, which need not be the one that it was built for.

   libsellhip.so is not linked to PETSc and refers to it weakly, so that it loads into any PETSc and can say what is
   wrong. Until SellHipCheckPetsc() has passed, no symbol of PETSc's may be used, not even by PetscFunctionBegin. */
#pragma once

#include "sys/versions.h"

PETSC_INTERN PetscErrorCode SellHipCheckPetsc(void);

/* False where the program keeps PETSc's symbols to itself, as Python does. */
PETSC_INTERN PetscBool SellHipSeesPetsc(void);
/* Registers libsellhip-linked.so instead: the same code, linked to PETSc. `in_petsc` is an address in its code. */
PETSC_INTERN PetscErrorCode SellHipRegisterLinkedCopy(const void *in_petsc);
