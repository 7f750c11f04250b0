#include "mat/impls/dense/tiled/arithmetic.h"

#include "mat/impls/dense/tiled/access.h"
#include "mat/impls/dense/tiled/blas.h"
#include "mat/impls/dense/tiled/options.h"
#include "sys/log.h"

static const struct _MatOps *Parent(Mat A)
{
  return &MatTiled(A)->class->parent_ops;
}

static PetscErrorCode Account(Mat A, const SellHipGemm *gemm, SellHipDensePlan plan)
{
  PetscFunctionBegin;
  PetscCall(SellHipLogFlops(2.0 * gemm->m * gemm->n * gemm->k));
  PetscCall(SellHipLogWait());
  if (PetscLogPrintInfo)
    PetscCall(PetscInfo(A, "Product of %d x %d x %d: %s\n", gemm->m, gemm->n, gemm->k, SellHipDensePlanText(plan)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSize(Mat A)
{
  PetscFunctionBegin;
  PetscCheck(PetscMax(A->rmap->n, A->cmap->n) <= INT32_MAX - 16, PETSC_COMM_SELF, PETSC_ERR_INT_OVERFLOW,
             "A dense product takes fewer than 2^31 - 16 rows and columns on each rank: use more ranks");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatTiledGemm(SellHipOperation of_a, SellHipOperation of_b, PetscScalar alpha, Mat A, Mat B,
                            PetscScalar beta, Mat C, SellHipDenseOptions options, SellHipDensePlan *plan)
{
  SellHipDenseView views[] = {{.matrix = A, .access = SELLHIP_READ},
                              {.matrix = B, .access = SELLHIP_READ},
                              {.matrix = C, .access = beta == 0 ? SELLHIP_WRITE : SELLHIP_READ_WRITE}};
  SellHipGemm      gemm    = {.transposition = {of_a, of_b}, .alpha = alpha, .beta = beta};

  PetscFunctionBegin;
  for (int i = 0; i < SELLHIP_TENSORS; i++) PetscCall(CheckSize(views[i].matrix));
  PetscCall(SellHipDenseOpen(3, views));
  gemm.m                = (int)views[SELLHIP_C].rows;
  gemm.n                = (int)views[SELLHIP_C].columns;
  gemm.k                = (int)(of_a == SELLHIP_PLAIN ? views[SELLHIP_A].columns : views[SELLHIP_A].rows);
  gemm.input[SELLHIP_A] = views[SELLHIP_A].array;
  gemm.input[SELLHIP_B] = views[SELLHIP_B].array;
  gemm.output           = views[SELLHIP_C].array;
  for (int i = 0; i < SELLHIP_TENSORS; i++) gemm.leading[i] = (int)views[i].leading;
  PetscCall(SellHipDenseClose(3, views, MatTiledRunGemm(&gemm, options, plan)));
  PetscCall(Account(C, &gemm, *plan));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadTransposition(char letter, SellHipOperation *transposition)
{
  static const char letters[] = "NTCntc";

  PetscFunctionBegin;
  PetscCheck(letter && strchr(letters, letter), PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "'%c' is no transposition: use 'N', 'T' or 'C'", letter ? letter : '?');
  *transposition = (SellHipOperation)((strchr(letters, letter) - letters) % 3);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSequentialDense(Mat A, const char name[])
{
  PetscBool is_dense = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)A, MATSEQDENSE, &is_dense));
  PetscCheck(is_dense, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "%s must be seqdensetiled or seqdense; for an MPI matrix use MatMatMult() or MatDenseGetLocalMatrix()",
             name);
  PetscCheck(!A->factortype, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "%s must not be factored", name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatDenseTiledGemm(char transpose_a, char transpose_b, PetscScalar alpha, Mat A, Mat B, PetscScalar beta,
                                 Mat C)
{
  SellHipOperation of_a = SELLHIP_PLAIN, of_b = SELLHIP_PLAIN;
  SellHipDensePlan plan;
  PetscInt         m, k_of_a, k_of_b, n;

  PetscFunctionBegin;
  PetscCheck(A && B && C, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "A, B and C must all be matrices");
  PetscValidHeaderSpecific(A, MAT_CLASSID, 4);
  PetscValidHeaderSpecific(B, MAT_CLASSID, 5);
  PetscValidHeaderSpecific(C, MAT_CLASSID, 7);
  PetscCheck(C != A && C != B, PETSC_COMM_SELF, PETSC_ERR_ARG_IDN, "C must be a different matrix from A and B");
  PetscCall(ReadTransposition(transpose_a, &of_a));
  PetscCall(ReadTransposition(transpose_b, &of_b));
  PetscCall(CheckSequentialDense(A, "A"));
  PetscCall(CheckSequentialDense(B, "B"));
  PetscCall(CheckSequentialDense(C, "C"));
  m      = (of_a == SELLHIP_PLAIN ? A->rmap : A->cmap)->n;
  k_of_a = (of_a == SELLHIP_PLAIN ? A->cmap : A->rmap)->n;
  k_of_b = (of_b == SELLHIP_PLAIN ? B->rmap : B->cmap)->n;
  n      = (of_b == SELLHIP_PLAIN ? B->cmap : B->rmap)->n;
  PetscCheck(k_of_a == k_of_b && m == C->rmap->n && n == C->cmap->n, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "op(A) is %" PetscInt_FMT " x %" PetscInt_FMT " and op(B) %" PetscInt_FMT " x %" PetscInt_FMT
             ", which do not multiply to C's %" PetscInt_FMT " x %" PetscInt_FMT,
             m, k_of_a, k_of_b, n, C->rmap->n, C->cmap->n);
  PetscCall(MatTiledGemm(of_a, of_b, alpha, A, B, beta, C, MatTiledProductOptions(A, B, C), &plan));
  if (MatIsDenseTiled(C)) MatTiled(C)->last_product = plan;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* y = op(A) x + addend. A view of our own matrix holds nothing, so a failure to open the vectors may leave it open. */
static PetscErrorCode MultiplyVector(SellHipOperation of_a, Mat A, Vec x, Vec addend, Vec y)
{
  SellHipDenseView matrix    = {.matrix = A, .access = SELLHIP_READ};
  SellHipVecView   vectors[] = {{.vector = x, .access = SELLHIP_READ},
                                {.vector = y, .access = addend ? SELLHIP_READ_WRITE : SELLHIP_WRITE}};
  const int        m         = (int)(of_a == SELLHIP_PLAIN ? A->rmap : A->cmap)->n;
  const int        k         = (int)(of_a == SELLHIP_PLAIN ? A->cmap : A->rmap)->n;
  SellHipGemm      gemm;

  PetscFunctionBegin;
  PetscCall(CheckSize(A));
  PetscCall(SellHipDenseOpen(1, &matrix));
  if (addend && addend != y) PetscCall(VecCopy(addend, y));
  PetscCall(SellHipVecsOpen(2, vectors));
  gemm = (SellHipGemm){.m             = m,
                       .n             = 1,
                       .k             = k,
                       .transposition = {of_a, SELLHIP_PLAIN},
                       .input         = {matrix.array, vectors[0].array},
                       .output        = vectors[1].array,
                       .leading       = {(int)matrix.leading, PetscMax(k, 1), PetscMax(m, 1)},
                       .alpha         = 1,
                       .beta          = addend ? 1 : 0};
  PetscCall(SellHipVecsClose(2, vectors, MatTiledRunGemm(&gemm, MatTiled(A)->options, &MatTiled(A)->last_product)));
  PetscCall(SellHipDenseClose(1, &matrix, SELLHIP_OK));
  PetscCall(Account(A, &gemm, MatTiled(A)->last_product));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMult_SeqDenseTiled(Mat A, Vec x, Vec y)
{
  return MultiplyVector(SELLHIP_PLAIN, A, x, NULL, y);
}

static PetscErrorCode MatMultAdd_SeqDenseTiled(Mat A, Vec x, Vec addend, Vec y)
{
  return MultiplyVector(SELLHIP_PLAIN, A, x, addend, y);
}

static PetscErrorCode MatMultTranspose_SeqDenseTiled(Mat A, Vec x, Vec y)
{
  return MultiplyVector(SELLHIP_TRANSPOSE, A, x, NULL, y);
}

static PetscErrorCode MatMultTransposeAdd_SeqDenseTiled(Mat A, Vec x, Vec addend, Vec y)
{
  return MultiplyVector(SELLHIP_TRANSPOSE, A, x, addend, y);
}

static PetscErrorCode MatMultHermitianTranspose_SeqDenseTiled(Mat A, Vec x, Vec y)
{
  return MultiplyVector(SELLHIP_HERMITIAN_TRANSPOSE, A, x, NULL, y);
}

static PetscErrorCode MatMultHermitianTransposeAdd_SeqDenseTiled(Mat A, Vec x, Vec addend, Vec y)
{
  return MultiplyVector(SELLHIP_HERMITIAN_TRANSPOSE, A, x, addend, y);
}

/* Y = alpha X, or Y += alpha X. X may be Y, or NULL for 0. */
static PetscErrorCode Assign(Mat Y, PetscScalar alpha, Mat X, bool add)
{
  const PetscInt   count   = X && X != Y ? 2 : 1;
  SellHipDenseView views[] = {{.matrix = Y, .access = add || X == Y ? SELLHIP_READ_WRITE : SELLHIP_WRITE},
                              {.matrix = X, .access = SELLHIP_READ}};
  SellHipBlockCopy block;

  PetscFunctionBegin;
  PetscCall(SellHipDenseOpen(count, views));
  block = (SellHipBlockCopy){views[0].array,   X ? views[count - 1].array : NULL,
                             views[0].leading, views[count - 1].leading,
                             views[0].rows,    views[0].columns};
  PetscCall(SellHipDenseClose(count, views, SellHipDeviceCurrent()->backend->dense->assign_block(&block, &alpha, add)));
  PetscCall(SellHipLogFlops((double)Y->rmap->n * Y->cmap->n * (add + (alpha != 1))));
  PetscCall(SellHipLogWait());
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* These four run where the entries are, so that they never cause a transfer that could be avoided. */

static PetscErrorCode MatZeroEntries_SeqDenseTiled(Mat A)
{
  return MatTiledIsOnDevice(A) ? Assign(A, 1, NULL, false) : Parent(A)->zeroentries(A);
}

static PetscErrorCode MatScale_SeqDenseTiled(Mat A, PetscScalar alpha)
{
  return MatTiledIsOnDevice(A) ? Assign(A, alpha, A, false) : Parent(A)->scale(A, alpha);
}

static PetscErrorCode MatAXPY_SeqDenseTiled(Mat Y, PetscScalar alpha, Mat X, MatStructure structure)
{
  if (MatTiledIsOnlyOnDevice(X) || MatTiledIsOnDevice(Y)) return Assign(Y, alpha, X, true);
  return Parent(Y)->axpy(Y, alpha, X, structure);
}

static PetscErrorCode MatCopy_SeqDenseTiled(Mat X, Mat Y, MatStructure structure)
{
  PetscBool is_dense = PETSC_FALSE;
  Mat       from     = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)Y, MATSEQDENSE, &is_dense));
  if (is_dense) { /* the parent would copy between the two types row by row */
    PetscCall(MatTiledGetAlias(X, SELLHIP_READ, &from));
    PetscCall(Parent(X)->copy(from, Y, structure));
    PetscCall(MatTiledRestoreAlias(X, SELLHIP_READ, &from));
  } else if (MatTiledIsOnDevice(X) && MatIsDenseTiled(Y) && Y->ops->copy == X->ops->copy) {
    PetscCheck(X->rmap->n == Y->rmap->n && X->cmap->n == Y->cmap->n, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
               "A copy needs matrices of the same local sizes");
    PetscCall(Assign(Y, 1, X, false));
    PetscCall(MatAssemblyBegin(Y, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(Y, MAT_FINAL_ASSEMBLY));
  } else PetscCall(Parent(X)->copy(X, Y, structure));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatTiledInstallArithmetic(Mat A)
{
  A->ops->mult                      = MatMult_SeqDenseTiled;
  A->ops->multadd                   = MatMultAdd_SeqDenseTiled;
  A->ops->multtranspose             = MatMultTranspose_SeqDenseTiled;
  A->ops->multtransposeadd          = MatMultTransposeAdd_SeqDenseTiled;
  A->ops->multhermitiantranspose    = MatMultHermitianTranspose_SeqDenseTiled;
  A->ops->multhermitiantransposeadd = MatMultHermitianTransposeAdd_SeqDenseTiled;
  A->ops->zeroentries               = MatZeroEntries_SeqDenseTiled;
  A->ops->scale                     = MatScale_SeqDenseTiled;
  A->ops->axpy                      = MatAXPY_SeqDenseTiled;
  A->ops->copy                      = MatCopy_SeqDenseTiled;
}
