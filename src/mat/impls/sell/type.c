#include "mat/impls/sell/type.h"

#include "mat/impls/sell/changes.h"
#include "mat/impls/sell/context.h"
#include "mat/impls/sell/coo/methods.h"
#include "mat/impls/sell/coo/values.h"
#include "mat/impls/sell/diagonal.h"
#include "mat/impls/sell/mpisellhip.h"
#include "mat/impls/sell/mult.h"
#include "mat/impls/sell/options.h"
#include "mat/impls/sell/seqsellhip.h"
#include "mat/impls/sell/sor.h"
#include "mat/impls/sell/view.h"

static PetscErrorCode MatAssemblyEnd_SellHip(Mat A, MatAssemblyType mode)
{
  PetscFunctionBegin;
  PetscCall(MatSellHipParentOps(A)->assemblyend(A, mode));
  PetscCall(MatSellHipNoteAssembly(A));
  PetscCall(MatSellHipWrapView(A));
  if (MatSellHipIsParallel(A) && mode == MAT_FINAL_ASSEMBLY) PetscCall(MatMPISellHipGetBlocks(A, NULL, NULL));
  PetscCall(MatSellHipHandOverSums(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDuplicate_SellHip(Mat A, MatDuplicateOption option, Mat *B)
{
  Mat_SellHip *original = NULL, *copy = NULL;
  PetscBool    is_sellhip;

  PetscFunctionBegin;
  PetscCall(MatSellHipParentOps(A)->duplicate(A, option, B));
  PetscCall(MatSellHipGetContext(A, &original));
  PetscCall(MatIsSellHip(*B, &is_sellhip));
  if (!is_sellhip) { /* A goes by its parent's name, and B is a plain AIJ with A's view and functions */
    (*B)->ops->view = original->replaced_view ? original->replaced_view : MatSellHipParentOps(A)->view;
    PetscCall(MatSellHipComposeFunctions(*B, PETSC_FALSE));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatSellHipGetContext(*B, &copy));
  copy->settings         = original->settings;
  copy->options_are_read = original->options_are_read;
  copy->replaced_view    = original->replaced_view;

  copy->ignores_off_rank_entries = original->ignores_off_rank_entries;
  if (original->coo) PetscCall(SellHipCooDuplicate(original->coo, &copy->coo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Not copy: PETSc takes its fast path only where two matrices have the same method. */
static void DefineMethods(PetscBool is_parallel)
{
  struct _MatOps ops = {.assemblyend    = MatAssemblyEnd_SellHip,
                        .convert        = MatConvert_SellHip_Any,
                        .convertfrom    = MatConvert_AIJ_SellHip,
                        .duplicate      = MatDuplicate_SellHip,
                        .setfromoptions = MatSetFromOptions_SellHip,
                        .view           = MatView_SellHip};

  MatSellHipSetMultOps(&ops);
  MatSellHipSetSorOps(is_parallel, &ops);
  if (is_parallel) ops.setoption = MatSetOption_MPISellHip;
  if (is_parallel) MatMPISellHipSetOps(&ops);
  else ops.getdiagonal = MatGetDiagonal_SeqSellHip;
  *MatSellHipOwnMethods(is_parallel) = ops;
}

static PetscErrorCode Create(Mat A, MatType parent)
{
  PetscErrorCode (*create_parent)(Mat) = NULL;

  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(MatList, parent, &create_parent));
  PetscCall(create_parent(A));
  PetscCheck(!A->factortype, PetscObjectComm((PetscObject)A), PETSC_ERR_ARG_WRONGSTATE,
             "A factor cannot change its type: give the type to the matrix before MatGetFactor()");
  PetscCall(MatSellHipInstall(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_SeqSellHip(Mat A)
{
  return Create(A, MATSEQAIJ);
}

static PetscErrorCode MatCreate_MPISellHip(Mat A)
{
  return Create(A, MATMPIAIJ);
}

PetscErrorCode MatRegister_SellHip(void)
{
  PetscFunctionBegin;
  DefineMethods(PETSC_FALSE);
  DefineMethods(PETSC_TRUE);
  PetscCall(MatRegister(MATSEQAIJSELLHIP, MatCreate_SeqSellHip));
  PetscCall(MatRegister(MATMPIAIJSELLHIP, MatCreate_MPISellHip));
  /* MatSetType() keeps an assembled matrix only under an alias. A DMDA's interpolation needs one that starts with aij. */
  PetscCall(MatRegisterRootName("aijsellhip", MATSEQAIJSELLHIP, MATMPIAIJSELLHIP));
  PetscCall(MatRegisterRootName(MATSELLHIP, MATSEQAIJSELLHIP, MATMPIAIJSELLHIP));
  PetscCall(MatRegisterRootName(MATSEQSELLHIP, MATSEQAIJSELLHIP, MATSEQAIJSELLHIP));
  PetscCall(MatRegisterRootName(MATMPISELLHIP, MATMPIAIJSELLHIP, MATMPIAIJSELLHIP));
  PetscCall(MatRegisterEvents_SellHip());
  PetscCall(MatSellHipShowHelp());
  PetscFunctionReturn(PETSC_SUCCESS);
}
