/* Block Jacobi with several blocks a rank, on the device. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode PCRegisterBJacobi_SellHip(void);
