#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatRegisterExactName_SellHip(void);

/* Between these a matrix of ours goes by its parent's name. The second raises `outcome`, that of the work between. */
PETSC_INTERN PetscErrorCode MatSellHipBeginAsAIJ(Mat A, PetscBool *renamed);
PETSC_INTERN PetscErrorCode MatSellHipEndAsAIJ(Mat A, PetscBool renamed, PetscErrorCode outcome);
