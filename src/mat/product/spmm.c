#include "mat/product/spmm.h"

#include "comm/shortage.h"
#include "mat/impls/dense/tiled/access.h"
#include "mat/impls/dense/tiled/result.h"
#include "mat/impls/dense/tiled/triple.h"
#include "mat/impls/sell/mpisellhip.h"
#include "mat/impls/sell/mult.h"
#include "mat/impls/sell/seqsellhip.h"
#include "sys/log.h"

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

/* The other ranks wait for this one's messages, so a failure to prepare is raised after the exchange. */
static PetscErrorCode MultiplyLocalRows(Mat C, bool pack)
{
  const Mat             A = C->product->A, B = C->product->B;
  SellHipDenseView      views[] = {{.matrix = B, .access = SELLHIP_READ}, {.matrix = C, .access = SELLHIP_WRITE}};
  SellHipOperator       mirrors = {.is_transposed = (PetscBool)(C->product->type == MATPRODUCT_AtB)};
  SellHipMultiplication product = {.columns = (int)B->cmap->N, .pack = pack};
  PetscErrorCode        error;
  SellHipStatus         status;

  PetscFunctionBegin;
  if (MatSellHipIsParallel(A)) PetscCall(MatMPISellHipGetHalo(A, &mirrors.halo));
  error = MatSellHipGetMirrors(A, &mirrors);
  if (!error) error = SellHipDenseOpen(2, views);
  status    = error ? SELLHIP_DEVICE_FAILURE : SELLHIP_OK;
  product.x = (SellHipBlock){views[0].array, 1, views[0].leading};
  product.y = (SellHipBlock){views[1].array, 1, views[1].leading};
  PetscCall(SellHipOperatorMultiply(&mirrors, &product, &status));
  PetscCall(error);
  PetscCall(SellHipDenseClose(2, views, status));
  PetscCall(SellHipLogFlops(product.columns * SellHipOperatorFlops(&mirrors, true)));
  PetscCall(SellHipLogWait());
  PetscCall(PetscInfo(
      C, "%d columns, read %s%s\n", product.columns, pack || mirrors.own->popular ? "from a copy by rows" : "in place",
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
  PetscCall(MatSeqAIJGetHostCsr(local, &csr));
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
