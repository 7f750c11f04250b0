/* Lets aliases.c and ghosts.c see what happens to vectors of the types seq and mpi, and of ours, which derive from them. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode VecRegisterPlainWrappers_SellHip(void);
