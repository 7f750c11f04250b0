/* Limit: an AIJ without preallocation collects its entries in a hash table. Meanwhile it keeps a private copy of its
   methods, which a change of type cannot reach, and its destructor frees the table before it calls ours. So the copy is
   always made of the parent's methods, ours return with the next assembly, and the destructor is wrapped again.
   Versions: 3.19 and later. Test: tests/mat/retype.c. */
#include "compat/mat/hash.h"

#include "compat/mat/retype.h"
#include "mat/impls/sell/install.h"

/* PETSc's own, for SeqAIJ and for MPIAIJ. */
static struct {
  PetscErrorCode (*set_up)(Mat), (*reset)(Mat), (*destroy)(Mat), (*begin_assembly)(Mat, MatAssemblyType);
} petsc[2];

static PetscErrorCode Destroy(Mat A, PetscBool is_parallel)
{
  PetscBool done = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MatAIJSetAside(A, &done));
  if (!done) PetscCall(petsc[is_parallel].destroy(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDestroy_SeqHash_SellHip(Mat A)
{
  return Destroy(A, PETSC_FALSE);
}

static PetscErrorCode MatDestroy_MPIHash_SellHip(Mat A)
{
  return Destroy(A, PETSC_TRUE);
}

static PetscErrorCode StartHashing(Mat A, PetscErrorCode (*start)(Mat))
{
  const PetscBool is_parallel = MatSellHipIsParallel(A);
  PetscBool       is_sellhip;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(A, &is_sellhip));
  if (is_sellhip) PetscCall(MatSellHipSetMethods(A, PETSC_FALSE));
  PetscCall(start(A));
  if (is_sellhip) PetscCall(MatSellHipSetMethods(A, PETSC_TRUE));
  petsc[is_parallel].destroy = A->ops->destroy;
  A->ops->destroy            = is_parallel ? MatDestroy_MPIHash_SellHip : MatDestroy_SeqHash_SellHip;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetUp_AIJ_SellHip(Mat A)
{
  return StartHashing(A, petsc[MatSellHipIsParallel(A)].set_up);
}

static PetscErrorCode MatResetHash_AIJ_SellHip(Mat A)
{
  return StartHashing(A, petsc[MatSellHipIsParallel(A)].reset);
}

static PetscErrorCode MatAssemblyBegin_AIJ_SellHip(Mat A, MatAssemblyType mode)
{
  PetscErrorCode (*const begin)(Mat, MatAssemblyType) = petsc[MatSellHipIsParallel(A)].begin_assembly;
  PetscBool is_sellhip;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(A, &is_sellhip));
  if (is_sellhip && !MatSellHipHasMethods(A)) PetscCall(MatSellHipSetMethods(A, PETSC_TRUE));
  if (begin) PetscCall(begin(A, mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatAIJWrapHashing(Mat A, PetscBool is_parallel)
{
  PetscFunctionBegin;
  if (PETSC_VERSION_LT(3, 19, 0)) PetscFunctionReturn(PETSC_SUCCESS);
  petsc[is_parallel].set_up         = A->ops->setup;
  petsc[is_parallel].begin_assembly = A->ops->assemblybegin;
  A->ops->setup                     = MatSetUp_AIJ_SellHip;
  A->ops->assemblybegin             = MatAssemblyBegin_AIJ_SellHip;
  PetscCall(PetscObjectQueryFunction((PetscObject)A, "MatResetHash_C", &petsc[is_parallel].reset));
  if (petsc[is_parallel].reset)
    PetscCall(PetscObjectComposeFunction((PetscObject)A, "MatResetHash_C", MatResetHash_AIJ_SellHip));
  PetscFunctionReturn(PETSC_SUCCESS);
}
