/* Limit: a DMDA gives its interpolations the type of its operators only if that type's name starts with aij, and with
   several unknowns at a point makes them MAIJ, which multiplies on the host. So for a DMDA of sellhip the AIJ is
   converted, and the MAIJ, which programs take apart, stays one and multiplies by a sellhip copy of itself.
   Versions: all. Tests: tests/mat/types.c and tests/ksp/transfers.c. */
#include "compat/dm/interpolation.h"

#include "mat/impls/sell/convert.h"

#include <petsc/private/dmimpl.h>

/* Exported, but declared in no header. */
PETSC_EXTERN PetscErrorCode DMCreate_DA(DM);

static PetscErrorCode (*create_interpolation)(DM, DM, Mat *, Vec *);

static const char copy_key[] = "SellHipCopyOfMAIJ";
static PetscInt   is_copied_id; /* a mark on the MAIJ's AIJ and its blocks, which PETSc forgets when they change */

/* Whether A has changed since the last call. */
static PetscErrorCode TakeChange(Mat A, PetscBool *has_changed)
{
  PetscInt  is_copied = 0;
  PetscBool is_current;

  PetscFunctionBegin;
  PetscCall(PetscObjectComposedDataGetInt((PetscObject)A, is_copied_id, is_copied, is_current));
  *has_changed = (PetscBool)(!is_current || !is_copied);
  PetscCall(PetscObjectComposedDataSetInt((PetscObject)A, is_copied_id, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* New values may show only in the state of a block, as after MatAXPY(), and perhaps on one rank alone. */
static PetscErrorCode RefreshBlocks(Mat aij, Mat copy, PetscBool copy_is_new)
{
  Mat from[2], to[2], expanded;

  PetscFunctionBegin;
  PetscCall(MatMPIAIJGetSeqAIJ(aij, &from[0], &from[1], NULL));
  PetscCall(MatMPIAIJGetSeqAIJ(copy, &to[0], &to[1], NULL));
  for (int i = 0; i < 2; i++) {
    PetscBool has_changed = PETSC_FALSE;

    PetscCall(TakeChange(from[i], &has_changed));
    if (!has_changed || copy_is_new) continue;
    PetscCall(MatCreateMAIJ(from[i], copy->rmap->N / aij->rmap->N, &expanded));
    PetscCall(MatConvert_AIJ_SellHip(expanded, MATSELLHIP, MAT_REUSE_MATRIX, &to[i]));
    PetscCall(MatDestroy(&expanded));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetCopy(Mat P, Mat *copy)
{
  PetscBool has_changed = PETSC_FALSE;
  Mat       aij;

  PetscFunctionBegin;
  PetscCall(MatMAIJGetAIJ(P, &aij));
  PetscCall(TakeChange(aij, &has_changed));
  if (has_changed) PetscCall(PetscObjectCompose((PetscObject)P, copy_key, NULL));
  PetscCall(PetscObjectQuery((PetscObject)P, copy_key, (PetscObject *)copy));
  if (!*copy) {
    PetscCall(MatConvert_AIJ_SellHip(P, MATSELLHIP, MAT_INITIAL_MATRIX, copy));
    PetscCall(PetscObjectCompose((PetscObject)P, copy_key, (PetscObject)*copy));
    PetscCall(PetscObjectDereference((PetscObject)*copy));
  }
  if (P->rmap->size > 1) PetscCall(RefreshBlocks(aij, *copy, has_changed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(Mat P, PetscBool transposed, Vec x, Vec addend, Vec y)
{
  Mat copy = NULL;

  PetscFunctionBegin;
  PetscCall(GetCopy(P, &copy));
  if (addend) PetscCall((transposed ? copy->ops->multtransposeadd : copy->ops->multadd)(copy, x, addend, y));
  else PetscCall((transposed ? copy->ops->multtranspose : copy->ops->mult)(copy, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMult_MAIJ_SellHip(Mat P, Vec x, Vec y)
{
  return Multiply(P, PETSC_FALSE, x, NULL, y);
}

static PetscErrorCode MatMultAdd_MAIJ_SellHip(Mat P, Vec x, Vec addend, Vec y)
{
  return Multiply(P, PETSC_FALSE, x, addend, y);
}

static PetscErrorCode MatMultTranspose_MAIJ_SellHip(Mat P, Vec x, Vec y)
{
  return Multiply(P, PETSC_TRUE, x, NULL, y);
}

static PetscErrorCode MatMultTransposeAdd_MAIJ_SellHip(Mat P, Vec x, Vec addend, Vec y)
{
  return Multiply(P, PETSC_TRUE, x, addend, y);
}

static PetscErrorCode DMCreateInterpolation_SellHip(DM coarse, DM fine, Mat *P, Vec *scaling)
{
  PetscBool is_wanted;
  Mat       aij;

  PetscFunctionBegin;
  PetscCall(create_interpolation(coarse, fine, P, scaling));
  PetscCall(PetscStrendswith(fine->mattype, MATSELLHIP, &is_wanted));
  if (!is_wanted) PetscCall(PetscStrendswith(coarse->mattype, MATSELLHIP, &is_wanted)); /* under -sellhip */
  if (!is_wanted) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatMAIJGetAIJ(*P, &aij));
  PetscCall(MatConvert_AIJ_SellHip(aij, MATSELLHIP, MAT_INPLACE_MATRIX, &aij));
  if (aij == *P) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatSetVecType(*P, aij->defaultvectype));
  (*P)->ops->mult             = MatMult_MAIJ_SellHip;
  (*P)->ops->multadd          = MatMultAdd_MAIJ_SellHip;
  (*P)->ops->multtranspose    = MatMultTranspose_MAIJ_SellHip;
  (*P)->ops->multtransposeadd = MatMultTransposeAdd_MAIJ_SellHip;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DMCreate_DA_SellHip(DM dm)
{
  PetscFunctionBegin;
  PetscCall(DMCreate_DA(dm));
  create_interpolation         = dm->ops->createinterpolation;
  dm->ops->createinterpolation = DMCreateInterpolation_SellHip;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DMRegister_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectComposedDataRegister(&is_copied_id));
  PetscCall(DMRegister(DMDA, DMCreate_DA_SellHip));
  PetscFunctionReturn(PETSC_SUCCESS);
}
