/* The symbolic and numeric passes of MatProduct. */
#include "mat/product/rmerge.h"

#include "comm/shortage.h"
#include "mat/impls/sell/changes.h"
#include "mat/impls/sell/type.h"
#include "mat/product/chain.h"
#include "mat/product/operand.h"
#include "mat/product/result.h"

enum { MOST_FACTORS = 3 };

typedef struct {
  int       count;
  Mat       matrix[MOST_FACTORS]; /* from left to right */
  PetscBool is_transposed[MOST_FACTORS];
} Expression;

/* Older PETSc gives a destructor the context, and newer its address. Through `self` the two read alike. */
typedef struct RMerge {
  struct RMerge *self;
  Expression     expression;
  Operand        operands[MOST_FACTORS]; /* NULL for a matrix that occurs for the second time */
  Chain          chain;
  Result         result; /* NULL until the symbolic pass has succeeded */
} RMerge;

static Expression ExpressionOf(MatProductType type, Mat A, Mat B, Mat C)
{
  switch (type) {
  case MATPRODUCT_AtB:
    return (Expression){2, {A, B}, {[0] = PETSC_TRUE}};
  case MATPRODUCT_ABt:
    return (Expression){2, {A, B}, {[1] = PETSC_TRUE}};
  case MATPRODUCT_PtAP:
    return (Expression){3, {B, A, B}, {[0] = PETSC_TRUE}};
  case MATPRODUCT_RARt:
    return (Expression){3, {B, A, B}, {[2] = PETSC_TRUE}};
  case MATPRODUCT_ABC:
    return (Expression){3, {A, B, C}, {PETSC_FALSE}};
  default:
    return (Expression){2, {A, B}, {PETSC_FALSE}};
  }
}

static PetscLayout RowsOf(const Expression *expression)
{
  return expression->is_transposed[0] ? expression->matrix[0]->cmap : expression->matrix[0]->rmap;
}

static PetscLayout ColumnsOf(const Expression *expression)
{
  const int last = expression->count - 1;

  return expression->is_transposed[last] ? expression->matrix[last]->rmap : expression->matrix[last]->cmap;
}

