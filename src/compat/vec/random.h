/* Gives a vector whose type is changed its default generator back. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode VecRestoreRandomType(Vec v);
