/* What other types need of the Vec type. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode VecRegister_SellHip(void);
PETSC_INTERN PetscErrorCode VecCreate_SellHip(Vec v);
PETSC_INTERN PetscErrorCode VecCreate_SeqSellHip(Vec v);
PETSC_INTERN PetscErrorCode VecCreate_MPISellHip(Vec v);

/* The vectors that suit a new matrix of ours. Where PETSc was built for the GPU in use they are its own, which the program
   expects, since its GPU vectors take any other type for a host vector, or misread it. Otherwise they are ours. */
PETSC_INTERN PetscErrorCode SellHipGetDefaultVecType(VecType *type);
/* While this is set, they are ours in every PETSc. That is for a solver whose vectors are all ours, so that the
   levels, blocks and products that it makes bring none of the other kind. */
PETSC_INTERN void SellHipKeepToOurVectors(PetscBool keeps);
/* Whether MatGetVecType() names ours. */
PETSC_INTERN PetscBool SellHipMatHasOurVectors(Mat A);
