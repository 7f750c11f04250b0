/* What a sequential matrix does on the device. */
#pragma once

#include "mat/impls/dense/plan.h"
#include "sys/sellhipimpl.h"

PETSC_INTERN void MatTiledInstallArithmetic(Mat A);
/* MatDenseTiledGemm() on any sequential dense matrices. */
PETSC_INTERN PetscErrorCode MatTiledGemm(SellHipOperation of_a, SellHipOperation of_b, PetscScalar alpha, Mat A, Mat B,
                                         PetscScalar beta, Mat C, SellHipDenseOptions options, SellHipDensePlan *plan);
