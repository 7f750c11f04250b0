#include "mat/product/spmm.h"

#include "mat/impls/dense/tiled/access.h"
#include "sys/log.h"
#include "comm/shortage.h"
#include "mat/impls/sell/mpisellhip.h"
#include "mat/impls/sell/options.h"
#include "mat/impls/sell/seqsellhip.h"

/* Whether x is better copied so that its rows lie together. In place, a block of threads moves 32 bytes of each column
   for each sector that its rows touch; the copy moves 8 bytes for each entry, and costs a pass over x. Rows are
   sampled, and sectors counted in a hash table that errs a little low. */
static bool ColumnsScatter(const SellHipCsrView *csr)
{
  enum { SAMPLES = 16, ROWS = 128, MOST_ENTRIES = 2048, HASH_BITS = 14 };
  double entries = 0, sectors = 0;

  for (int64_t sample = 0; sample < SAMPLES && sample * ROWS < csr->rows; sample++) {
    const int64_t      row   = csr->rows > SAMPLES * ROWS ? csr->rows * (sample * 618 % 1000) / 1000 : sample * ROWS;
    const SellHipIndex first = csr->row_start[row];
    const int64_t      count = SellHipMin(csr->row_start[SellHipMin(row + ROWS, csr->rows)] - first, MOST_ENTRIES);
    bool               seen[1 << HASH_BITS] = {0};

    for (int64_t k = first; k < first + count; k++) {
      bool *const mark = &seen[(uint32_t)(csr->column[k] * sizeof(PetscScalar) / 32) * 2654435761u >> (32 - HASH_BITS)];

      sectors += !*mark;
      *mark = true;
    }
    entries += (double)count;
  }
  return sectors * csr->entries > entries * (0.3 * csr->entries + 1.5 * csr->columns);
}

static SellHipStatus ZeroBlock(SellHipBlock y, size_t rows, int columns)
{
  if (y.row_stride > 1) return SellHipZero(y.array, rows * (size_t)columns * sizeof(PetscScalar));
  for (int j = 0; j < columns; j++) SellHipTry(SellHipZero(SellHipBlockEntry(y, 0, j), rows * sizeof(PetscScalar)));
  return SELLHIP_OK;
}

SellHipStatus SellHipMultiplyBlock(const SellHipMatMirror *mirror, SellHipSpmm product)
{
  product.pack = product.pack || mirror->sell.popular;
  /* No kernel visits the empty rows that the layout leaves out. */
  if (!product.add && mirror->sell.rows < mirror->rows)
    SellHipTry(ZeroBlock(product.y, (size_t)mirror->rows, product.columns));
  if (mirror->sell.rows == 0 || product.columns == 0) return SELLHIP_OK;
  return SellHipDeviceCurrent()->backend->spmm->multiply(&mirror->sell, &mirror->plan, &product);
}

