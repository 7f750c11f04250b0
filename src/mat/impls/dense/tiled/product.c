/* AB, AtB and ABt with a densetiled operand. None keeps anything between calls. */
#include "mat/impls/dense/tiled/product.h"

#include "mat/impls/dense/tiled/access.h"
#include "mat/impls/dense/tiled/arithmetic.h"
#include "mat/impls/dense/tiled/options.h"
#include "mat/impls/dense/tiled/result.h"
#include "mat/impls/dense/tiled/triple.h"

/* Under MPI, a rank holds this many entries of another's matrix at a time, or as many as its own share if more. */
enum { PANEL_ENTRIES = 1 << 20 };

typedef struct {
  Mat                 A, B, C; /* the local matrices */
  SellHipDenseOptions options;
  SellHipDensePlan    plan;
  MPI_Comm            comm;
  PetscMPIInt         size;
  PetscErrorCode      error; /* raised only at the end, since the other ranks wait for this one's messages */
} Product;

static void Multiply(Product *p, SellHipOperation of_a, SellHipOperation of_b, Mat A, Mat B, PetscScalar beta, Mat C)
{
  if (!p->error) p->error = MatTiledGemm(of_a, of_b, 1, A, B, beta, C, p->options, &p->plan);
}

static PetscInt PanelWidth(PetscInt rows, PetscInt columns, PetscMPIInt size)
{
  const int64_t entries = SellHipMin(SellHipMax(PANEL_ENTRIES, (int64_t)rows * columns / size), INT32_MAX);

  return (PetscInt)SellHipMax(1, entries / SellHipMax(rows, 1));
}

static PetscErrorCode GetColumns(Mat local, PetscInt first, PetscInt count, Mat *part)
{
  *part = local;
  if (count == local->cmap->n) return PETSC_SUCCESS;
  return MatDenseGetSubMatrix(local, 0, local->rmap->n, first, first + count, part);
}

static PetscErrorCode RestoreColumns(Mat local, Mat *part)
{
  return *part == local ? PETSC_SUCCESS : MatDenseRestoreSubMatrix(local, part);
}

