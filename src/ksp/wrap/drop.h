/* Frees the vectors that a Krylov method has made, so that its next set-up may lay them out otherwise. */
#pragma once

#include "sys/sellhipimpl.h"

#include <petscksp.h>

/* Collective. `create` is the type's own constructor. */
PETSC_INTERN PetscErrorCode KSPDropVectors(KSP ksp, PetscErrorCode (*create)(KSP));
