/* Subvectors that stay on the device. As in PETSc, a contiguous one shares the whole's entries, and any other is a copy
   that goes back when it is restored. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN void VecInstallSubvectors_SellHip(Vec v);