/* Gives every rank the transpose of some columns of B, in which each rank's rows lie together. */
static PetscErrorCode GatherColumns(const Product *product, PetscLayout rows, PetscInt first, PetscInt count,
                                    Mat *panel)
{
  const PetscScalar *own    = NULL;
  PetscScalar       *all    = NULL;
  PetscMPIInt       *counts = NULL, *starts = NULL;
  PetscInt           leading = 0;

  PetscFunctionBegin;
  PetscCall(PetscMalloc2(product->size, &counts, product->size, &starts));
  for (PetscMPIInt rank = 0; rank < product->size; rank++) {
    PetscCall(PetscMPIIntCast(rows->range[rank] * count, &starts[rank]));
    PetscCall(PetscMPIIntCast((rows->range[rank + 1] - rows->range[rank]) * count, &counts[rank]));
  }
  PetscCall(MatCreateSeqDense(PETSC_COMM_SELF, count, rows->N, NULL, panel));
  PetscCall(MatDenseGetLDA(product->B, &leading));
  PetscCall(MatDenseGetArrayRead(product->B, &own));
  PetscCall(MatDenseGetArray(*panel, &all));
  for (PetscInt i = 0; i < rows->n; i++)
    for (PetscInt j = 0; j < count; j++)
      all[(size_t)(rows->rstart + i) * count + j] = own[(size_t)(first + j) * leading + i];
  PetscCallMPI(MPI_Allgatherv(MPI_IN_PLACE, 0, MPIU_SCALAR, all, counts, starts, MPIU_SCALAR, product->comm));
  PetscCall(MatDenseRestoreArray(*panel, &all));
  PetscCall(MatDenseRestoreArrayRead(product->B, &own));
  PetscCall(PetscFree2(counts, starts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Columns of B give the same columns of C in AB, and meet the same columns of A in ABt. */
static PetscErrorCode MultiplyByGathering(Product *p, PetscLayout rows_of_b, PetscBool transposed)
{
  const PetscInt columns = p->B->cmap->n, width = PanelWidth(rows_of_b->N, columns, p->size);
  const Mat      divided = transposed ? p->A : p->C;

  PetscFunctionBegin;
  for (PetscInt first = 0; first < PetscMax(columns, 1); first += width) {
    const PetscInt count = PetscMin(width, columns - first);
    Mat            panel = NULL, part = NULL;

    PetscCall(GatherColumns(p, rows_of_b, first, count, &panel));
    PetscCall(GetColumns(divided, first, count, &part));
    if (transposed) Multiply(p, SELLHIP_PLAIN, SELLHIP_PLAIN, part, panel, first ? 1 : 0, p->C);
    else Multiply(p, SELLHIP_PLAIN, SELLHIP_TRANSPOSE, p->A, panel, 0, part);
    PetscCall(RestoreColumns(divided, &part));
    PetscCall(MatDestroy(&panel));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Adds up the ranks' shares of some columns of C, and keeps this rank's rows. A rank that has failed adds NaN. */
static PetscErrorCode SumColumns(const Product *product, PetscLayout rows, PetscInt first, Mat share)
{
  PetscScalar *sums = NULL, *own = NULL;
  PetscInt     leading = 0, count = 0;
  PetscMPIInt  entries = 0;

  PetscFunctionBegin;
  PetscCall(PetscIntMultError(rows->N, share->cmap->n, &count));
  PetscCall(PetscMPIIntCast(count, &entries));
  PetscCall(MatDenseGetLDA(product->C, &leading));
  PetscCall(MatDenseGetArray(share, &sums));
  PetscCall(MatDenseGetArray(product->C, &own));
  for (PetscMPIInt i = 0; product->error && i < entries; i++) sums[i] = NAN;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, sums, entries, MPIU_SCALAR, MPIU_SUM, product->comm));
  for (PetscInt j = 0; j < share->cmap->n && rows->n; j++)
    PetscCall(PetscArraycpy(own + (size_t)(first + j) * leading, sums + (size_t)j * rows->N + rows->rstart, rows->n));
  PetscCall(MatDenseRestoreArray(product->C, &own));
  PetscCall(MatDenseRestoreArray(share, &sums));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyBySumming(Product *p, PetscLayout rows_of_c)
{
  /* A cannot be read while a part of it is handed out as B. */
  const PetscInt columns = p->B->cmap->n, width = p->A == p->B ? columns : PanelWidth(rows_of_c->N, columns, p->size);

  PetscFunctionBegin;
  for (PetscInt first = 0; first < columns; first += width) {
    const PetscInt count = PetscMin(width, columns - first);
    Mat            share = NULL, part = NULL;

    PetscCall(MatCreateSeqDense(PETSC_COMM_SELF, rows_of_c->N, count, NULL, &share));
    PetscCall(GetColumns(p->B, first, count, &part));
    Multiply(p, SELLHIP_TRANSPOSE, SELLHIP_PLAIN, p->A, part, 0, share);
    PetscCall(RestoreColumns(p->B, &part));
    PetscCall(SumColumns(p, rows_of_c, first, share));
    PetscCall(MatDestroy(&share));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductNumeric_DenseTiled(Mat C)
{
  const Mat            A = C->product->A, B = C->product->B;
  const MatProductType type    = C->product->type;
  Product              product = {.options = MatTiledProductOptions(A, B, C), .plan = {SELLHIP_RUN_NOTHING, 1}};

  PetscFunctionBegin;
  PetscCall(MatProductSetUpDense(C, MATDENSETILED));
  PetscCall(PetscObjectGetComm((PetscObject)C, &product.comm));
  PetscCallMPI(MPI_Comm_size(product.comm, &product.size));
  PetscCall(MatDenseGetLocalMatrix(A, &product.A));
  PetscCall(MatDenseGetLocalMatrix(B, &product.B));
  PetscCall(MatDenseGetLocalMatrix(C, &product.C));
  if (product.size == 1)
    Multiply(&product, type == MATPRODUCT_AtB ? SELLHIP_TRANSPOSE : SELLHIP_PLAIN,
             type == MATPRODUCT_ABt ? SELLHIP_TRANSPOSE : SELLHIP_PLAIN, product.A, product.B, 0, product.C);
  else if (type == MATPRODUCT_AtB) PetscCall(MultiplyBySumming(&product, C->rmap));
  else PetscCall(MultiplyByGathering(&product, B->rmap, (PetscBool)(type == MATPRODUCT_ABt)));
  PetscCall(product.error);
  if (MatIsDenseTiled(C)) MatTiled(C)->last_product = product.plan;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductSymbolic_DenseTiled(Mat C)
{
  PetscFunctionBegin;
  PetscCall(MatProductSetUpDense(C, MATDENSETILED));
  C->ops->productnumeric = MatProductNumeric_DenseTiled;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Has PETSc form the product of another type with a dense matrix, on the host. Without a result it only asks whether
   PETSc can. */
static PetscErrorCode MultiplyAsDense(const Mat_Product *product, Mat result, PetscBool *possible)
{
  const Mat ours[] = {product->A, product->B, result};
  Mat       plain[3], trial = NULL;

  PetscFunctionBegin;
  for (int i = 0; i < 3; i++) {
    plain[i] = ours[i];
    if (ours[i] && MatIsDenseTiled(ours[i]))
      PetscCall(MatTiledGetAlias(ours[i], i < 2 ? SELLHIP_READ : SELLHIP_WRITE, &plain[i]));
  }
  PetscCall(MatProductCreate(plain[0], plain[1], NULL, &trial));
  PetscCall(MatProductSetType(trial, product->type));
  PetscCall(MatProductSetFromOptions(trial));
  *possible = (PetscBool)(trial->ops->productsymbolic != NULL);
  if (result) {
    PetscCall(MatProductSymbolic(trial));
    PetscCall(MatProductNumeric(trial));
    PetscCall(MatCopy(trial, plain[2], SAME_NONZERO_PATTERN));
  }
  PetscCall(MatDestroy(&trial));
  for (int i = 0; i < 3; i++)
    if (plain[i] != ours[i]) PetscCall(MatTiledRestoreAlias(ours[i], i < 2 ? SELLHIP_READ : SELLHIP_WRITE, &plain[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductNumeric_AsDense(Mat C)
{
  PetscBool possible;

  PetscFunctionBegin;
  PetscCall(MatProductSetUpDense(C, MATDENSETILED));
  PetscCall(PetscInfo(C, "The product of %s and %s runs on the host\n", ((PetscObject)C->product->A)->type_name,
                      ((PetscObject)C->product->B)->type_name));
  PetscCall(MultiplyAsDense(C->product, C, &possible));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductSymbolic_AsDense(Mat C)
{
  PetscFunctionBegin;
  PetscCall(MatProductSetUpDense(C, MATDENSETILED));
  C->ops->productnumeric = MatProductNumeric_AsDense;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductSetFromOptions_DenseTiled(Mat C)
{
  const Mat_Product *product    = C->product;
  PetscBool          a_is_dense = PETSC_FALSE, b_is_dense = PETSC_FALSE, possible = PETSC_FALSE;

  PetscFunctionBegin;
  if (product->type != MATPRODUCT_AB && product->type != MATPRODUCT_AtB && product->type != MATPRODUCT_ABt) {
    PetscCall(MatProductSetFromOptions_TripleWithDense(C));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)product->A, &a_is_dense, MATSEQDENSE, MATMPIDENSE, ""));
  PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)product->B, &b_is_dense, MATSEQDENSE, MATMPIDENSE, ""));
  if (a_is_dense && b_is_dense) C->ops->productsymbolic = MatProductSymbolic_DenseTiled;
  else PetscCall(MultiplyAsDense(product, NULL, &possible));
  if (possible) C->ops->productsymbolic = MatProductSymbolic_AsDense;
  PetscFunctionReturn(PETSC_SUCCESS);
}
