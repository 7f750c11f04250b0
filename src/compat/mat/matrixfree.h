#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatRegisterMatrixFree_SellHip(void);
