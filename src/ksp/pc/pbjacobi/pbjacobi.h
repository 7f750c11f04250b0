/* Point-block Jacobi on the device. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode PCRegisterPBJacobi_SellHip(void);
