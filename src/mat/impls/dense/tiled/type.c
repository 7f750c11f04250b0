/* Creates, describes and destroys densetiled matrices. */
#include "mat/impls/dense/tiled/tiledimpl.h"

#include "vec/impls/sellhip/type.h"

static const char *const vendor_uses[]    = {"auto", "always", "never"};
static const char        profile_option[] = "-mat_densetiled_profile", vendor_option[] = "-mat_densetiled_vendor_blas";
static const char        any_product[] = "MatProductSetFromOptions_anytype_C";

static PetscErrorCode MatDestroy_DenseTiled(Mat A);

PetscBool MatIsDenseTiled(Mat A)
{
  return (PetscBool)(A->ops->destroy == MatDestroy_DenseTiled);
}

static MatTiledClass *ClassOf(Mat A)
{
  if (MatIsDenseTiled(A)) return MatTiled(A)->class;
  return ((PetscObject)A)->type_name[0] == MATMPIDENSE[0] ? &MatTiledMPI : &MatTiledSeq;
}

/* The local matrix, if that is ours: an MPI matrix has none before it has storage. */
static PetscErrorCode GetLocal(Mat A, Mat *local)
{
  PetscFunctionBegin;
  PetscCall(MatDenseGetLocalMatrix(A, local));
  if (*local && !MatIsDenseTiled(*local)) *local = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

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
  PetscCall(GetLocal(A, &local));
  if (local) MatTiled(local)->options = options;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Also for matrices that never see MatSetFromOptions(), such as those that a product or a conversion made. */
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

static PetscErrorCode MatSetFromOptions_DenseTiled(Mat A, SellHipOptionItems PetscOptionsObject)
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

static PetscErrorCode MatView_DenseTiled(Mat A, PetscViewer viewer)
{
  SellHipDensePlan  plan = MatTiled(A)->last_product;
  PetscViewerFormat format;
  PetscBool         is_ascii = PETSC_FALSE;
  Mat               local    = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  PetscCall(PetscViewerGetFormat(viewer, &format));
  if (!is_ascii || (format != PETSC_VIEWER_ASCII_INFO && format != PETSC_VIEWER_ASCII_INFO_DETAIL))
    PetscFunctionReturn(ClassOf(A)->parent_ops.view(A, viewer));
  PetscCall(GetLocal(A, &local));
  if (local && plan.method == SELLHIP_RUN_NOTHING) plan = MatTiled(local)->last_product;
  PetscCall(SellHipDeviceView(viewer));
  PetscCall(PetscViewerASCIIPrintf(viewer, "last product: %s\n", SellHipDensePlanText(plan)));
  if (local && !SellHipDeviceIsHost() && MatTiledSharesHostArray(local))
    PetscCall(PetscViewerASCIIPrintf(viewer, "copied at every use, since others hold the host's array; let the matrix "
                                             "allocate its own to keep it on the device\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Takes the parent's functions from a fresh matrix, since the user may have changed those of any other. */
static PetscErrorCode LearnParent(MatTiledClass *class)
{
  MatTiledMethod *const lists[] = {class->methods, class->column_methods};
  Mat                   fresh   = NULL;

  PetscFunctionBegin;
  if (class->parent_ops.destroy) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreate(PETSC_COMM_SELF, &fresh));
  PetscCall(MatSetType(fresh, class->parent_name));
  PetscCall(PetscArraycpy(class->column_methods, MatTiledColumnMethods, MAT_TILED_COLUMN_METHODS));
  for (int i = 0; i < 2; i++)
    for (MatTiledMethod *method = lists[i]; method->name; method++)
      PetscCall(PetscObjectQueryFunction((PetscObject)fresh, method->name, &method->parents));
  class->parent_ops = *fresh->ops;
  PetscCall(MatDestroy(&fresh));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ComposeMethods(Mat A, PetscBool ours)
{
  const MatTiledMethod *const lists[] = {ClassOf(A)->methods, ClassOf(A)->column_methods};

  PetscFunctionBegin;
  for (int i = 0; i < 2; i++)
    for (const MatTiledMethod *method = lists[i]; method->name; method++)
      if (method->parents)
        PetscCall(PetscObjectComposeFunction((PetscObject)A, method->name, ours ? method->ours : method->parents));
  PetscCall(PetscObjectComposeFunction((PetscObject)A, any_product, ours ? MatProductSetFromOptions_DenseTiled : NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatTiledAdopt(Mat A, PetscBool user_array)
{
  MatTiledClass *class  = ClassOf(A);
  Mat_DenseTiled *tiled = NULL;
  Mat             local = NULL;
  VecType         vec_type;

  PetscFunctionBegin;
  PetscCall(LearnParent(class));
  PetscCall(SellHipGetDefaultVecType(&vec_type));
  PetscCall(MatSetVecType(A, vec_type));
  PetscCall(MatDenseGetLocalMatrix(A, &local));
  if (local && local != A) PetscCall(MatTiledAdopt(local, user_array));
  PetscCall(PetscNew(&tiled));
  tiled->class               = class;
  tiled->options.profile     = SELLHIP_PROFILE_AUTO;
  tiled->last_product.method = SELLHIP_RUN_NOTHING;
  tiled->column.number       = -1;
  tiled->user_array          = user_array;
  A->spptr                   = tiled;

  A->ops->destroy               = MatDestroy_DenseTiled;
  A->ops->view                  = MatView_DenseTiled;
  A->ops->setfromoptions        = MatSetFromOptions_DenseTiled;
  A->ops->convert               = MatConvert_DenseTiled;
  A->ops->convertfrom           = MatConvertFrom_DenseTiled;
  A->ops->productsetfromoptions = MatProductSetFromOptions_DenseTiled;
  class->install_ops(A);
  PetscCall(ComposeMethods(A, PETSC_TRUE));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, class->name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A product that made the matrix can still be repeated. */
static PetscErrorCode BecomeParent(Mat A)
{
  const struct _MatOps ops   = *A->ops;
  const MatTiledClass *class = ClassOf(A);

  PetscFunctionBegin;
  PetscCall(MatTiledCheckNoColumn(A));
  /* MatHeaderMerge() takes the name and the functions away before it destroys. */
  if (((PetscObject)A)->type_name) {
    PetscCall(ComposeMethods(A, PETSC_FALSE));
    PetscCall(MatSetVecType(A, VECSTANDARD));
    PetscCall(PetscObjectChangeTypeName((PetscObject)A, class->parent_name));
  }
  PetscCall(VecDestroy(&MatTiled(A)->column.vector));
  SellHipRelease(MatTiled(A)->device);
  PetscCall(PetscFree(A->spptr));
  *A->ops                 = class->parent_ops;
  A->ops->productsymbolic = ops.productsymbolic;
  A->ops->productnumeric  = ops.productnumeric;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatTiledDisown(Mat A)
{
  Mat local = NULL;

  PetscFunctionBegin;
  PetscCall(GetLocal(A, &local));
  if (local) PetscCall(MatTiledUseHost(local, SELLHIP_READ_WRITE));
  if (local && local != A) PetscCall(BecomeParent(local));
  PetscCall(BecomeParent(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDestroy_DenseTiled(Mat A)
{
  PetscFunctionBegin;
  PetscCall(BecomeParent(A));
  PetscTryTypeMethod(A, destroy);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc exports no constructor of the parent's. */
static PetscErrorCode Create(Mat A, const MatTiledClass *class)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(((PetscObject)A)->type_name));
  PetscCall(MatSetType(A, class->parent_name));
  PetscCall(MatTiledAdopt(A, PETSC_FALSE));
  PetscCall(MatTiledReadOptions(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_SeqDenseTiled(Mat A)
{
  return Create(A, &MatTiledSeq);
}

static PetscErrorCode MatCreate_MPIDenseTiled(Mat A)
{
  return Create(A, &MatTiledMPI);
}

PetscErrorCode MatRegister_DenseTiled(void)
{
  PetscFunctionBegin;
  PetscCall(MatRegister(MATSEQDENSETILED, MatCreate_SeqDenseTiled));
  PetscCall(MatRegister(MATMPIDENSETILED, MatCreate_MPIDenseTiled));
  PetscCall(MatRegisterRootName(MATDENSETILED, MATSEQDENSETILED, MATMPIDENSETILED));
  PetscFunctionReturn(PETSC_SUCCESS);
}
