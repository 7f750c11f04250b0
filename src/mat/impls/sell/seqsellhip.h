/* A sequential matrix on the device. */
#pragma once

#include "mat/impls/sell/context.h"

PETSC_INTERN PetscErrorCode MatRegisterEvents_SellHip(void);
/* The host arrays of a seqaij matrix or a subclass that keeps them there. */
PETSC_INTERN PetscErrorCode MatSeqAIJGetSellHipCsr(Mat A, SellHipCsrView *csr);
/* Opens the device, and makes or refreshes the mirror if need be. It is valid until A next changes. */
PETSC_INTERN PetscErrorCode MatSeqSellHipGetMirror(Mat A, PetscBool transposed, const SellHipMatMirror **mirror);
/* y = addend + op(A) x, where the addend may be y or NULL. */
PETSC_INTERN PetscErrorCode MatSeqSellHipMultiply(Mat A, SellHipOperation operation, Vec x, Vec addend, Vec y);
