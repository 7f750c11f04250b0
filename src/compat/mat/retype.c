/* Limit: MatSetType() does nothing to a matrix that has the type already, so programs call it and MatSetFromOptions()
   at any time. But it destroys a subclass that is to become AIJ, and an unassembled AIJ that is to become a subclass.
   The destructor is not told the new type. So it sets all the AIJ's contents aside, and the constructor takes them back.
   Versions: all. Test: tests/mat/retype.c. */
#include "compat/mat/retype.h"

#include "mat/impls/sell/install.h"

static const char set_aside_key[] = "SellHipBeforeSetType";

static PetscErrorCode (*petsc_destroy[2])(Mat);

#define Swap(type, a, b) \
  do { \
    type swapped_ = (a); \
    (a)           = (b); \
    (b)           = swapped_; \
  } while (0)

/* Moves all that MatSetType(), AIJ's destructor or its constructor would change. `to` is a new AIJ, as `from` then is. */
static PetscErrorCode MoveContents(Mat from, Mat to)
{
  PetscFunctionBegin;
  Swap(void *, from->data, to->data);
  Swap(struct _MatOps, *from->ops, *to->ops);
  Swap(MatStash, from->stash, to->stash);
  Swap(MatNullSpace, from->nullsp, to->nullsp);
  Swap(MatNullSpace, from->nearnullsp, to->nearnullsp);
  Swap(PetscBool, from->preallocated, to->preallocated);
  Swap(PetscBool, from->assembled, to->assembled);
  Swap(PetscBool, from->was_assembled, to->was_assembled);
#if PETSC_VERSION_GE(3, 19, 0)
  Swap(PetscBool, from->hash_active, to->hash_active);
#endif
  to->insertmode   = from->insertmode;
  to->nonzerostate = from->nonzerostate;
  PetscCall(PetscObjectListDuplicate(((PetscObject)from)->olist, &((PetscObject)to)->olist));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only MatSetType() destroys a matrix that still has both its name and an owner. */
static PetscBool IsChangingType(Mat A)
{
  return (PetscBool)(((PetscObject)A)->type_name && ((PetscObject)A)->refct > 0);
}

PetscErrorCode MatAIJSetAside(Mat A, PetscBool *done)
{
  const PetscBool is_parallel = MatSellHipIsParallel(A);
  PetscBool       is_sellhip, is_plain;
  Mat             holder = NULL;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(A, &is_sellhip));
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MatSellHipGetParent(is_parallel)->name, &is_plain));
  *done = (PetscBool)(IsChangingType(A) && (is_sellhip || (is_plain && !A->assembled && !A->factortype)));
  if (!*done) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatAIJDropSetAside(A));
  PetscCall(MatCreatePlainAIJ(PetscObjectComm((PetscObject)A), is_parallel, &holder));
  if (is_sellhip) PetscCall(MatSellHipUninstall(A));
  PetscCall(MoveContents(A, holder));
  PetscCall(PetscObjectStateSet((PetscObject)holder, ((PetscObject)A)->state + 1));
  PetscCall(PetscObjectCompose((PetscObject)A, set_aside_key, (PetscObject)holder));
  PetscCall(MatDestroy(&holder));
  PetscCall(petsc_destroy[is_parallel](A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatAIJGetSetAside(Mat A, Mat *holder)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)A, set_aside_key, (PetscObject *)holder));
  /* With a later state, A has had another type in between. */
  if (*holder && ((PetscObject)A)->state != ((PetscObject)*holder)->state) *holder = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatAIJDropSetAside(Mat A)
{
  return PetscObjectCompose((PetscObject)A, set_aside_key, NULL);
}

PetscErrorCode MatAIJTakeBack(Mat A)
{
  Mat       holder  = NULL;
  PetscBool is_same = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MatAIJGetSetAside(A, &holder));
  if (holder) PetscCall(PetscObjectTypeCompare((PetscObject)A, ((PetscObject)holder)->type_name, &is_same));
  if (is_same) PetscCall(MoveContents(holder, A));
  PetscCall(MatAIJDropSetAside(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(Mat A, PetscBool is_parallel, PetscBool is_outermost)
{
  PetscBool done = PETSC_FALSE, is_sellhip;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(A, &is_sellhip));
  PetscCheck(is_outermost || !is_sellhip || !IsChangingType(A), PetscObjectComm((PetscObject)A), PETSC_ERR_SUP,
             "This matrix has a destructor of its own, so MatSetType() would lose its entries: use MatConvert()");
  if (is_outermost) PetscCall(MatAIJSetAside(A, &done));
  if (done) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatSellHipRelease(A));
  PetscCall(petsc_destroy[is_parallel](A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDestroy_SeqAIJ_SellHip(Mat A)
{
  return Destroy(A, PETSC_FALSE, (PetscBool)(A->ops->destroy == MatDestroy_SeqAIJ_SellHip));
}

static PetscErrorCode MatDestroy_MPIAIJ_SellHip(Mat A)
{
  return Destroy(A, PETSC_TRUE, (PetscBool)(A->ops->destroy == MatDestroy_MPIAIJ_SellHip));
}

void MatAIJWrapDestroy(Mat A, PetscBool is_parallel)
{
  petsc_destroy[is_parallel] = A->ops->destroy;
  A->ops->destroy            = is_parallel ? MatDestroy_MPIAIJ_SellHip : MatDestroy_SeqAIJ_SellHip;
}

PetscErrorCode MatSeqAIJHasOuterDestroy(Mat A, PetscBool *has)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, has, MATSEQAIJ, MATSEQAIJSELLHIP, ""));
  *has = (PetscBool)(*has && A->ops->destroy != MatDestroy_SeqAIJ_SellHip);
  PetscFunctionReturn(PETSC_SUCCESS);
}
