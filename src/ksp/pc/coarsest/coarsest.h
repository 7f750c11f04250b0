#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode PCRegisterCoarsest_SellHip(void);