static PetscErrorCode RMergeReset(RMerge *rmerge)
{
  PetscFunctionBegin;
  PetscCall(ResultDestroy(&rmerge->result));
  PetscCall(ChainDestroy(&rmerge->chain));
  for (int i = 0; i < MOST_FACTORS; i++) PetscCall(OperandDestroy(&rmerge->operands[i]));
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

/* A failure leaves nothing on the device. */
static PetscErrorCode ResetOnError(RMerge *rmerge, PetscErrorCode error)
{
  PetscFunctionBegin;
  if (error) PetscCall(RMergeReset(rmerge));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* If this fails, the chain still takes part in its exchanges. */
static PetscErrorCode LoadOperands(RMerge *rmerge, PetscBool patterns, PetscBool values)
{
  PetscFunctionBegin;
  rmerge->chain.status = SELLHIP_DEVICE_FAILURE;
  PetscCall(SellHipUseDevice());
  for (int i = 0; i < MOST_FACTORS; i++) {
    if (rmerge->operands[i] && patterns) PetscCall(OperandLoadPattern(rmerge->operands[i]));
    if (rmerge->operands[i] && values) PetscCall(OperandLoadValues(rmerge->operands[i]));
  }
  rmerge->chain.status = SELLHIP_OK;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Ties the result to C if that is `reused`. */
static PetscErrorCode FormPattern(Mat C, PetscBool reused, RMerge *rmerge)
{
  const Expression *expression = &rmerge->expression;
  Factor            factors[MOST_FACTORS];
  SellHipCsr       *rows = NULL;
  PetscBool         is_sequential;
  PetscErrorCode    error;

  PetscFunctionBegin;
  for (int i = 0; i < expression->count; i++) {
    int first = 0;

    while (expression->matrix[first] != expression->matrix[i]) first++;
    if (first == i) PetscCall(OperandCreate(expression->matrix[i], &rmerge->operands[i]));
    factors[i] = (Factor){OperandGetCsr(rmerge->operands[first]), expression->is_transposed[i]};
  }
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)C, MATSEQAIJ, &is_sequential));
  error = LoadOperands(rmerge, PETSC_TRUE, rmerge->chain.by_vendor);
  PetscCall(ChainAddFactors(&rmerge->chain, expression->count, factors, &rows));
  if (!error)
    error =
        ResultCreate(&rmerge->chain, rows, is_sequential && !reused && !C->force_diagonals ? C : NULL, &rmerge->result);
  if (!error && reused) error = ResultCheckFits(rmerge->result, C);
  PetscCall(SellHipShareFailure(PetscObjectComm((PetscObject)C), error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckShape(Mat C, const Expression *expression)
{
  PetscBool rows_agree, columns_agree;

  PetscFunctionBegin;
  PetscCall(PetscLayoutCompare(C->rmap, RowsOf(expression), &rows_agree));
  PetscCall(PetscLayoutCompare(C->cmap, ColumnsOf(expression), &columns_agree));
  PetscCheck(rows_agree && columns_agree, PetscObjectComm((PetscObject)C), PETSC_ERR_ARG_SIZ,
             "The matrix that is reused has other sizes than the product. Form it anew with MAT_INITIAL_MATRIX");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Collective. An operand may have been replaced or edited, and so may C. */
static PetscErrorCode CheckIsStale(Mat C, const Expression *expression, RMerge *rmerge, int *is_stale)
{
  PetscBool has_changed = PETSC_FALSE;

  PetscFunctionBegin;
  *is_stale = !rmerge->result || memcmp(expression->matrix, rmerge->expression.matrix, sizeof(expression->matrix)) != 0;
  if (*is_stale) PetscFunctionReturn(PETSC_SUCCESS);
  for (int i = 0; i < MOST_FACTORS; i++) {
    if (rmerge->operands[i]) PetscCall(OperandLook(rmerge->operands[i], &has_changed));
    *is_stale |= has_changed;
  }
  PetscCall(ResultHasLostMatrix(rmerge->result, C, &has_changed));
  *is_stale |= has_changed;
  if (C->rmap->size > 1)
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, is_stale, 1, MPI_INT, MPI_MAX, PetscObjectComm((PetscObject)C)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Finding the pattern again is cheap, and shows whether C still fits. */
static PetscErrorCode FollowPatterns(Mat C, const Expression *expression, RMerge *rmerge)
{
  int is_stale = 0;

  PetscFunctionBegin;
  PetscCall(CheckIsStale(C, expression, rmerge, &is_stale));
  if (!is_stale) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscInfo(C, "An operand or a pattern has changed, so the symbolic pass runs again\n"));
  PetscCall(RMergeReset(rmerge));
  PetscCall(CheckShape(C, expression));
  rmerge->expression = *expression;
  PetscCall(FormPattern(C, PETSC_TRUE, rmerge));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* For a change that a sellhip matrix has no other way to know of. */
static PetscErrorCode NoteNewValues(Mat A)
{
  PetscBool is_sellhip;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(A, &is_sellhip));
  if (is_sellhip) PetscCall(MatSellHipNoteChange(A, SELLHIP_NEW_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReserveResult(Mat C, RMerge *rmerge)
{
  PetscFunctionBegin;
  SellHipCall(rmerge->chain.status);
  PetscCall(ResultReserve(rmerge->result, C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunNumericPass(Mat C, const Expression *expression, RMerge *rmerge)
{
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(FollowPatterns(C, expression, rmerge));
  PetscCall(NoteNewValues(C)); /* its copy on the device is about to be overwritten */
  error = LoadOperands(rmerge, PETSC_FALSE, PETSC_TRUE);
  PetscCall(ChainRun(&rmerge->chain));
  if (!error) error = ReserveResult(C, rmerge);
  PetscCall(SellHipShareFailure(PetscObjectComm((PetscObject)C), error));
  PetscCall(ResultSetValues(rmerge->result, C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FormValues(Mat C, Expression expression)
{
  PetscFunctionBegin;
  PetscCheck(C->product && C->product->data, PetscObjectComm((PetscObject)C), PETSC_ERR_ORDER,
             "The product has been cleared. Call MatProductSymbolic() first");
  PetscCall(ResetOnError(C->product->data, RunNumericPass(C, &expression, C->product->data)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductNumeric_RMerge(Mat C)
{
  const Mat_Product *product = C->product;

  PetscFunctionBegin;
  PetscCall(FormValues(C, ExpressionOf(product->type, product->A, product->B, product->C)));
  PetscCall(ResultHandOver(((RMerge *)product->data)->result, C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's composite algorithms come in by the older methods, with operands whose arrays they may have written to. */
static PetscErrorCode FormValuesOfPair(MatProductType type, Mat A, Mat B, Mat C)
{
  PetscFunctionBegin;
  PetscCall(NoteNewValues(A));
  PetscCall(NoteNewValues(B));
  PetscCall(FormValues(C, ExpressionOf(type, A, B, NULL)));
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
  ChainDescribe(&rmerge->chain, text, sizeof(text));
  PetscCall(PetscViewerASCIIPrintf(viewer, "sellhip product: %s\n", text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Makes C an AIJ matrix of the product's sizes. */
static PetscErrorCode SetShape(Mat C, const Expression *expression)
{
  const PetscLayout rows = RowsOf(expression), columns = ColumnsOf(expression);
  PetscBool         is_parallel;

  PetscFunctionBegin;
  PetscCall(PetscStrbeginswith(((PetscObject)expression->matrix[1])->type_name, "mpi", &is_parallel));
  PetscCall(MatSetSizes(C, rows->n, columns->n, rows->N, columns->N));
  if (rows->bs > 1 || columns->bs > 1) PetscCall(MatSetBlockSizes(C, PetscMax(rows->bs, 1), PetscMax(columns->bs, 1)));
  PetscCall(MatSetType(C, is_parallel ? MATMPIAIJ : MATSEQAIJ));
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
    PetscCall(MatIsSellHip(expression->matrix[i], &is_sellhip));
  if (is_sellhip) PetscCall(MatSellHipInstall(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductSymbolic_RMerge(Mat C)
{
  Mat_Product *product = C->product;
  RMerge       formed  = {.expression = ExpressionOf(product->type, product->A, product->B, product->C)}, *rmerge;
  char         text[256];

  PetscFunctionBegin;
  PetscCall(PetscStrcmp(product->alg, MATPRODUCTALGORITHMHIPSPARSE, &formed.chain.by_vendor));
  PetscCall(SetShape(C, &formed.expression));
  PetscCall(ResetOnError(&formed, FormPattern(C, PETSC_FALSE, &formed)));
  PetscCall(PetscNew(&rmerge));
  *rmerge          = formed;
  rmerge->self     = rmerge;
  product->data    = rmerge;
  product->destroy = MatProductDestroy_RMerge;
  PetscCall(ResultSetPattern(rmerge->result, C));
  PetscCall(InheritType(C, &rmerge->expression));

  product->view                   = MatProductView_RMerge;
  C->ops->productnumeric          = MatProductNumeric_RMerge;
  C->ops->matmultnumeric          = MatMatMultNumeric_RMerge;
  C->ops->transposematmultnumeric = MatTransposeMatMultNumeric_RMerge;
  C->ops->mattransposemultnumeric = MatMatTransposeMultNumeric_RMerge;
  ChainDescribe(&rmerge->chain, text, sizeof(text));
  PetscCall(PetscInfo(C, "%s by %s\n", MatProductTypes[product->type], text));
  PetscFunctionReturn(PETSC_SUCCESS);
}
