/* Products of a parallel matrix. The mirrors are its two blocks'. */
#include "mat/impls/sell/mpisellhip.h"

#include "mat/impls/sell/changes.h"
#include "mat/impls/sell/options.h"
#include "mat/impls/sell/seqsellhip.h"
#include "mat/impls/sell/type.h"
#include "mat/impls/sell/operands.h"
#include "mat/impls/sell/seq/multiply.h"
#include "sys/log.h"
#include "comm/shortage.h"

typedef struct {
  const SellHipMatMirror *diagonal, *off_diagonal;
  SellHipHalo             halo;
  bool                    conjugate;
  const PetscScalar      *x, *addend;
  PetscScalar            *y;
} Product;

/* MPIAIJ makes new blocks of type seqaij in many places, and changes the entries of old ones directly. */
static PetscErrorCode AdoptBlock(Mat block, const Mat_SellHip *parent, SellHipChange parent_change)
{
  PetscBool is_sellhip;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(block, &is_sellhip));
  if (!is_sellhip) PetscCall(MatConvert_AIJ_SellHip(block, MATSEQAIJSELLHIP, MAT_INPLACE_MATRIX, &block));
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
  PetscCall(AdoptBlock(blocks[0], context, change));
  PetscCall(AdoptBlock(blocks[1], context, change));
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
    context->assembled_since_halo = PETSC_FALSE;
  }
  *halo = context->halo;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Everything before the exchange that can fail on one rank alone. */
static PetscErrorCode Prepare(Mat A, PetscBool transposed, SellHipVecView views[], Product *product)
{
  const SellHipSettings *settings;
  Mat                    diagonal = NULL, off_diagonal = NULL;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetSettings(A, &settings));
  PetscCall(MatMPISellHipGetBlocks(A, &diagonal, &off_diagonal));
  PetscCall(MatSeqSellHipGetMirror(diagonal, transposed, &product->diagonal));
  PetscCall(MatSeqSellHipGetMirror(off_diagonal, transposed, &product->off_diagonal));
  PetscCall(SellHipVecsOpen(SELLHIP_PRODUCT_VECTORS, views));
  product->x      = views[SELLHIP_X].array;
  product->addend = SellHipAddendArray(views);
  product->y      = views[SELLHIP_Y].array;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyPlain(const Product *p, SellHipStatus *status)
{
  PetscFunctionBegin;
  PetscCall(SellHipHaloFetchBegin(p->halo, p->x, status));
  if (!*status) *status = SellHipMatMirrorMultiply(p->diagonal, false, p->x, p->addend, p->y);
  PetscCall(SellHipHaloFetchEnd(p->halo, status));
  if (!*status) *status = SellHipMatMirrorMultiply(p->off_diagonal, false, SellHipHaloGhosts(p->halo), p->y, p->y);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyTransposed(const Product *p, SellHipStatus *status)
{
  PetscFunctionBegin;
  if (!*status)
    *status = SellHipMatMirrorMultiply(p->off_diagonal, p->conjugate, p->x, NULL, SellHipHaloGhosts(p->halo));
  PetscCall(SellHipHaloReturnBegin(p->halo, status));
  if (!*status) *status = SellHipMatMirrorMultiply(p->diagonal, p->conjugate, p->x, p->addend, p->y);
  PetscCall(SellHipHaloReturnEnd(p->halo, p->y, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(Mat A, SellHipOperation operation, Vec x, Vec addend, Vec y)
{
  const PetscBool transposed = (PetscBool)(operation != SELLHIP_PLAIN);
  Product         product    = {.conjugate = operation == SELLHIP_HERMITIAN_TRANSPOSE};
  SellHipVecView  views[SELLHIP_PRODUCT_VECTORS];
  PetscErrorCode  error;
  SellHipStatus   status;

  PetscFunctionBegin;
  PetscCall(MatMPISellHipGetHalo(A, &product.halo));
  SellHipListOperands(x, addend, y, views);
  /* The other ranks wait for this one's messages, so its failure is raised after the exchange. */
  error  = Prepare(A, transposed, views, &product);
  status = error ? SELLHIP_DEVICE_FAILURE : SELLHIP_OK;
  PetscCall(transposed ? MultiplyTransposed(&product, &status) : MultiplyPlain(&product, &status));
  PetscCall(error);
  PetscCall(SellHipVecsClose(SELLHIP_PRODUCT_VECTORS, views, status));
  PetscCall(SellHipLogFlops(SellHipMatMirrorFlops(product.diagonal, addend) +
                            SellHipMatMirrorFlops(product.off_diagonal, 1)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatMPISellHipMultiply(Mat A, SellHipOperation operation, Vec x, Vec addend, Vec y)
{
  SellHipSpan    span    = {.ranks = A->rmap->size};
  Mat_SellHip   *context = NULL;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  if (span.ranks > 1) (void)SellHipSpanBegin(&span);
  error = Multiply(A, operation, x, addend, y);
  SellHipSpanEnd(&span);
  PetscCall(SellHipHaloFinishProduct(context->halo, (PetscBool)(operation != SELLHIP_PLAIN), error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The next three read or hand out a block, which must first hear of changes to the parent. */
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

static PetscErrorCode MatSOR_MPISellHip(Mat A, Vec b, PetscReal omega, MatSORType type, PetscReal shift,
                                        PetscInt iterations, PetscInt local_iterations, Vec x)
{
  PetscFunctionBegin;
  PetscCall(MatMPISellHipGetBlocks(A, NULL, NULL));
  PetscCall(MatSellHipParentOps(A)->sor(A, b, omega, type, shift, iterations, local_iterations, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatMPISellHipSetOps(struct _MatOps *ops)
{
  ops->getdiagonal      = MatGetDiagonal_MPISellHip;
  ops->getdiagonalblock = MatGetDiagonalBlock_MPISellHip;
  ops->sor              = MatSOR_MPISellHip;
}
