/* The workarounds that concern matrices. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatRegisterWorkarounds_SellHip(void);
