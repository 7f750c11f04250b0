/* The workarounds that concern vectors and dense matrices. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode VecRegisterWorkarounds_SellHip(void);
