/* -pc_sor_sellhip_ordering, and a view that says where the sweeps run. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode PCRegisterSOR_SellHip(void);
