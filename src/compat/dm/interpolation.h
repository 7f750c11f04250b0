#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode DMRegister_SellHip(void);
