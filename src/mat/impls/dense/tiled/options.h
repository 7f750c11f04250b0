/* The options -mat_densetiled_*. */
#pragma once

#include "mat/impls/dense/plan.h"
#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatSetFromOptions_DenseTiled(Mat A, SellHipOptionItems PetscOptionsObject);
/* For matrices that never see MatSetFromOptions(), such as those that a product or a conversion made. */
PETSC_INTERN PetscErrorCode MatTiledReadOptions(Mat A);
/* Each option from the first of C, A and B that sets it. */
PETSC_INTERN SellHipDenseOptions MatTiledProductOptions(Mat A, Mat B, Mat C);
