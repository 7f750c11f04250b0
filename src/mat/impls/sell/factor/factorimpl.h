/* ILU and ICC on the device: the solver type `sellhip`. The factor Mat is one that PETSc's own solver type made,
   with our data in `spptr`. What the device does not do is left to that Mat's own methods. */
#pragma once

#include "csr/csr.h"
#include "factor/kernels.h"
#include "sys/sellhipimpl.h"

#include <petsc/private/matimpl.h>

typedef PetscErrorCode (*MatFactorNumericMethod)(Mat, Mat, const MatFactorInfo *);

typedef struct {
  struct _MatOps         petsc_ops;   /* as PETSc made them */
  const char            *host_reason; /* why PETSc's code runs, if it does */
  MatFactorNumericMethod petsc_numeric;

  const SellHipFactorKernels *kernels;
  SellHipFactor              *device;
  SellHipSweepShape           shape;
  PetscBool                   by_vendor;
  SellHipCsr                 *matrix; /* the factored one, while a mirror may yet be made from it */
  PetscBool                   has_solved;
  IS                          rows, columns;
  uint64_t                    pattern_hash, pattern_id; /* of the one that was planned for */
  PetscBool                   is_unsorted;              /* and whether it had to be sorted */
  SellHipPivotReport          pivots;
} Mat_SellHipFactor;

PETSC_INTERN PetscErrorCode MatSolverTypeRegister_SellHip(void);
PETSC_INTERN void           MatFactorSetSolveOps_SellHip(Mat F);
PETSC_INTERN PetscErrorCode MatFactorSymbolicOnHost_SellHip(Mat F, Mat A, const MatFactorInfo *info);
/* For a factor of any solver type. One of ours that has fallen back to PETSc's code is not. */
PETSC_INTERN PetscBool MatFactorIsOnDevice_SellHip(Mat F);

/* It starts as zeros. */
typedef struct {
  const SellHipFactorKernels *kernels;
  SellHipFactorBatch         *batch;
} SellHipBlockSolver;

/* For a factor of any solver type: whether it is ready for the next. */
PETSC_INTERN PetscBool MatFactorCanBatch_SellHip(Mat F);
/* Solves with the block diagonal matrix of the factors, on the rank's part of the vectors. */
PETSC_INTERN PetscErrorCode MatSolveBlocks_SellHip(SellHipBlockSolver *solver, PetscInt count, const Mat factors[],
                                                   PetscBool transposed, Vec b, Vec x);

/* Factors A, which is `matrix` on the host and has `value` on the device, with the shifts that `info` asks for. Records a
   zero pivot in F. */
PETSC_INTERN PetscErrorCode MatFactorWithShifts_SellHip(Mat F, Mat A, const MatFactorInfo *info,
                                                        const SellHipCsrView *matrix, SellHipBuffer value);

static inline PetscBool IsSymmetric(Mat F)
{
  return (PetscBool)(F->factortype == MAT_FACTOR_ICC);
}

static inline MatFactorNumericMethod *NumericMethod(Mat F)
{
  return IsSymmetric(F) ? &F->ops->choleskyfactornumeric : &F->ops->lufactornumeric;
}
