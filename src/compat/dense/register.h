/* The workarounds that concern dense matrices. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatRegisterDenseWorkarounds_SellHip(void);
