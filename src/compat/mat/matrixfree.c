/* Limit: SNES calls MatSetFromOptions() on its matrix-free Jacobian, which any -mat_type then turns into an empty matrix.
   A prefix keeps ours away from it. The options -mat_mffd_* are read by an object within, whose prefix is its own.
   Versions: all. Test: tests/ksp/switches.c. */
#include "compat/mat/matrixfree.h"

#include "mat/impls/sell/parent.h"

#include <string.h>

static PetscErrorCode (*mffd_create)(Mat);

static PetscErrorCode MatCreate_MFFD_SellHip(Mat J)
{
  const PetscObject object   = (PetscObject)J;
  char              type[64] = "";

  PetscFunctionBegin;
  PetscCall(mffd_create(J));
  if (!object->prefix) PetscCall(PetscOptionsGetString(object->options, NULL, "-mat_type", type, sizeof(type), NULL));
  if (strstr(type, MATSELLHIP)) PetscCall(MatSetOptionsPrefix(J, "mffd_"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatRegisterMatrixFree_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(MatList, MATMFFD, &mffd_create));
  PetscCall(MatRegister(MATMFFD, MatCreate_MFFD_SellHip));
  PetscFunctionReturn(PETSC_SUCCESS);
}
