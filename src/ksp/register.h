/* The solvers. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode KSPRegister_SellHip(void);
