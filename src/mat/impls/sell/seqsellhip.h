/* A sequential matrix on the device. */
#pragma once

#include "mat/impls/sell/context.h"

PETSC_INTERN PetscErrorCode MatRegisterEvents_SellHip(void);
/* The host arrays of a seqaij matrix or any subclass. One with a pattern alone has NULL for its values. */
PETSC_INTERN PetscErrorCode MatSeqAIJGetHostCsr(Mat A, SellHipCsrView *csr);
PETSC_INTERN PetscErrorCode SellHipCheckHasValues(const SellHipCsrView *csr);
/* The device's copies, which have been told of the matrix's changes. */
PETSC_INTERN PetscErrorCode MatSeqSellHipGetCopies(Mat A, SellHipCopies **copies);
/* Opens the device, and makes or refreshes the mirror if need be. It is valid until A next changes. */
PETSC_INTERN PetscErrorCode MatSeqSellHipGetMirror(Mat A, PetscBool transposed, const SellHipMatMirror **mirror);
