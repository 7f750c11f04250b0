/* Gives the sequential vectors of a matrix that is assembled in local numbers a local form. */
#pragma once

#include "sys/sellhipimpl.h"

/* For a matrix that becomes a sellhip matrix, or stops being one. */
PETSC_INTERN void MatGiveVectorsLocalForms(Mat A, PetscBool install);
/* For a vector that our constructor has just made. */
PETSC_INTERN PetscErrorCode VecKeepLocalForm(Vec v);
