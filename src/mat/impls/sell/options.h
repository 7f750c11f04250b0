/* A matrix's settings, and the options that make them. */
#pragma once

#include "mat/impls/sell/seq/settings.h"
#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatSellHipShowHelp(void);
PETSC_INTERN PetscErrorCode MatSetFromOptions_SellHip(Mat A, SellHipOptionItems PetscOptionsObject);
/* Reads the options first if MatSetFromOptions() has not. */
PETSC_INTERN PetscErrorCode MatSellHipGetSettings(Mat A, const SellHipSettings **settings);
PETSC_INTERN PetscErrorCode MatSellHipSetSettings(Mat A, const SellHipSettings *settings);
PETSC_INTERN PetscErrorCode MatSeqSELLSetSliceHeight_SellHip(Mat A, PetscInt height);
/* Writes the options that give this plan. */
PETSC_INTERN PetscErrorCode MatSellHipFormatOptions(Mat A, const SellHipSettings *plan, char text[], size_t size);
PETSC_INTERN PetscErrorCode MatSellHipDescribeKernel(const SellHipSettings *plan, char text[], size_t size);
