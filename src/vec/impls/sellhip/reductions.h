/* The methods that give a scalar. */
#pragma once

#include "sys/sellhipimpl.h"

/* Chooses where this rank's share is formed. Ranks need not choose alike. */
PETSC_INTERN void VecInstallReductions_SellHip(Vec v, PetscBool on_device);
