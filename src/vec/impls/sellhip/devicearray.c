/* VecSellHipGetArray() and its relatives: a view that stays open while the program runs its kernels. */
#include "vec/impls/sellhip/mirror.h"

/* A host vector has no method through which it gives its array, so it gets these while it is lent. They do what PETSc
   does without them, since a duplicate may inherit them. */
static PetscErrorCode GetHostArray(Vec v, SellHipAccess access, PetscScalar **array)
{
  PetscFunctionBegin;
  PetscCall(SellHipCheckLoans(SellHipAllEntries(v), access));
  *array = *(PetscScalar **)v->data; /* as v->petscnative promises */
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecGetArray_Guarded(Vec v, PetscScalar **array)
{
  return GetHostArray(v, SELLHIP_READ_WRITE, array);
}

static PetscErrorCode VecGetArrayRead_Guarded(Vec v, const PetscScalar **array)
{
  return GetHostArray(v, SELLHIP_READ, (PetscScalar **)array);
}

static void GuardWhileLent(Vec v)
{
  const PetscBool is_lent = SellHipIsLent(v);

  if (!v->petscnative || (v->ops->getarray && v->ops->getarray != VecGetArray_Guarded)) return;
  v->ops->getarray     = is_lent ? VecGetArray_Guarded : NULL;
  v->ops->getarrayread = is_lent ? VecGetArrayRead_Guarded : NULL;
}

static PetscErrorCode Lend(Vec v, SellHipAccess access, PetscScalar **array)
{
  SellHipVecView view    = {.vector = v, .access = access};
  SellHipEntries entries = {0};

  PetscFunctionBegin;
  PetscValidHeaderSpecific(v, VEC_CLASSID, 1);
  PetscAssertPointer(array, 2);
  PetscCheck(((PetscObject)v)->type_name, PETSC_COMM_SELF, PETSC_ERR_ARG_TYPENOTSET,
             "The vector has no type yet: call VecSetType() or VecSetFromOptions() first");
  PetscCall(SellHipVecGetEntries(v, &entries));
  PetscCall(SellHipVecsOpen(1, &view));
  PetscCall(SellHipLoanBegin(&view, entries));
  GuardWhileLent(v);
  /* Or VecNorm() would answer from its cache. */
  if (access & SELLHIP_WRITE) PetscCall(PetscObjectStateIncrease((PetscObject)v));
  *array = view.array;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TakeBack(Vec v, SellHipAccess access, PetscScalar **array)
{
  SellHipVecView view = {.vector = v, .access = access};

  PetscFunctionBegin;
  PetscValidHeaderSpecific(v, VEC_CLASSID, 1);
  PetscAssertPointer(array, 2);
  view.array = *array;
  PetscCall(SellHipLoanEnd(&view));
  GuardWhileLent(v);
  *array = NULL;
  PetscCall(SellHipVecsClose(1, &view, SELLHIP_OK));
  PetscCall(VecDestroy(&view.vector));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecSellHipGetArray(Vec v, PetscScalar *array[])
{
  return Lend(v, SELLHIP_READ_WRITE, array);
}

PetscErrorCode VecSellHipRestoreArray(Vec v, PetscScalar *array[])
{
  return TakeBack(v, SELLHIP_READ_WRITE, array);
}

PetscErrorCode VecSellHipGetArrayRead(Vec v, const PetscScalar *array[])
{
  return Lend(v, SELLHIP_READ, (PetscScalar **)array);
}

PetscErrorCode VecSellHipRestoreArrayRead(Vec v, const PetscScalar *array[])
{
  return TakeBack(v, SELLHIP_READ, (PetscScalar **)array);
}

PetscErrorCode VecSellHipGetArrayWrite(Vec v, PetscScalar *array[])
{
  return Lend(v, SELLHIP_WRITE, array);
}

PetscErrorCode VecSellHipRestoreArrayWrite(Vec v, PetscScalar *array[])
{
  return TakeBack(v, SELLHIP_WRITE, array);
}
