/* Says what runs: the device, the kernel and the layout. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatView_SellHip(Mat A, PetscViewer viewer);
/* Wraps a view method that has replaced ours, so that the device and the kernel are still shown. */
PETSC_INTERN PetscErrorCode MatSellHipWrapView(Mat A);
