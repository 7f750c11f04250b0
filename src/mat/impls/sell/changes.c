#include "mat/impls/sell/changes.h"

PetscErrorCode MatSellHipNoteChange(Mat A, SellHipChange change)
{
  Mat_SellHip *context = NULL;

  PetscFunctionBegin;
  if (change == SELLHIP_UNCHANGED) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatSellHipGetContext(A, &context));
  context->noted_change = PetscMax(context->noted_change, change);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's nonzerostate misses some new patterns, so an assembly is suspect unless sellhip itself asked for it. */
PetscErrorCode MatSellHipNoteAssembly(Mat A)
{
  Mat_SellHip *context = NULL;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  PetscCall(MatSellHipNoteChange(A, context->assembly_keeps_pattern ? SELLHIP_NEW_VALUES : SELLHIP_ANY_CHANGE));
  context->assembly_keeps_pattern = PETSC_FALSE;
  context->assembled_since_halo   = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipVouchForPattern(Mat A)
{
  Mat_SellHip *context = NULL;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  context->assembly_keeps_pattern = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipVouchForNextState(Mat A)
{
  Mat_SellHip *context = NULL;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  context->seen_state++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

SellHipChange MatSellHipTakeChange(Mat A, Mat_SellHip *context)
{
  const SellHipChange change = MatSellHipPeekChange(A, context);

  context->noted_change       = SELLHIP_UNCHANGED;
  context->seen_object        = A;
  context->seen_state         = ((PetscObject)A)->state;
  context->seen_nonzero_state = A->nonzerostate;
  return change;
}
