/* Limit: MatGetOrdering() orders a parallel matrix by its diagonal blocks only under the exact name mpiaij, and hands a
   subclass to the ordering itself, which gives no permutation of it.
   Versions: before 3.26. Test: tests/mat/subclass.c. */
#include "compat/mat/ordering.h"

#include "compat/mat/exactname.h"
#include "mat/impls/sell/parent.h"

static PetscFunctionList petsc_orderings;

static PetscErrorCode MatGetOrdering_SellHip(Mat A, MatOrderingType type, IS *rows, IS *columns)
{
  PetscErrorCode (*order)(Mat, MatOrderingType, IS *, IS *) = NULL;
  PetscBool is_ours;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATMPIAIJSELLHIP, &is_ours));
  if (is_ours) {
    PetscCall(MatSellHipBeginAsAIJ(A, &is_ours));
    PetscCall(MatSellHipEndAsAIJ(A, is_ours, MatGetOrdering(A, type, rows, columns)));
  } else {
    PetscCall(PetscFunctionListFind(petsc_orderings, type, &order));
    PetscCall(order(A, type, rows, columns));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ForgetOrderings(void)
{
  return PetscFunctionListDestroy(&petsc_orderings);
}

PetscErrorCode MatRegisterOrderings_SellHip(void)
{
  const char **names;
  int          count;

  PetscFunctionBegin;
  if (PETSC_VERSION_GE(3, 26, 0)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatInitializePackage());
  PetscCall(PetscFunctionListDuplicate(MatOrderingList, &petsc_orderings));
  PetscCall(PetscRegisterFinalize(ForgetOrderings));
  PetscCall(PetscFunctionListGet(petsc_orderings, &names, &count));
  for (int i = 0; i < count; i++) PetscCall(MatOrderingRegister(names[i], MatGetOrdering_SellHip));
  PetscCall(PetscFree(names));
  PetscFunctionReturn(PETSC_SUCCESS);
}
