/* The workarounds that concern vectors. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode VecRegisterWorkarounds_SellHip(void);
