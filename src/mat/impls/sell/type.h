/* The Mat type sellhip: PETSc's AIJ, with a SELL mirror on the device for products with vectors. */
#pragma once

#include "mat/impls/sell/parent.h"

PETSC_INTERN PetscErrorCode MatRegister_SellHip(void);
/* Turn a matrix of the exact type seqaij or mpiaij into ours and back, in place. */
PETSC_INTERN PetscErrorCode MatSellHipInstall(Mat A);
PETSC_INTERN PetscErrorCode MatSellHipUninstall(Mat A);

PETSC_INTERN PetscErrorCode MatConvert_AIJ_SellHip(Mat A, MatType type, MatReuse reuse, Mat *B);
PETSC_INTERN PetscErrorCode MatConvert_SellHip_Any(Mat A, MatType type, MatReuse reuse, Mat *B);
