/* Creates, converts and describes densetiled matrices. Conversions go by way of dense. */
#include "mat/impls/dense/tiled/type.h"

#include "mat/impls/dense/tiled/access.h"
#include "mat/impls/dense/tiled/column.h"
#include "mat/impls/dense/tiled/mpi.h"
#include "mat/impls/dense/tiled/options.h"
#include "mat/impls/dense/tiled/product.h"
#include "mat/impls/dense/tiled/seq.h"
#include "vec/impls/sellhip/type.h"

static PetscErrorCode (*has_user_array)(Mat, PetscBool *);

static PetscErrorCode Adopt(Mat A, PetscBool user_array);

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
    PetscFunctionReturn(MatTiled(A)->class->parent_ops.view(A, viewer));
  PetscCall(MatTiledGetLocal(A, &local));
  if (local && plan.method == SELLHIP_RUN_NOTHING) plan = MatTiled(local)->last_product;
  PetscCall(SellHipDeviceView(viewer));
  PetscCall(PetscViewerASCIIPrintf(viewer, "last product: %s\n", SellHipDensePlanText(plan)));
  if (local && MatTiledSharesHostArray(local))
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
  class->adopt      = Adopt;
  PetscCall(MatDestroy(&fresh));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Disown(Mat A)
{
  Mat local = NULL;

  PetscFunctionBegin;
  PetscCall(MatTiledGetLocal(A, &local));
  if (local) PetscCall(MatTiledUseHost(local, SELLHIP_READ_WRITE));
  if (local && local != A) PetscCall(MatTiledBecomeParent(local));
  PetscCall(MatTiledBecomeParent(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode HasUserArray(Mat A, PetscBool *has)
{
  *has = PETSC_TRUE;
  return has_user_array ? has_user_array(A, has) : PETSC_SUCCESS;
}

void MatTiledSetUserArrayTest(PetscErrorCode (*test)(Mat, PetscBool *))
{
  has_user_array = test;
}

/* Any other type becomes dense first. */
static PetscErrorCode MatConvertFrom_DenseTiled(Mat A, MatType type, MatReuse reuse, Mat *result)
{
  PetscBool is_plain = PETSC_FALSE, user_array = PETSC_FALSE;
  Mat       dense = A;

  PetscFunctionBegin;
  (void)type;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &is_plain, MATSEQDENSE, MATMPIDENSE, ""));
  if (reuse == MAT_REUSE_MATRIX) {
    if (!is_plain) PetscCall(MatConvert(A, MATDENSE, MAT_INITIAL_MATRIX, &dense));
    PetscCall(MatTiledGetAlias(*result, SELLHIP_WRITE, &A));
    PetscCall(MatCopy(dense, A, SAME_NONZERO_PATTERN));
    PetscCall(MatTiledRestoreAlias(*result, SELLHIP_WRITE, &A));
    if (!is_plain) PetscCall(MatDestroy(&dense));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (!is_plain) PetscCall(MatConvert(A, MATDENSE, reuse, result));
  else if (reuse == MAT_INITIAL_MATRIX) PetscCall(MatDuplicate(A, MAT_COPY_VALUES, result));
  else PetscCall(HasUserArray(A, &user_array));
  PetscCall(Adopt(*result, user_array));
  PetscCall(MatTiledReadOptions(*result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatConvert_DenseTiled(Mat A, MatType type, MatReuse reuse, Mat *result)
{
  Mat alias = NULL;

  PetscFunctionBegin;
  if (reuse == MAT_INPLACE_MATRIX) {
    PetscCall(Disown(A));
    PetscCall(MatConvert(A, type, reuse, result));
  } else {
    PetscCall(MatTiledGetAlias(A, SELLHIP_READ, &alias));
    PetscCall(MatConvert(alias, type, reuse, result));
    PetscCall(MatTiledRestoreAlias(A, SELLHIP_READ, &alias));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Adopt(Mat A, PetscBool user_array)
{
  MatTiledClass *class = ((PetscObject)A)->type_name[0] == MATMPIDENSE[0] ? &MatTiledMPI : &MatTiledSeq;
  Mat     local        = NULL;
  VecType vec_type;

  PetscFunctionBegin;
  PetscCall(LearnParent(class));
  PetscCall(SellHipGetDefaultVecType(&vec_type));
  PetscCall(MatSetVecType(A, vec_type));
  PetscCall(MatDenseGetLocalMatrix(A, &local));
  if (local && local != A) PetscCall(Adopt(local, user_array));
  PetscCall(MatTiledBecomeSubclass(A, class));
  MatTiled(A)->user_array = user_array;

  A->ops->view                  = MatView_DenseTiled;
  A->ops->setfromoptions        = MatSetFromOptions_DenseTiled;
  A->ops->convert               = MatConvert_DenseTiled;
  A->ops->convertfrom           = MatConvertFrom_DenseTiled;
  A->ops->productsetfromoptions = MatProductSetFromOptions_DenseTiled;
  class->install_ops(A);
  PetscCall(PetscObjectComposeFunction((PetscObject)A, MAT_TILED_ANY_PRODUCT, MatProductSetFromOptions_DenseTiled));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc exports no constructor of the parent's. */
static PetscErrorCode Create(Mat A, const MatTiledClass *class)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(((PetscObject)A)->type_name));
  PetscCall(MatSetType(A, class->parent_name));
  PetscCall(Adopt(A, PETSC_FALSE));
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
