/* The methods that write a vector. */
#pragma once

#include "sys/sellhipimpl.h"

/* VecCopy() that stays on the device if it can reach both. PETSc's GPU vectors would copy to ours through the host. */
PETSC_INTERN PetscErrorCode SellHipVecCopy(Vec x, Vec y);

/* Chooses between the device's methods and the parent's. Ranks need not choose alike. */
PETSC_INTERN void VecInstallArithmetic_SellHip(Vec v, PetscBool on_device);
