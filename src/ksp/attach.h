/* Data of ours on an object whose own `data` is PETSc's. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode SellHipAttachInitialize(void);
/* Finds the data, or makes it as zeros. It is freed with the object. `key` is not copied. */
PETSC_INTERN PetscErrorCode SellHipAttach(void *object, const char key[], size_t bytes, void *address_of_pointer);
/* NULL if there is none. */
PETSC_INTERN void *SellHipAttached(void *object, const char key[]);
/* `object` takes over the caller's reference to `kept`, a PETSc object, and drops what it had under the key. */
PETSC_INTERN PetscErrorCode SellHipKeep(void *object, const char key[], void *kept);
