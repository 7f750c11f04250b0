/* MatGetDiagonal(), with which Jacobi and the multigrid smoothers start again after new values. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatGetDiagonal_SeqSellHip(Mat A, Vec diagonal);
