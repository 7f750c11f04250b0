#include "mat/impls/dense/tiled/options.h"

#include "mat/impls/dense/tiled/profile.h"
#include "mat/impls/dense/tiled/subclass.h"

static const char *const vendor_uses[]    = {"auto", "always", "never"};
static const char        profile_option[] = "-mat_densetiled_profile", vendor_option[] = "-mat_densetiled_vendor_blas";

static PetscErrorCode SetOptions(Mat A, const char profile[], const char vendor[])
{
  SellHipDenseOptions options = {SELLHIP_PROFILE_AUTO, SELLHIP_VENDOR_AUTO};
  PetscBool           found   = PETSC_FALSE;
  PetscInt            use     = 0;
  Mat                 local   = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipProfileParse(profile_option, profile, &options.profile));
  PetscCall(PetscEListFind(3, vendor_uses, vendor, &use, &found));
  PetscCheck(found, PETSC_COMM_SELF, PETSC_ERR_ARG_UNKNOWN_TYPE, "%s %s is unknown: use auto, always or never",
             vendor_option, vendor);
  options.vendor       = (SellHipVendorUse)use;
  MatTiled(A)->options = options;
  PetscCall(MatTiledGetLocal(A, &local));
  if (local) MatTiled(local)->options = options;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatTiledReadOptions(Mat A)
{
  const PetscObject object       = (PetscObject)A;
  char              profile[256] = "auto", vendor[64] = "auto";

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(object->options, object->prefix, profile_option, profile, sizeof(profile), NULL));
  PetscCall(PetscOptionsGetString(object->options, object->prefix, vendor_option, vendor, sizeof(vendor), NULL));
  PetscCall(SetOptions(A, profile, vendor));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSetFromOptions_DenseTiled(Mat A, SellHipOptionItems PetscOptionsObject)
{
  char profile[256] = "auto", vendor[64] = "auto";

  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "densetiled options");
  PetscCall(PetscOptionsString(profile_option, "The tiling of products: auto, or a profile's name", "MATDENSETILED",
                               "auto", profile, sizeof(profile), NULL));
  PetscCall(PetscOptionsString(vendor_option, "Use cuBLAS or hipBLAS: auto, always or never", "MATDENSETILED", "auto",
                               vendor, sizeof(vendor), NULL));
  PetscOptionsHeadEnd();
  PetscCall(SetOptions(A, profile, vendor));
  PetscFunctionReturn(PETSC_SUCCESS);
}

SellHipDenseOptions MatTiledProductOptions(Mat A, Mat B, Mat C)
{
  const Mat           matrices[] = {C, A, B};
  SellHipDenseOptions options    = {SELLHIP_PROFILE_AUTO, SELLHIP_VENDOR_AUTO};

  for (int i = 0; i < 3; i++) {
    if (!MatIsDenseTiled(matrices[i])) continue;
    if (options.profile == SELLHIP_PROFILE_AUTO) options.profile = MatTiled(matrices[i])->options.profile;
    if (options.vendor == SELLHIP_VENDOR_AUTO) options.vendor = MatTiled(matrices[i])->options.vendor;
  }
  return options;
}
