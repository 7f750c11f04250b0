/* Limit: PETSc does not say whether a dense matrix lies in the program's array, which decides whether it may stay on the
   device once it is converted in place. But MatDenseSetLDA() lets only such a matrix take another leading dimension.
   Versions: all. Test: CheckConvertedInPlace() in tests/dense/aliases.c. */
#include "compat/dense/userarray.h"

PetscErrorCode MatDenseHasUserArray(Mat A, PetscBool *has)
{
  PetscInt leading = 0;

  PetscFunctionBegin;
  PetscCall(MatDenseGetLDA(A, &leading));
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
  {
#if defined(PETSC_USE_DEBUG) && !defined(PETSC_HAVE_THREADSAFETY)
    const int depth = petscstack.currentsize;
#endif
    *has = (PetscBool)(MatDenseSetLDA(A, leading + 1) == PETSC_SUCCESS);
#if defined(PETSC_USE_DEBUG) && !defined(PETSC_HAVE_THREADSAFETY)
    petscstack.currentsize = depth;
#endif
  }
  PetscCall(PetscPopErrorHandler());
  if (*has) PetscCall(MatDenseSetLDA(A, leading));
  PetscFunctionReturn(PETSC_SUCCESS);
}
