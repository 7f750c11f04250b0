#include "mat/impls/sell/changes.h"

#include "mat/impls/sell/mpisellhip.h"
#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/loan.h"

PetscErrorCode MatSellHipNoteChange(Mat A, SellHipChange change)
{
  Mat_SellHip *context = NULL;

  PetscFunctionBegin;
  if (change == SELLHIP_UNCHANGED) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatSellHipGetContext(A, &context));
  context->noted_change = PetscMax(context->noted_change, change);
  SellHipLoansCancel(A);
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
  Mat       matrices[3] = {A};
  PetscBool is_sellhip;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(A, &is_sellhip));
  if (!is_sellhip) PetscFunctionReturn(PETSC_SUCCESS);
  if (MatSellHipIsParallel(A)) PetscCall(MatMPISellHipGetBlocks(A, &matrices[1], &matrices[2]));
  for (int i = 0; i < 3 && matrices[i]; i++) {
    Mat_SellHip *context = NULL;

    PetscCall(MatSellHipGetContext(matrices[i], &context));
    context->assembly_keeps_pattern = PETSC_TRUE;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

SellHipChange MatSellHipTakeChange(Mat A, Mat_SellHip *context)
{
  SellHipChange change = context->noted_change;

  if (context->seen_state != ((PetscObject)A)->state) change = PetscMax(change, SELLHIP_NEW_VALUES);
  if (context->seen_object != A || context->seen_nonzero_state != A->nonzerostate) change = SELLHIP_ANY_CHANGE;
  context->noted_change       = SELLHIP_UNCHANGED;
  context->seen_object        = A;
  context->seen_state         = ((PetscObject)A)->state;
  context->seen_nonzero_state = A->nonzerostate;
  return change;
}
