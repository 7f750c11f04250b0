/* Makes an AIJ matrix a sellhip matrix, and keeps its context through the object's life. */
#include "mat/product/rmerge.h"
#include "compat/mat/mat.h"
#include "mat/impls/sell/changes.h"
#include "mat/impls/sell/diagonal.h"
#include "mat/impls/sell/mpisellhip.h"
#include "mat/impls/sell/mult.h"
#include "mat/impls/sell/options.h"
#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/query.h"
#include "mat/impls/sell/seqsellhip.h"
#include "mat/impls/sell/type.h"
#include "mat/impls/sell/view.h"
#include "vec/impls/sellhip/type.h"

static const MatSellHipParent *ParentOf(Mat A)
{
  return MatSellHipGetParent(MatSellHipIsParallel(A));
}

static PetscErrorCode MatAssemblyEnd_SellHip(Mat A, MatAssemblyType mode)
{
  PetscFunctionBegin;
  PetscCall(MatSellHipParentOps(A)->assemblyend(A, mode));
  PetscCall(MatSellHipNoteAssembly(A));
  PetscCall(MatSellHipWrapView(A));
  if (MatSellHipIsParallel(A) && mode == MAT_FINAL_ASSEMBLY) PetscCall(MatMPISellHipGetBlocks(A, NULL, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatRetrieveValues_SellHip(Mat A)
{
  PetscFunctionBegin;
  PetscCall(ParentOf(A)->retrieve_values(A));
  PetscCall(PetscObjectStateIncrease((PetscObject)A)); /* for mirrors, and for products that hold a copy */
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetPreallocationCOO_SellHip(Mat A, PetscCount count, PetscInt rows[], PetscInt columns[])
{
  PetscFunctionBegin;
  PetscCall(ParentOf(A)->preallocate_coo(A, count, rows, columns));
  PetscCall(MatSellHipNoteAssembly(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSeqAIJKron_SellHip(Mat A, Mat B, MatReuse reuse, Mat *C)
{
  PetscBool renamed = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MatSellHipBeginAsAIJ(B, &renamed));
  PetscCall(MatSellHipEndAsAIJ(B, renamed, ParentOf(A)->kronecker(A, B, reuse, C)));
  PetscCall(MatConvert_AIJ_SellHip(*C, MATSELLHIP, MAT_INPLACE_MATRIX, C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ComposeFunctions(Mat A, PetscBool install)
{
  const PetscObject       object = (PetscObject)A;
  const MatSellHipParent *parent = ParentOf(A);

  PetscFunctionBegin;
  PetscCall(PetscObjectComposeFunction(object, "MatRetrieveValues_C",
                                       (install ? MatRetrieveValues_SellHip : parent->retrieve_values)));
  PetscCall(PetscObjectComposeFunction(object, "MatSetPreallocationCOO_C",
                                       (install ? MatSetPreallocationCOO_SellHip : parent->preallocate_coo)));
  PetscCall(PetscObjectComposeFunction(object, "MatSeqSELLSetSliceHeight_C",
                                       (install ? MatSeqSELLSetSliceHeight_SellHip : NULL)));
  PetscCall(MatProductCompose_SellHip(A, install));
  if (MatSellHipIsParallel(A)) {
    PetscCall(PetscObjectComposeFunction(object, "MatMPISELLSetPreallocation_C",
                                         (install ? MatMPIAIJSetPreallocation : NULL)));
  } else {
    PetscCall(PetscObjectComposeFunction(object, "MatSeqSELLSetPreallocation_C",
                                         (install ? MatSeqAIJSetPreallocation : NULL)));
    PetscCall(
        PetscObjectComposeFunction(object, "MatSeqAIJKron_C", (install ? MatSeqAIJKron_SellHip : parent->kronecker)));
    PetscCall(MatSeqSellHipComposeQueries(A, install));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDuplicate_SellHip(Mat A, MatDuplicateOption option, Mat *B)
{
  Mat_SellHip *original = NULL, *copy = NULL;
  PetscBool    is_sellhip;

  PetscFunctionBegin;
  PetscCall(MatSellHipParentOps(A)->duplicate(A, option, B));
  PetscCall(MatIsSellHip(*B, &is_sellhip));
  if (!is_sellhip) { /* A goes by its parent's name, and B is a plain AIJ with A's functions */
    PetscCall(ComposeFunctions(*B, PETSC_FALSE));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatSellHipGetContext(A, &original));
  PetscCall(MatSellHipGetContext(*B, &copy));
  copy->settings         = original->settings;
  copy->options_are_read = original->options_are_read;
  copy->replaced_view    = original->replaced_view;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(Mat A, const MatSellHipParent *parent)
{
  PetscFunctionBegin;
  PetscCall(MatSellHipSetAside(A));
  PetscCall(MatSellHipDestroyContext(A));
  if (((PetscObject)A)->type_name) PetscCall(ComposeFunctions(A, PETSC_FALSE)); /* MatHeaderMerge() may have taken it */
  PetscCall(parent->ops.destroy(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDestroy_SeqSellHip(Mat A)
{
  return Destroy(A, MatSellHipGetParent(PETSC_FALSE));
}

static PetscErrorCode MatDestroy_MPISellHip(Mat A)
{
  return Destroy(A, MatSellHipGetParent(PETSC_TRUE));
}

/* Not copy: PETSc takes its fast path only where two matrices have the same method. */
static void MatInstallOps_SellHip(struct _MatOps *ops, PetscBool parallel)
{
  ops->assemblyend           = MatAssemblyEnd_SellHip;
  ops->convert               = MatConvert_SellHip_Any;
  ops->convertfrom           = MatConvert_AIJ_SellHip;
  ops->destroy               = parallel ? MatDestroy_MPISellHip : MatDestroy_SeqSellHip;
  ops->duplicate             = MatDuplicate_SellHip;
  ops->setfromoptions        = MatSetFromOptions_SellHip;
  ops->view                  = MatView_SellHip;
  ops->productsetfromoptions = MatProductSetFromOptions_SellHip;
  MatSellHipSetMultOps(ops);
  if (parallel) MatMPISellHipSetOps(ops);
  else ops->getdiagonal = MatGetDiagonal_SeqSellHip;
}

PetscErrorCode MatSellHipInstall(Mat A)
{
  const PetscBool parallel                       = MatSellHipIsParallel(A);
  PetscErrorCode (*const view)(Mat, PetscViewer) = A->ops->view;
  PetscBool is_aij;
  VecType   vec_type = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)A, ParentOf(A)->name, &is_aij));
  PetscCheck(is_aij, PETSC_COMM_SELF, PETSC_ERR_SUP, "sellhip cannot derive from %s: leave out -mat_seqaij_type",
             ((PetscObject)A)->type_name);
  PetscCall(MatSellHipLearnParent(parallel));
  PetscCall(SellHipGetDefaultVecType(&vec_type));
  PetscCall(MatSetVecType(A, vec_type));
#if defined(PETSC_HAVE_DEVICE)
  A->boundtocpu = PETSC_FALSE; /* MatCreate() binds every matrix */
#endif
  MatInstallOps_SellHip(A->ops, parallel);
  if (!parallel) MatSeqAIJWrapAXPY(A);
  if (view != MatSellHipParentOps(A)->view) A->ops->view = view;
  PetscCall(MatSellHipWrapView(A));
  PetscCall(ComposeFunctions(A, PETSC_TRUE));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, parallel ? MATMPIAIJSELLHIP : MATSEQAIJSELLHIP));
  PetscCall(PetscInfo(A, "The matrix is now a " MATSELLHIP "\n"));
  if (parallel && A->assembled) PetscCall(MatMPISellHipGetBlocks(A, NULL, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Gives the parent's method back wherever we set one. The others stay: AIJ changes some to suit its pattern. */
static void RestoreParentOps(Mat A)
{
  typedef void (*Method)(void);
  const struct _MatOps *parent = MatSellHipParentOps(A);
  struct _MatOps        ours   = {0};

  MatInstallOps_SellHip(&ours, MatSellHipIsParallel(A));
  for (size_t i = 0; i < sizeof(ours) / sizeof(Method); i++) {
    if (((Method *)&ours)[i]) ((Method *)A->ops)[i] = ((const Method *)parent)[i];
  }
}

PetscErrorCode MatSellHipUninstall(Mat A)
{
  Mat_SellHip *context = NULL;

  PetscFunctionBegin;
  if (MatSellHipIsParallel(A) && A->preallocated) {
    Mat diagonal, off_diagonal;

    PetscCall(MatMPISellHipGetBlocks(A, &diagonal, &off_diagonal));
    PetscCall(MatSellHipUninstall(diagonal));
    PetscCall(MatSellHipUninstall(off_diagonal));
  }
  PetscCall(MatSellHipGetContext(A, &context));
  RestoreParentOps(A);
  if (context->replaced_view) A->ops->view = context->replaced_view;
  A->ops->viewnative = context->replaced_view ? MatSellHipParentOps(A)->view : NULL;
  PetscCall(MatSellHipDestroyContext(A));
  PetscCall(ComposeFunctions(A, PETSC_FALSE));
  PetscCall(MatSetVecType(A, VECSTANDARD));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, ParentOf(A)->name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(Mat A, PetscErrorCode (*create_parent)(Mat))
{
  const InsertMode former_mode = A->insertmode;

  PetscFunctionBegin;
  PetscCall(create_parent(A));
  PetscCall(MatSellHipInstall(A));
  PetscCall(MatSellHipInheritSetUp(A, former_mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_SeqSellHip(Mat A)
{
  return Create(A, MatCreate_SeqAIJ);
}

static PetscErrorCode MatCreate_MPISellHip(Mat A)
{
  return Create(A, MatCreate_MPIAIJ);
}

PetscErrorCode MatRegister_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(MatRegister(MATSEQAIJSELLHIP, MatCreate_SeqSellHip));
  PetscCall(MatRegister(MATMPIAIJSELLHIP, MatCreate_MPISellHip));
  /* MatSetType() keeps an assembled matrix only under an alias. A DMDA's interpolation needs one that starts with aij. */
  PetscCall(MatRegisterRootName("aijsellhip", MATSEQAIJSELLHIP, MATMPIAIJSELLHIP));
  PetscCall(MatRegisterRootName(MATSELLHIP, MATSEQAIJSELLHIP, MATMPIAIJSELLHIP));
  PetscCall(MatRegisterRootName(MATSEQSELLHIP, MATSEQAIJSELLHIP, MATSEQAIJSELLHIP));
  PetscCall(MatRegisterRootName(MATMPISELLHIP, MATMPIAIJSELLHIP, MATMPIAIJSELLHIP));
  /* A PETSc built with HIP has an earlier alias sellhip, which leads to these names. */
  PetscCall(MatRegister(MATSEQSELLHIP, MatCreate_SeqSellHip));
  PetscCall(MatRegister(MATMPISELLHIP, MatCreate_MPISellHip));
  PetscCall(MatRegisterEvents_SellHip());
  PetscCall(MatSellHipShowHelp());
  PetscFunctionReturn(PETSC_SUCCESS);
}
