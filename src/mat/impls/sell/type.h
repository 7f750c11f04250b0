/* The Mat type sellhip: PETSc's AIJ, with a SELL mirror on the device for products with vectors. */
#pragma once

#include "mat/impls/sell/convert.h"
#include "mat/impls/sell/install.h"

PETSC_INTERN PetscErrorCode MatRegister_SellHip(void);
