#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode BVRegisterWrappers_SellHip(void);
