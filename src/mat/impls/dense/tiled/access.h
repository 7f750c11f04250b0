/* Gives kernels the local part of any dense Mat: in place if it is densetiled, and otherwise through a copy. It is used
   like vec/impls/sellhip/access.h. */
#pragma once

#include "mat/impls/dense/tiled/subclass.h"
#include "vec/impls/sellhip/access.h"

typedef enum {
  SELLHIP_DENSE_HOST,   /* the cpu device uses the host's array */
  SELLHIP_DENSE_MIRROR, /* a densetiled matrix keeps its entries on the device */
  SELLHIP_DENSE_STAGED  /* a host array is copied to the device and back */
} SellHipDenseRoute;

typedef struct {
  Mat               matrix;
  SellHipAccess     access;
  PetscScalar      *array; /* on the device */
  PetscInt          rows, columns, leading;
  SellHipDenseRoute route;
  PetscScalar      *host_array;
  PetscInt          host_leading;
} SellHipDenseView;

/* Opens the device and all of the views, or else none of them. */
PETSC_INTERN PetscErrorCode SellHipDenseOpen(PetscInt count, SellHipDenseView views[]);
/* Closes the views, and then raises `outcome`, the status of the work done on them. A failure writes nothing back. */
PETSC_INTERN PetscErrorCode SellHipDenseClose(PetscInt count, SellHipDenseView views[], SellHipStatus outcome);

/* MatDenseGetArray() or MatDenseGetArrayRead(), and their partners. */
PETSC_INTERN PetscErrorCode SellHipDenseGetHost(Mat A, SellHipAccess access, PetscScalar **array);
PETSC_INTERN PetscErrorCode SellHipDenseRestoreHost(Mat A, SellHipAccess access, PetscScalar **array);

/* A matrix of the parent type in the host array of a densetiled one, which is held open until it is given back. */
PETSC_INTERN PetscErrorCode MatTiledGetAlias(Mat A, SellHipAccess access, Mat *alias);
PETSC_INTERN PetscErrorCode MatTiledRestoreAlias(Mat A, SellHipAccess access, Mat *alias);

/* The rest is for sequential matrices. */

/* Brings the host array up to date. After an access that writes, it is the only current copy. */
PETSC_INTERN PetscErrorCode MatTiledUseHost(Mat A, SellHipAccess access);
/* For an array that is about to be handed out, so that aliases of it are found. */
PETSC_INTERN PetscErrorCode MatTiledListHostArray(Mat A);
/* What is put in the array meanwhile is no alias: the matrix keeps its columns and windows in step itself. */
PETSC_INTERN void MatTiledHideHostArray(Mat A, PetscBool hide);
/* Whether it is copied to the device at each use. */
PETSC_INTERN PetscBool MatTiledSharesHostArray(Mat A);
PETSC_INTERN PetscBool MatTiledIsOnDevice(Mat A);
PETSC_INTERN PetscBool MatTiledIsOnlyOnDevice(Mat A);
