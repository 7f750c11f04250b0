/* -sellhip_replace_amg: a gamg or a BoomerAMG hands its work to a sellhipamg. It keeps its type, since the program may
   go on calling that type's functions. */
#pragma once

#include "sys/sellhipimpl.h"

#include <petscpc.h>

/* Before SellHipWrapPCTypes(). */
PETSC_INTERN PetscErrorCode PCRegisterReplacements_SellHip(void);
/* By its type, or by replacement. */
PETSC_INTERN PetscErrorCode PCIsSellHipAMG(PC pc, PetscBool *is_ours);
