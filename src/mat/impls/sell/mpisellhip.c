#include "mat/impls/sell/mpisellhip.h"

#include "comm/shortage.h"
#include "mat/impls/sell/changes.h"
#include "mat/impls/sell/options.h"

/* MPIAIJ makes new blocks of type seqaij in many places, and changes the entries of old ones directly. */
static PetscErrorCode AdoptBlock(Mat A, Mat block, const Mat_SellHip *parent, SellHipChange parent_change)
{
  PetscBool is_sellhip;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(block, &is_sellhip));
  if (!is_sellhip) PetscCall(A->ops->convertfrom(block, MATSEQAIJSELLHIP, MAT_INPLACE_MATRIX, &block));
  PetscCall(MatSellHipNoteChange(block, parent_change));
  if (parent->options_are_read) PetscCall(MatSellHipSetSettings(block, &parent->settings));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatMPISellHipGetBlocks(Mat A, Mat *diagonal, Mat *off_diagonal)
{
  Mat_SellHip  *context = NULL;
  Mat           blocks[2];
  SellHipChange change;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  PetscCall(MatMPIAIJGetSeqAIJ(A, &blocks[0], &blocks[1], NULL));
  change = MatSellHipTakeChange(A, context);
  PetscCall(AdoptBlock(A, blocks[0], context, change));
  PetscCall(AdoptBlock(A, blocks[1], context, change));
  if (diagonal) *diagonal = blocks[0];
  if (off_diagonal) *off_diagonal = blocks[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only an assembly changes the ghosts. All ranks take part in that, whereas their states may differ. */
PetscErrorCode MatMPISellHipGetHalo(Mat A, SellHipHalo *halo)
{
  Mat_SellHip *context = NULL;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  if (!context->halo || context->assembled_since_halo) {
    const PetscInt *ghost_column;
    Mat             off_diagonal;

    PetscCall(MatMPIAIJGetSeqAIJ(A, NULL, &off_diagonal, &ghost_column));
    PetscCall(SellHipHaloUpdate(A->cmap, off_diagonal->cmap->n, ghost_column, &context->halo));
    context->assembled_since_halo = context->has_multiplied[false] = context->has_multiplied[true] = PETSC_FALSE;
  }
  *halo = context->halo;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The next two read or hand out a block, which must first hear of changes to the parent. */
static PetscErrorCode MatGetDiagonal_MPISellHip(Mat A, Vec diagonal)
{
  SellHipSpan    span = {.ranks = A->rmap->size};
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(MatMPISellHipGetBlocks(A, NULL, NULL));
  if (span.ranks > 1) (void)SellHipSpanBegin(&span);
  error = MatSellHipParentOps(A)->getdiagonal(A, diagonal);
  SellHipSpanEnd(&span);
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetDiagonalBlock_MPISellHip(Mat A, Mat *block)
{
  PetscFunctionBegin;
  if (A->assembled) PetscCall(MatMPISellHipGetBlocks(A, NULL, NULL));
  PetscCall(MatSellHipParentOps(A)->getdiagonalblock(A, block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatMPISellHipSetOps(struct _MatOps *ops)
{
  ops->getdiagonal      = MatGetDiagonal_MPISellHip;
  ops->getdiagonalblock = MatGetDiagonalBlock_MPISellHip;
}
