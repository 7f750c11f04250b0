/* Says what runs: the device, the kernel and the layout. */
#pragma once

#include "mat/impls/sell/seq/settings.h"
#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatView_SellHip(Mat A, PetscViewer viewer);
/* Wraps a view method that has replaced ours, so that the device and the kernel are still shown. */
PETSC_INTERN PetscErrorCode MatSellHipWrapView(Mat A);
PETSC_INTERN PetscErrorCode MatSellHipDescribeKernel(const SellHipSettings *plan, char text[], size_t size);
