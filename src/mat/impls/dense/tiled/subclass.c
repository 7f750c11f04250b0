#include "mat/impls/dense/tiled/subclass.h"

PetscErrorCode MatTiledCheckNoColumn(Mat A)
{
  PetscFunctionBegin;
  PetscCheck(MatTiled(A)->column.number < 0, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "Need to call MatDenseRestoreColumnVec() first");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ComposeMethods(Mat A, PetscBool ours)
{
  const MatTiledMethod *const lists[] = {MatTiled(A)->class->methods, MatTiled(A)->class->column_methods};

  PetscFunctionBegin;
  for (int i = 0; i < 2; i++)
    for (const MatTiledMethod *method = lists[i]; method->name; method++)
      if (method->parents)
        PetscCall(PetscObjectComposeFunction((PetscObject)A, method->name, ours ? method->ours : method->parents));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A product that made the matrix can still be repeated. */
PetscErrorCode MatTiledBecomeParent(Mat A)
{
  const struct _MatOps ops   = *A->ops;
  const MatTiledClass *class = MatTiled(A)->class;

  PetscFunctionBegin;
  PetscCall(MatTiledCheckNoColumn(A));
  /* MatHeaderMerge() takes the name and the functions away before it destroys. */
  if (((PetscObject)A)->type_name) {
    PetscCall(ComposeMethods(A, PETSC_FALSE));
    PetscCall(PetscObjectComposeFunction((PetscObject)A, MAT_TILED_ANY_PRODUCT, NULL));
    PetscCall(MatSetVecType(A, VECSTANDARD));
    PetscCall(PetscObjectChangeTypeName((PetscObject)A, class->parent_name));
  }
  PetscCall(VecDestroy(&MatTiled(A)->column.vector));
  SellHipBufferRelease(&MatTiled(A)->buffer);
  PetscCall(SellHipHostCopyDestroy(&MatTiled(A)->host_copy));
  PetscCall(PetscFree(A->spptr));
  *A->ops                 = class->parent_ops;
  A->ops->productsymbolic = ops.productsymbolic;
  A->ops->productnumeric  = ops.productnumeric;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDestroy_DenseTiled(Mat A)
{
  PetscFunctionBegin;
  PetscCall(MatTiledBecomeParent(A));
  PetscTryTypeMethod(A, destroy);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscBool MatIsDenseTiled(Mat A)
{
  return (PetscBool)(A->ops->destroy == MatDestroy_DenseTiled);
}

PetscErrorCode MatTiledBecomeSubclass(Mat A, const MatTiledClass *class)
{
  Mat_DenseTiled *tiled = NULL;

  PetscFunctionBegin;
  PetscCall(PetscNew(&tiled));
  tiled->class               = class;
  tiled->options.profile     = SELLHIP_PROFILE_AUTO;
  tiled->last_product.method = SELLHIP_RUN_NOTHING;
  tiled->column.number       = -1;
  A->spptr                   = tiled;
  A->ops->destroy            = MatDestroy_DenseTiled;
  PetscCall(ComposeMethods(A, PETSC_TRUE));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, class->name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatTiledGetLocal(Mat A, Mat *local)
{
  PetscFunctionBegin;
  PetscCall(MatDenseGetLocalMatrix(A, local));
  if (*local && !MatIsDenseTiled(*local)) *local = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}
