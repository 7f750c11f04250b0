/* The methods that give a vector with a mirror another array, or another vector's entries. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN void VecInstallArrayOps_SellHip(Vec v);
