#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode VecScatterRegister_SellHip(void);
PETSC_INTERN void           VecRecogniseScatters(Vec v);
