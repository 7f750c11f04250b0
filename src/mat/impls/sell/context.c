#include "mat/impls/sell/context.h"

/* Made on demand, since MatHeaderMerge() gives a matrix the spptr of another, which may be a plain AIJ. */
PetscErrorCode MatSellHipGetContext(Mat A, Mat_SellHip **context)
{
  PetscFunctionBegin;
  *context = A->spptr;
  if (!*context) PetscCall(PetscNew(context));
  A->spptr = *context;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipDestroyContext(Mat A)
{
  Mat_SellHip *context = A->spptr;

  PetscFunctionBegin;
  if (!context) PetscFunctionReturn(PETSC_SUCCESS);
  for (int i = 0; i < 2; i++) SellHipSorDestroy(&context->sor[i]);
  PetscCall(SellHipCooDestroy(&context->coo));
  SellHipCopiesDestroy(&context->copies);
  PetscCall(SellHipHaloDestroy(&context->halo));
  PetscCall(PetscFree(A->spptr));
  PetscFunctionReturn(PETSC_SUCCESS);
}
