/* Additive Schwarz with its scatters on the device. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode PCRegisterASM_SellHip(void);
