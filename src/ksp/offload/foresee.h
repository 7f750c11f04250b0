/* Opening a GPU takes a good part of a second, which can pass while the program assembles. */
#pragma once

#include "ksp/offload/options.h"

/* Once in each PetscInitialize(). */
PETSC_INTERN void OffloadForeseeBy(const OffloadOptions *options);
/* For each new matrix. The first whose solver is likely to move starts the device. */
PETSC_INTERN PetscErrorCode OffloadForesee(Mat A);
