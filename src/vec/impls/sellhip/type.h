/* What other types need of the Vec type. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode VecRegister_SellHip(void);
PETSC_INTERN PetscErrorCode VecCreate_SellHip(Vec v);
PETSC_INTERN PetscErrorCode VecCreate_SeqSellHip(Vec v);
PETSC_INTERN PetscErrorCode VecCreate_MPISellHip(Vec v);

/* The vectors that suit a matrix of ours: PETSc's own where it was built for the GPU in use, and otherwise ours. */
PETSC_INTERN PetscErrorCode SellHipGetDefaultVecType(VecType *type);
/* Whether MatGetVecType() names ours. */
PETSC_INTERN PetscBool SellHipMatHasOurVectors(Mat A);
