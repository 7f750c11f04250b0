/* The Mat type densetiled. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatRegister_DenseTiled(void);
/* How to tell whether a dense matrix that is converted in place lies in the program's array. Otherwise each does. */
PETSC_INTERN void MatTiledSetUserArrayTest(PetscErrorCode (*test)(Mat, PetscBool *));
