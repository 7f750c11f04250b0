/* VecStrideGather(), VecStrideScatter() and their SubSet forms on the device. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN void VecInstallStrides_SellHip(Vec v);
