/* Tells whose array a dense matrix lies in. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatDenseHasUserArray(Mat A, PetscBool *has);
