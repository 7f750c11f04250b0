/* Gives the sequential vectors of a matrix that is assembled in local numbers a local form. */
#pragma once

#include "sys/sellhipimpl.h"

/* For the registration, after that of the Mat type. */
PETSC_INTERN void MatGiveVectorsLocalForms(void);
/* For a vector that our constructor has just made. */
PETSC_INTERN PetscErrorCode VecKeepLocalForm(Vec v);
