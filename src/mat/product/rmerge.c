/* The symbolic and numeric passes of MatProduct. */
#include "mat/product/rmerge.h"

#include "mat/product/result.h"
#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/type.h"
#include "mat/impls/sell/loan.h"
#include "comm/shortage.h"

/* Tells a matrix and its pattern from any other. */
typedef struct {
  PetscObjectId    id, block_id;
  PetscObjectState nonzerostate;
} Stamp;

/* Older PETSc gives a destructor the context, and newer its address. Through `self` the two read alike. */
typedef struct RMerge {
  struct RMerge *self;
  PetscBool      by_vendor;
  Chain          chain;
  Result        *result;         /* NULL until the chain's symbolic pass has succeeded */
  Stamp          stamps[4];      /* of C and the factors */
  SellHipLoan    loan;           /* of C's values */
  int            past_shortages; /* when the chain was made; after another it may hold spilled memory */
} RMerge;

static PetscErrorCode RMergeReset(RMerge *rmerge)
{
  PetscFunctionBegin;
  SellHipLoanWithdraw(&rmerge->loan);
  PetscCall(ChainDestroy(&rmerge->chain));
  PetscCall(ResultDestroy(&rmerge->result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductDestroy_RMerge(void *context)
{
  RMerge *rmerge = *(RMerge **)context;

  PetscFunctionBegin;
  PetscCall(RMergeReset(rmerge));
  PetscCall(PetscFree(rmerge));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunSymbolicStages(MPI_Comm comm, Mat home, RMerge *rmerge)
{
  Stage *const last = rmerge->chain.last;

  PetscFunctionBegin;
  for (Stage *stage = rmerge->chain.first; stage != last; stage = stage->next) {
    const SellHipProduct *product = StageGetProduct(stage);

    PetscCall(SellHipShareFailure(comm, stage->ops->symbolic(stage)));
    /* The vendor's library reads values even here. */
    if (rmerge->by_vendor && stage->ops->numeric && !(product && product->by_vendor))
      PetscCall(SellHipShareFailure(comm, stage->ops->numeric(stage)));
  }
  PetscCall(SellHipShareFailure(comm, StageCountProduct(last)));
  PetscCall(SellHipShareFailure(comm, ResultCreate(last, home, &rmerge->result)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A failure leaves nothing on the device. */
static PetscErrorCode FormPattern(Mat C, const Expression *expression, Mat home, RMerge *rmerge)
{
  const MPI_Comm comm = PetscObjectComm((PetscObject)C);
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(RMergeReset(rmerge));
  PetscCall(SellHipShareFailure(comm, SellHipUseDevice()));
  rmerge->past_shortages = SellHipPastShortages();
  error                  = ChainCreate(expression, rmerge->by_vendor, &rmerge->chain);
  if (!error) error = RunSymbolicStages(comm, home, rmerge);
  if (error) PetscCall(RMergeReset(rmerge));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A wrapper shows nothing of changes to the matrix inside it. A new COO pattern gives an MPI matrix new blocks, and may
   leave its nonzero state as it was. */
static PetscErrorCode GetStamp(Mat operand, Stamp *stamp)
{
  PetscBool is_maij, is_transpose, is_parallel = PETSC_FALSE;
  Mat       A = operand, block;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)operand, &is_maij, MATSEQMAIJ, MATMPIMAIJ, ""));
  PetscCall(PetscObjectTypeCompare((PetscObject)operand, MATTRANSPOSEVIRTUAL, &is_transpose));
  if (is_maij) PetscCall(MatMAIJGetAIJ(operand, &A));
  if (is_transpose) PetscCall(MatTransposeGetMat(operand, &A));
  block = A;
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)A, MATMPIAIJ, &is_parallel));
  if (is_parallel) PetscCall(MatMPIAIJGetSeqAIJ(A, &block, NULL, NULL));
  *stamp = (Stamp){((PetscObject)operand)->id, ((PetscObject)block)->id, A->nonzerostate};
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets `has_changed` if any stamp has. */
static PetscErrorCode RenewStamps(Mat C, const Expression *expression, RMerge *rmerge, int *has_changed)
{
  PetscFunctionBegin;
  for (int i = 0; i <= expression->count; i++) {
    Stamp *const now = &rmerge->stamps[i];
    const Stamp  old = *now;

    PetscCall(GetStamp(i ? expression->factors[i - 1].matrix : C, now));
    if (now->id != old.id || now->block_id != old.block_id || now->nonzerostate != old.nonzerostate) *has_changed = 1;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckShape(Mat C, const Expression *expression)
{
  PetscBool rows_agree, columns_agree;

  PetscFunctionBegin;
  PetscCall(PetscLayoutCompare(C->rmap, FactorRows(expression->factors[0]), &rows_agree));
  PetscCall(PetscLayoutCompare(C->cmap, FactorColumns(expression->factors[expression->count - 1]), &columns_agree));
  PetscCheck(rows_agree && columns_agree, PetscObjectComm((PetscObject)C), PETSC_ERR_ARG_SIZ,
             "The matrix that is reused has other sizes than the product. Form it anew with MAT_INITIAL_MATRIX");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An operand may have been replaced, or C edited. Finding the pattern again is cheap, and shows whether C still fits. */
static PetscErrorCode FollowPatterns(Mat C, const Expression *expression, RMerge *rmerge)
{
  const MPI_Comm comm            = PetscObjectComm((PetscObject)C);
  int            is_stale        = !rmerge->result || rmerge->past_shortages != SellHipPastShortages();
  PetscBool      has_lost_arrays = PETSC_FALSE;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(RenewStamps(C, expression, rmerge, &is_stale));
  if (!is_stale) PetscCall(ResultHasLostArrays(rmerge->result, C, &has_lost_arrays));
  is_stale |= has_lost_arrays;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &is_stale, 1, MPI_INT, MPI_MAX, comm));
  if (!is_stale) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscInfo(C, "An operand or a pattern has changed, so the symbolic pass runs again\n"));
  PetscCall(RMergeReset(rmerge));
  PetscCall(CheckShape(C, expression));
  PetscCall(FormPattern(C, expression, NULL, rmerge));
  error = SellHipShareFailure(comm, ResultCheckFits(rmerge->result, C));
  if (error) PetscCall(RMergeReset(rmerge));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FormValues(Mat C, const Expression *expression)
{
  const MPI_Comm comm   = PetscObjectComm((PetscObject)C);
  RMerge        *rmerge = C->product->data;

  PetscFunctionBegin;
  SellHipLoanWithdraw(&rmerge->loan);
  PetscCall(FollowPatterns(C, expression, rmerge));
  for (Stage *stage = rmerge->chain.first; stage; stage = stage->next)
    if (stage->ops->numeric) PetscCall(SellHipShareFailure(comm, stage->ops->numeric(stage)));
  PetscCall(SellHipShareFailure(comm, ResultFetchValues(rmerge->result, rmerge->chain.last)));
  PetscCall(ResultSetValues(rmerge->result, C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckHasPlan(Mat C)
{
  PetscFunctionBegin;
  PetscCheck(C->product && C->product->data, PetscObjectComm((PetscObject)C), PETSC_ERR_ORDER,
             "The product has been cleared. Call MatProductSymbolic() first");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only MatProductNumeric() hands C to the program, and it raises C's state once more before it returns. */
static PetscErrorCode LendValues(Mat C)
{
  RMerge *rmerge = C->product->data;

  PetscFunctionBegin;
  if (rmerge->result->is_in_mat)
    PetscCall(SellHipLoanOffer(&rmerge->loan, C, ((PetscObject)C)->state + 1, rmerge->chain.last->matrix.value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductNumeric_RMerge(Mat C)
{
  const Mat_Product *product    = C->product;
  const Expression   expression = ExpressionOf(product->type, product->A, product->B, product->C);

  PetscFunctionBegin;
  PetscCall(CheckHasPlan(C));
  PetscCall(FormValues(C, &expression));
  PetscCall(LendValues(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's composite algorithms come in by the older methods, with operands whose arrays they may have written to. */
static PetscErrorCode FormValuesOfPair(MatProductType type, Mat A, Mat B, Mat C)
{
  const Expression expression = ExpressionOf(type, A, B, NULL);

  PetscFunctionBegin;
  PetscCall(CheckHasPlan(C));
  ChainForgetValues(&((RMerge *)C->product->data)->chain);
  PetscCall(FormValues(C, &expression));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMatMultNumeric_RMerge(Mat A, Mat B, Mat C)
{
  return FormValuesOfPair(MATPRODUCT_AB, A, B, C);
}

static PetscErrorCode MatTransposeMatMultNumeric_RMerge(Mat A, Mat B, Mat C)
{
  return FormValuesOfPair(MATPRODUCT_AtB, A, B, C);
}

static PetscErrorCode MatMatTransposeMultNumeric_RMerge(Mat A, Mat B, Mat C)
{
  return FormValuesOfPair(MATPRODUCT_ABt, A, B, C);
}

/* The figures are the first rank's. */
static PetscErrorCode MatProductView_RMerge(Mat C, PetscViewer viewer)
{
  const RMerge *rmerge = C->product->data;
  char          text[256];
  PetscBool     is_ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  if (!is_ascii || C->product->destroy != MatProductDestroy_RMerge || !rmerge->result)
    PetscFunctionReturn(PETSC_SUCCESS);
  ChainDescribe(&rmerge->chain, rmerge->by_vendor, text, sizeof(text));
  PetscCall(PetscViewerASCIIPrintf(viewer, "sellhip product: %s\n", text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Makes C an AIJ matrix of the product's sizes. */
static PetscErrorCode SetShape(Mat C, const Expression *expression, PetscBool *is_parallel)
{
  const PetscLayout rows    = FactorRows(expression->factors[0]);
  const PetscLayout columns = FactorColumns(expression->factors[expression->count - 1]);

  PetscFunctionBegin;
  PetscCall(PetscStrbeginswith(((PetscObject)expression->factors[1].matrix)->type_name, "mpi", is_parallel));
  PetscCall(MatSetSizes(C, rows->n, columns->n, rows->N, columns->N));
  if (rows->bs > 1 || columns->bs > 1) PetscCall(MatSetBlockSizes(C, PetscMax(rows->bs, 1), PetscMax(columns->bs, 1)));
  PetscCall(MatSetType(C, *is_parallel ? MATMPIAIJ : MATSEQAIJ));
  C->ops->productsymbolic = MatProductSymbolic_RMerge; /* which a new type clears */
  PetscCall(PetscLayoutSetUp(C->rmap));
  PetscCall(PetscLayoutSetUp(C->cmap));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* C is sellhip if any factor is. */
static PetscErrorCode InheritType(Mat C, const Expression *expression)
{
  PetscBool is_sellhip = PETSC_FALSE;

  PetscFunctionBegin;
  for (int i = 0; i < expression->count && !is_sellhip; i++)
    PetscCall(MatIsSellHip(expression->factors[i].matrix, &is_sellhip));
  if (is_sellhip) PetscCall(MatSellHipInstall(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductSymbolic_RMerge(Mat C)
{
  Mat_Product     *product     = C->product;
  const Expression expression  = ExpressionOf(product->type, product->A, product->B, product->C);
  RMerge           formed      = {0}, *rmerge;
  PetscBool        is_parallel = PETSC_FALSE;
  char             text[256];

  PetscFunctionBegin;
  PetscCall(PetscStrcmp(product->alg, MATPRODUCTALGORITHMHIPSPARSE, &formed.by_vendor));
  PetscCall(SetShape(C, &expression, &is_parallel));
  PetscCall(FormPattern(C, &expression, is_parallel || C->force_diagonals ? NULL : C, &formed));
  PetscCall(PetscNew(&rmerge));
  *rmerge          = formed;
  rmerge->self     = rmerge;
  product->data    = rmerge;
  product->destroy = MatProductDestroy_RMerge;
  PetscCall(ResultSetPattern(rmerge->result, C));
  PetscCall(InheritType(C, &expression));
  PetscCall(RenewStamps(C, &expression, rmerge, &(int){0}));

  product->view                   = MatProductView_RMerge;
  C->ops->productnumeric          = MatProductNumeric_RMerge;
  C->ops->matmultnumeric          = MatMatMultNumeric_RMerge;
  C->ops->transposematmultnumeric = MatTransposeMatMultNumeric_RMerge;
  C->ops->mattransposemultnumeric = MatMatTransposeMultNumeric_RMerge;
  ChainDescribe(&rmerge->chain, rmerge->by_vendor, text, sizeof(text));
  PetscCall(PetscInfo(C, "%s by %s\n", MatProductTypes[product->type], text));
  PetscFunctionReturn(PETSC_SUCCESS);
}
