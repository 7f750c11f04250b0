/* Limit: a quasi-Newton matrix keeps its history in dense matrices that match its own vectors, and
   MatCreateDenseFromVecType() refuses every Vec type but PETSc's. So one that is given ours makes host vectors.
   Versions: 3.24 to 3.26, and from 3.21 the dense types. Test: tests/vec/krylov.c. */
#include "compat/ksp/workarounds.h"
#include "vec/impls/sellhip/type.h"

#include <petscksp.h>
#include <petsc/private/matimpl.h>

typedef PetscErrorCode (*MatConstructor)(Mat);

static PetscErrorCode MatCreateVecs_LMVM_SellHip(Mat B, Vec *right, Vec *left)
{
  char *const    type = B->defaultvectype;
  PetscErrorCode error;

  PetscFunctionBegin;
  if (SellHipMatHasOurVectors(B)) B->defaultvectype = (char *)VECSTANDARD;
  B->ops->getvecs   = NULL;
  error             = MatCreateVecs(B, right, left);
  B->ops->getvecs   = MatCreateVecs_LMVM_SellHip;
  B->defaultvectype = type;
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateLmvm(Mat B, MatConstructor constructor)
{
  PetscFunctionBegin;
  PetscCall(constructor(B));
  if (!B->ops->getvecs) B->ops->getvecs = MatCreateVecs_LMVM_SellHip;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A constructor is not told which name it was called by, so each needs a wrapper of its own. */
// clang-format off
#define FOR_LMVM_TYPES(X) \
  X(lmvmdfp) X(lmvmddfp) X(lmvmbfgs) X(lmvmdbfgs) X(lmvmdqn) X(lmvmsr1) X(lmvmbroyden) X(lmvmbadbroyden) \
  X(lmvmsymbroyden) X(lmvmsymbadbroyden) X(lmvmdiagbroyden)
#define DEFINE_WRAPPER(type) \
  static MatConstructor type##_constructor; \
  static PetscErrorCode Create_##type(Mat B) { return CreateLmvm(B, type##_constructor); }
#define REGISTER_WRAPPER(type) PetscCall(Wrap(#type, Create_##type, &type##_constructor));
FOR_LMVM_TYPES(DEFINE_WRAPPER)
// clang-format on

static PetscErrorCode Wrap(MatType type, MatConstructor wrapper, MatConstructor *wrapped)
{
  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(MatList, type, wrapped));
  if (*wrapped) PetscCall(MatRegister(type, wrapper));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatRegisterLMVM_SellHip(void)
{
  PetscFunctionBegin;
  if (PETSC_VERSION_LT(3, 21, 0)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(KSPInitializePackage());
  FOR_LMVM_TYPES(REGISTER_WRAPPER)
  PetscFunctionReturn(PETSC_SUCCESS);
}
