/* Gives kernels the local part of any dense Mat: in place if it is densetiled, and otherwise through a copy. It is used
   like vec/impls/sellhip/access.h. */
#pragma once

#include "vec/impls/sellhip/access.h"

typedef struct {
  Mat           matrix;
  SellHipAccess access;
  PetscScalar  *array; /* on the device */
  PetscInt      rows, columns, leading;
  PetscScalar  *host_array;
  PetscInt      host_leading;
} SellHipDenseView;

/* Opens the device and all of the views, or else none of them. */
PETSC_INTERN PetscErrorCode SellHipDenseOpen(PetscInt count, SellHipDenseView views[]);
/* Closes the views, and then raises `outcome`, the status of the work done on them. A failure writes nothing back. */
PETSC_INTERN PetscErrorCode SellHipDenseClose(PetscInt count, SellHipDenseView views[], SellHipStatus outcome);

/* MatDenseGetArray() or MatDenseGetArrayRead(), and their partners. */
PETSC_INTERN PetscErrorCode SellHipDenseGetHost(Mat A, SellHipAccess access, PetscScalar **array);
PETSC_INTERN PetscErrorCode SellHipDenseRestoreHost(Mat A, SellHipAccess access, PetscScalar **array);

PETSC_INTERN PetscBool      MatIsDenseTiled(Mat A);
PETSC_INTERN PetscErrorCode MatRegister_DenseTiled(void);
/* Gives the dense result of a product its sizes and storage, and `type` unless it is dense already. */
PETSC_INTERN PetscErrorCode MatProductSetUpDense(Mat C, MatType type);
PETSC_INTERN PetscErrorCode MatProductShapeDense(Mat C, PetscLayout rows, PetscLayout columns, MatType type);
/* Takes a product of three matrices, if one is dense and one is ours. */
PETSC_INTERN PetscErrorCode MatProductSetFromOptions_TripleWithDense(Mat C);
