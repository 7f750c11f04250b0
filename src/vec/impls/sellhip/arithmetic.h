/* The methods that write a vector. */
#pragma once

#include "sys/sellhipimpl.h"

/* Chooses between the device's methods and the parent's. Ranks need not choose alike. */
PETSC_INTERN void VecInstallArithmetic_SellHip(Vec v, PetscBool on_device);
