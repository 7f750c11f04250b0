/* PCSELLHIPAMG: algebraic multigrid on the device. level.h is the place to start reading. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode PCRegisterAMG_SellHip(void);
