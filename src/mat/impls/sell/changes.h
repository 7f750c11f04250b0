/* Finds out what may have changed in a matrix since its mirrors were last brought up to date. */
#pragma once

#include "mat/impls/sell/context.h"

/* For a change that may have left the object's state alone. */
PETSC_INTERN PetscErrorCode MatSellHipNoteChange(Mat A, SellHipChange change);
PETSC_INTERN PetscErrorCode MatSellHipNoteAssembly(Mat A);
/* Promises that the next assembly brings new values alone, which spares a look at the pattern. A may have any type. */
PETSC_INTERN PetscErrorCode MatSellHipVouchForPattern(Mat A);
/* What may have changed since the last call. */
PETSC_INTERN SellHipChange MatSellHipTakeChange(Mat A, Mat_SellHip *context);
