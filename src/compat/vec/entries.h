/* Carries a vector's entries across a VecSetType() to the type that it has. */
#pragma once

#include "sys/sellhipimpl.h"

/* For a vector that our constructor has just made. */
PETSC_INTERN PetscErrorCode VecKeepEntriesAcrossSetType(Vec v);
