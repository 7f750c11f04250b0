#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatRegisterKAIJ_SellHip(void);
