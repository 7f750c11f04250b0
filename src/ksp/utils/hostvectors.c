/* MatCreateDenseFromVecType() refuses every Vec type but PETSc's own. Two kinds of matrix that call it are registered
   again, to be shown host vectors at that point. With other vectors than ours they behave as before. */
#include "ksp/wrap.h"
#include "vec/impls/sellhip/type.h"

#include <petscksp.h>
#include <petsc/private/matimpl.h>

typedef PetscErrorCode (*MatConstructor)(Mat);

static PetscErrorCode WrapMat(MatType type, MatConstructor wrapper, MatConstructor *wrapped)
{
  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(MatList, type, wrapped));
  if (*wrapped) PetscCall(MatRegister(type, wrapper));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A quasi-Newton matrix keeps its history in dense matrices that match its own vectors. */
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
#define REGISTER_WRAPPER(type) PetscCall(WrapMat(#type, Create_##type, &type##_constructor));
FOR_LMVM_TYPES(DEFINE_WRAPPER)

static MatConstructor schur_constructor;
// clang-format on

/* An explicit Schur complement matches the vectors of the upper right block, which the solves take from the others. */
static PetscErrorCode MatSetUp_SchurComplement_SellHip(Mat S)
{
  Mat upper_right = NULL;

  PetscFunctionBegin;
  PetscCall(MatSchurComplementGetSubMatrices(S, NULL, NULL, &upper_right, NULL, NULL));
  if (upper_right && SellHipMatHasOurVectors(upper_right)) PetscCall(MatSetVecType(upper_right, VECSTANDARD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_SchurComplement_SellHip(Mat S)
{
  PetscFunctionBegin;
  PetscCall(schur_constructor(S));
  if (!S->ops->setup) S->ops->setup = MatSetUp_SchurComplement_SellHip;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPRegisterHostVectorUsers_SellHip(void)
{
  PetscFunctionBegin;
  if (PETSC_VERSION_LT(3, 20, 0)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(KSPInitializePackage());
  FOR_LMVM_TYPES(REGISTER_WRAPPER)
  PetscCall(WrapMat(MATSCHURCOMPLEMENT, MatCreate_SchurComplement_SellHip, &schur_constructor));
  PetscFunctionReturn(PETSC_SUCCESS);
}
