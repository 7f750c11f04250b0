/* What a solver must be like to gain from the device. */
#pragma once

#include "sys/sellhipimpl.h"

#include <petscksp.h>

PETSC_INTERN PetscErrorCode PCRunsOnDevice(PC pc, PetscBool *runs);
/* Whether it does enough with b and x to repay their copies, as a smoother does not. */
PETSC_INTERN PetscErrorCode KSPIteratesEnough(KSP ksp, PetscBool *enough);
