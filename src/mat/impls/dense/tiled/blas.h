/* On the cpu device, a GEMM goes to PETSc's BLAS. */
#pragma once

#include "mat/impls/dense/plan.h"
#include "sys/sellhipimpl.h"

/* SellHipRunGemm() on any device. */
PETSC_INTERN SellHipStatus MatTiledRunGemm(const SellHipGemm *gemm, SellHipDenseOptions options,
                                           SellHipDensePlan *plan);
