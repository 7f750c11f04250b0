/* Finds out what may have changed in a matrix since its mirrors were last brought up to date. */
#pragma once

#include "mat/impls/sell/context.h"

/* For a change that may have left the object's state alone. */
PETSC_INTERN PetscErrorCode MatSellHipNoteChange(Mat A, SellHipChange change);
PETSC_INTERN PetscErrorCode MatSellHipNoteAssembly(Mat A);
/* Promises that the next assembly brings new values alone, which spares a look at the pattern. */
PETSC_INTERN PetscErrorCode MatSellHipVouchForPattern(Mat A);
/* Promises that PETSc is about to raise the state once, with no change. */
PETSC_INTERN PetscErrorCode MatSellHipVouchForNextState(Mat A);
/* What may have changed since the last call. */
PETSC_INTERN SellHipChange MatSellHipTakeChange(Mat A, Mat_SellHip *context);

static inline SellHipChange MatSellHipPeekChange(Mat A, const Mat_SellHip *context)
{
  if (context->seen_object != A || context->seen_nonzero_state != A->nonzerostate) return SELLHIP_ANY_CHANGE;
  if (context->seen_state != ((PetscObject)A)->state) return PetscMax(context->noted_change, SELLHIP_NEW_VALUES);
  return context->noted_change;
}