/* Everything that can fail on one rank alone, before the exchange. */
static PetscErrorCode Prepare(Mat A, SellHipDenseView views[], SellHipSpmmOperands *operands)
{
  const SellHipSettings *settings;
  Mat                    diagonal = A, off_diagonal = NULL;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetSettings(A, &settings));
  if (MatSellHipIsParallel(A)) {
    PetscCall(MatMPISellHipGetBlocks(A, &diagonal, &off_diagonal));
    PetscCall(MatSeqSellHipGetMirror(off_diagonal, (PetscBool)operands->transposed, &operands->off_diagonal));
  }
  PetscCall(MatSeqSellHipGetMirror(diagonal, (PetscBool)operands->transposed, &operands->diagonal));
  PetscCall(SellHipDenseOpen(2, views));
  operands->x = (SellHipBlock){views[0].array, 1, views[0].leading};
  operands->y = (SellHipBlock){views[1].array, 1, views[1].leading};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUpResult(Mat C)
{
  const Mat_Product *product = C->product;
  const PetscLayout  summed  = product->type == MATPRODUCT_AB ? product->A->cmap : product->A->rmap;
  PetscBool          alike   = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MatProductSetUpDense(C, MatIsDenseTiled(product->B) ? MATDENSETILED : MATDENSE));
  PetscCall(PetscLayoutCompare(summed, product->B->rmap, &alike));
  PetscCheck(alike, PetscObjectComm((PetscObject)C), PETSC_ERR_ARG_SIZ,
             "The dense matrix's rows must be divided among the ranks as the sparse matrix's %s are",
             product->type == MATPRODUCT_AB ? "columns" : "rows");
  PetscCheck(C->cmap->N <= INT32_MAX - 1, PetscObjectComm((PetscObject)C), PETSC_ERR_INT_OVERFLOW,
             "The dense matrix has 2^31 columns or more: multiply a part at a time");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyLocalRows(Mat C, bool pack)
{
  const Mat           A = C->product->A, B = C->product->B;
  SellHipDenseView    views[] = {{.matrix = B, .access = SELLHIP_READ}, {.matrix = C, .access = SELLHIP_WRITE}};
  SellHipSpmmOperands p = {.pack = pack, .columns = (int)B->cmap->N, .transposed = C->product->type == MATPRODUCT_AtB};
  SellHipHalo         halo = NULL;
  PetscErrorCode      error;
  SellHipStatus       status;

  PetscFunctionBegin;
  if (MatSellHipIsParallel(A)) PetscCall(MatMPISellHipGetHalo(A, &halo));
  error  = Prepare(A, views, &p);
  status = error ? SELLHIP_DEVICE_FAILURE : SELLHIP_OK;
  if (halo && p.columns) PetscCall(SellHipMultiplyBlockInParallel(halo, &p, &status));
  else if (!status) status = SellHipMultiplyBlock(p.diagonal, SellHipDiagonalProduct(&p));
  PetscCall(error);
  PetscCall(SellHipDenseClose(2, views, status));
  PetscCall(SellHipLogFlops(2.0 * p.columns * ((double)p.diagonal->entries + (halo ? p.off_diagonal->entries : 0))));
  PetscCall(SellHipLogWait());
  PetscCall(PetscInfo(
      C, "%d columns, read %s%s\n", p.columns, pack || p.diagonal->sell.popular ? "from a copy by rows" : "in place",
      MatIsDenseTiled(B) || SellHipDeviceIsHost() ? "" : "; the type densetiled would save two transfers"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(Mat C, bool pack)
{
  PetscFunctionBegin;
  PetscCall(SetUpResult(C));
  PetscCall(SellHipShareFailure(PetscObjectComm((PetscObject)C), MultiplyLocalRows(C, pack)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductNumeric_SellHip_Dense(Mat C)
{
  return Multiply(C, false);
}

static PetscErrorCode MatProductNumeric_SellHip_PackedDense(Mat C)
{
  return Multiply(C, true);
}

/* The transpose of a matrix whose columns scatter is taken to be alike. */
static PetscErrorCode MatProductSymbolic_SellHip_Dense(Mat C)
{
  Mat            local = C->product->A;
  SellHipCsrView csr   = {0};
  bool           pack;

  PetscFunctionBegin;
  PetscCall(SetUpResult(C));
  PetscCall(SellHipUseDevice());
  if (MatSellHipIsParallel(local)) PetscCall(MatMPIAIJGetSeqAIJ(C->product->A, &local, NULL, NULL));
  PetscCall(MatSeqAIJGetSellHipCsr(local, &csr));
  pack                   = !SellHipDeviceIsHost() && C->cmap->N > 2 && ColumnsScatter(&csr);
  C->ops->productnumeric = pack ? MatProductNumeric_SellHip_PackedDense : MatProductNumeric_SellHip_Dense;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductSetFromOptions_SellHip_Dense(Mat C)
{
  const Mat_Product *product   = C->product;
  PetscBool          is_sparse = PETSC_FALSE, is_plain = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(MatProductSetFromOptions_TripleWithDense(C));
  if (product->type != MATPRODUCT_AB && product->type != MATPRODUCT_AtB) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatIsSellHip(product->A, &is_sparse));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)product->B, &is_plain, MATSEQDENSE, MATMPIDENSE, ""));
  if (is_sparse && !MatSellHipIsBoundToCpu(product->A) && (is_plain || MatIsDenseTiled(product->B)))
    C->ops->productsymbolic = MatProductSymbolic_SellHip_Dense;
  PetscFunctionReturn(PETSC_SUCCESS);
}
