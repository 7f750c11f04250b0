/* A DMDA gives its interpolations the type of its operators only if that type's name starts with aij, and with several
   unknowns at a point makes them MAIJ, which works on the host. Those of a DMDA for sellhip become sellhip here. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode DMRegister_SellHip(void);
