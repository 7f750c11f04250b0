#include "compat/dm/interpolation.h"

#include "mat/impls/sell/parent.h"

#include <petsc/private/dmimpl.h>

/* Exported, but declared in no header. */
PETSC_EXTERN PetscErrorCode DMCreate_DA(DM);

static PetscErrorCode (*create_interpolation)(DM, DM, Mat *, Vec *);

static PetscErrorCode DMCreateInterpolation_SellHip(DM coarse, DM fine, Mat *interpolation, Vec *scaling)
{
  PetscBool is_wanted, is_maij;

  PetscFunctionBegin;
  PetscCall(create_interpolation(coarse, fine, interpolation, scaling));
  PetscCall(PetscStrendswith(fine->mattype, MATSELLHIP, &is_wanted));
  if (!is_wanted) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectTypeCompareAny((PetscObject)*interpolation, &is_maij, MATSEQMAIJ, MATMPIMAIJ, ""));
  if (is_maij) PetscCall(MatConvert(*interpolation, MATAIJ, MAT_INPLACE_MATRIX, interpolation));
  PetscCall(MatConvert(*interpolation, MATSELLHIP, MAT_INPLACE_MATRIX, interpolation));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DMCreate_DA_WithSellHip(DM dm)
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
  PetscCall(DMRegister(DMDA, DMCreate_DA_WithSellHip));
  PetscFunctionReturn(PETSC_SUCCESS);
}
