/* The workarounds that concern solvers. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode KSPRegisterWorkarounds_SellHip(void);
