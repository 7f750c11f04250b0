/* MatSetType(A, MATAIJ) does nothing to an AIJ matrix, so programs call it freely, but it destroys a subclass. Our
   destructor is not told the new type. It sets the AIJ within aside, and AIJ's constructor takes that back. */
#include "compat/mat/mat.h"
#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/type.h"

static const char set_aside_key[] = "sellhip before MatSetType";

#define Swap(type, a, b) \
  do { \
    type swapped_ = (a); \
    (a)           = (b); \
    (b)           = swapped_; \
  } while (0)

/* All that MatSetType() destroys or resets. */
static void SwapContents(Mat A, Mat B)
{
  Swap(void *, A->data, B->data);
  Swap(struct _MatOps, *A->ops, *B->ops);
  Swap(MatStash, A->stash, B->stash);
  Swap(PetscBool, A->preallocated, B->preallocated);
  Swap(PetscBool, A->assembled, B->assembled);
  Swap(PetscBool, A->was_assembled, B->was_assembled);
}

static void SwapNullSpaces(Mat A, Mat B)
{
  Swap(MatNullSpace, A->nullsp, B->nullsp);
  Swap(MatNullSpace, A->nearnullsp, B->nearnullsp);
}

/* A matrix without preallocation collects its entries in a hash table, which is destroyed before we are called. */
static PetscBool TakeHashFlag(PETSC_UNUSED Mat A)
{
  PetscBool was_active = PETSC_FALSE;

#if PETSC_VERSION_GE(3, 19, 0)
  Swap(PetscBool, was_active, A->hash_active);
#endif
  return was_active;
}

PetscErrorCode MatSellHipSetAside(Mat A)
{
  Mat holder;

  PetscFunctionBegin;
  /* Only MatSetType() destroys a matrix that still has both its name and an owner. */
  if (!((PetscObject)A)->type_name || ((PetscObject)A)->refct <= 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreate(PetscObjectComm((PetscObject)A), &holder));
  PetscCall(MatSetType(holder, MatSellHipIsParallel(A) ? MATMPIAIJ : MATSEQAIJ));
  if (TakeHashFlag(A)) PetscCall(MatSetVecType(A, VECSTANDARD));
  else {
    PetscCall(MatSellHipUninstall(A));
    SwapContents(A, holder);
    holder->nonzerostate = A->nonzerostate;
  }
  SwapNullSpaces(A, holder);
  PetscCall(PetscObjectStateSet((PetscObject)holder, ((PetscObject)A)->state + 1));
  PetscCall(PetscObjectCompose((PetscObject)A, set_aside_key, (PetscObject)holder));
  PetscCall(MatDestroy(&holder));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipTakeBack(Mat A, InsertMode former_mode)
{
  Mat       holder = NULL;
  PetscBool is_same;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)A, set_aside_key, (PetscObject *)&holder));
  if (!holder) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectTypeCompare((PetscObject)A, ((PetscObject)holder)->type_name, &is_same));
  /* With a later state, A has had another type in between. */
  is_same = (PetscBool)(is_same && ((PetscObject)A)->state == ((PetscObject)holder)->state);
  if (is_same) {
    SwapContents(A, holder);
    SwapNullSpaces(A, holder);
    A->insertmode = former_mode;
    if (A->preallocated) A->nonzerostate = holder->nonzerostate;
  }
  PetscCall(PetscObjectCompose((PetscObject)A, set_aside_key, NULL));
  if (is_same && !A->preallocated) PetscCall(MatSellHipCheckNoEntriesLost(A, former_mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}
