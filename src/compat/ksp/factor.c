/* Limit: the block solves of PETSc's factors, and of most packages, refuse any matrix not named exactly seqdense or
   mpidense. The factor preconditioners hand them densetiled columns under that name, so that KSPMatSolve() takes our
   type.
   Versions: 3.18 to 3.26. Test: tests/dense/sparse.c. */
#include "compat/ksp/workarounds.h"
#include "ksp/wrap.h"
#include "mat/impls/dense/tiled/access.h"
#include "mat/impls/sell/factor/factorimpl.h"

static PetscErrorCode Apply(PC pc, PetscErrorCode (*apply)(PC, Mat, Mat), Mat X, Mat Y)
{
  Mat            factor = NULL, plain_x = X, plain_y = Y;
  PetscBool      asks_for_name;
  PetscErrorCode error;

  PetscFunctionBegin;
  if (MatIsDenseTiled(X) || MatIsDenseTiled(Y)) PetscCall(PCFactorGetMatrix(pc, &factor));
  /* Ours, and a factor with no block solve, take a column at a time, which need not leave the device. */
  asks_for_name = (PetscBool)(factor && factor->ops->matsolve && !MatFactorIsOnDevice_SellHip(factor));
  if (asks_for_name && MatIsDenseTiled(X)) PetscCall(MatTiledGetAlias(X, SELLHIP_READ, &plain_x));
  if (asks_for_name && MatIsDenseTiled(Y)) PetscCall(MatTiledGetAlias(Y, SELLHIP_WRITE, &plain_y));
  error = apply(pc, plain_x, plain_y);
  if (plain_x != X) PetscCall(MatTiledRestoreAlias(X, SELLHIP_READ, &plain_x));
  if (plain_y != Y) PetscCall(MatTiledRestoreAlias(Y, SELLHIP_WRITE, &plain_y));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCMatApply_Factor_SellHip(PC pc, SellHipPC *self, Mat X, Mat Y)
{
  return Apply(pc, self->parent.matapply, X, Y);
}

#if PETSC_VERSION_GE(3, 24, 0)
static PetscErrorCode PCMatApplyTranspose_Factor_SellHip(PC pc, SellHipPC *self, Mat X, Mat Y)
{
  return Apply(pc, self->parent.matapplytranspose, X, Y);
}
#endif

PetscErrorCode PCRegisterFactorColumns_SellHip(void)
{
  static const SellHipPCOverrides overrides = {
    .matapply = PCMatApply_Factor_SellHip,
#if PETSC_VERSION_GE(3, 24, 0)
    .matapplytranspose = PCMatApplyTranspose_Factor_SellHip,
#endif
  };
  const PCType types[] = {PCLU, PCCHOLESKY, PCILU, PCICC};

  PetscFunctionBegin;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(types); i++) PetscCall(SellHipPCOverride(types[i], &overrides));
  PetscFunctionReturn(PETSC_SUCCESS);
}
