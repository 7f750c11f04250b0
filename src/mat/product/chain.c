/* Spells each kind of product as stages. Factors are applied from right to left, so the left one is always an operand,
   with this rank's numbering of its columns, and the right one has global columns. */
#include "mat/product/stage.h"

#include <petsc/private/matimpl.h>

typedef struct {
  Chain    *chain;
  PetscBool is_parallel, by_vendor;
} Builder;

/* result = M */
static PetscErrorCode Start(const Builder *builder, Mat M, Stage **result)
{
  PetscFunctionBegin;
  PetscCall(ChainAddOperand(builder->chain, M, result));
  if (builder->is_parallel) PetscCall(ChainAddGlobalColumns(builder->chain, *result, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* result = M^T */
static PetscErrorCode StartTransposed(const Builder *builder, Mat M, Stage **result)
{
  Stage    *operand = NULL, *renumbering = NULL;
  PetscInt *global = NULL;

  PetscFunctionBegin;
  PetscCall(ChainAddOperand(builder->chain, M, &operand));
  PetscCall(ChainAddTranspose(builder->chain, operand, result));
  if (!builder->is_parallel) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ChainAddSelector(builder->chain, M->rmap->n, M->rmap->N, M->rmap->n, NULL, &global, &renumbering));
  for (PetscInt i = 0; i < M->rmap->n; i++) global[i] = M->rmap->rstart + i;
  PetscCall(ChainAddProduct(builder->chain, PETSC_FALSE, *result, renumbering, result));
  PetscCall(ChainAddOwnerSum(builder->chain, operand, *result, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* result = M result */
static PetscErrorCode Apply(const Builder *builder, Mat M, Stage **result)
{
  Stage *operand = NULL;

  PetscFunctionBegin;
  PetscCall(ChainAddOperand(builder->chain, M, &operand));
  if (builder->is_parallel) PetscCall(ChainAddGhostRows(builder->chain, operand, *result, result));
  PetscCall(ChainAddProduct(builder->chain, builder->by_vendor, operand, *result, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* result = M^T result */
static PetscErrorCode ApplyTransposed(const Builder *builder, Mat M, Stage **result)
{
  Stage *operand = NULL, *transpose = NULL;

  PetscFunctionBegin;
  PetscCall(ChainAddOperand(builder->chain, M, &operand));
  PetscCall(ChainAddTranspose(builder->chain, operand, &transpose));
  PetscCall(ChainAddProduct(builder->chain, builder->by_vendor, transpose, *result, result));
  if (builder->is_parallel) PetscCall(ChainAddOwnerSum(builder->chain, operand, *result, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSplitsAgree(const Factor factors[], int count)
{
  const MPI_Comm comm = PetscObjectComm((PetscObject)factors[0].matrix);

  PetscFunctionBegin;
  for (int i = 1; i < count; i++) {
    const PetscLayout left = FactorColumns(factors[i - 1]), right = FactorRows(factors[i]);
    PetscBool         agree;

    PetscCall(PetscLayoutCompare(left, right, &agree));
    PetscCheck(agree, comm, PETSC_ERR_ARG_SIZ,
               "The columns of factor %d and the rows of factor %d must be as many, and split alike over the ranks. "
               "This rank has %" PetscInt_FMT " of %" PetscInt_FMT " and %" PetscInt_FMT " of %" PetscInt_FMT,
               i, i + 1, left->n, left->N, right->n, right->N);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainCreate(const Expression *expression, PetscBool by_vendor, Chain *chain)
{
  const Factor *factors = expression->factors;
  const int     last    = expression->count - 1;
  Builder       builder = {.chain = chain, .by_vendor = by_vendor};
  Stage        *result  = NULL;

  PetscFunctionBegin;
  PetscCall(CheckSplitsAgree(factors, expression->count));
  PetscCall(ChainAddOperand(chain, factors[last].matrix, &result));
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)StageGetOperand(result), MATMPIAIJ, &builder.is_parallel));
  PetscCall((factors[last].is_transposed ? StartTransposed : Start)(&builder, factors[last].matrix, &result));
  for (int i = last - 1; i >= 0; i--)
    PetscCall((factors[i].is_transposed ? ApplyTransposed : Apply)(&builder, factors[i].matrix, &result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

Expression ExpressionOf(MatProductType type, Mat A, Mat B, Mat C)
{
  const Factor a = {A, PETSC_FALSE}, b = {B, PETSC_FALSE}, c = {C, PETSC_FALSE};
  const Factor at = {A, PETSC_TRUE}, bt = {B, PETSC_TRUE};

  switch (type) {
  case MATPRODUCT_AtB:
    return (Expression){2, {at, b}};
  case MATPRODUCT_ABt:
    return (Expression){2, {a, bt}};
  case MATPRODUCT_PtAP:
    return (Expression){3, {bt, a, b}};
  case MATPRODUCT_RARt:
    return (Expression){3, {b, a, bt}};
  case MATPRODUCT_ABC:
    return (Expression){3, {a, b, c}};
  default:
    return (Expression){2, {a, b}};
  }
}

PetscLayout FactorRows(Factor factor)
{
  return factor.is_transposed ? factor.matrix->cmap : factor.matrix->rmap;
}

PetscLayout FactorColumns(Factor factor)
{
  return factor.is_transposed ? factor.matrix->rmap : factor.matrix->cmap;
}

void ChainDescribe(const Chain *chain, PetscBool by_vendor, char text[], size_t size)
{
  SellHipProductCounts total = {0};
  int                  used =
      snprintf(text, size, "%s on the %s device", by_vendor ? "hipsparse" : "rmerge", SellHipDeviceCurrent()->name);

  for (const Stage *stage = chain->first; stage; stage = stage->next) {
    const SellHipProduct *product = StageGetProduct(stage);

    if (!product) continue;
    total.multiplications += product->counts.multiplications;
    for (int method = 0; method < SELLHIP_ROW_METHODS; method++)
      total.rows_by[method] += product->counts.rows_by[method];
  }
  if (!by_vendor)
    snprintf(text + used, size - (size_t)used,
             "; %lld multiplications; rows copied %lld, merged %lld, accumulated %lld, split %lld",
             (long long)total.multiplications, (long long)total.rows_by[SELLHIP_ROW_COPIED],
             (long long)total.rows_by[SELLHIP_ROW_MERGED], (long long)total.rows_by[SELLHIP_ROW_ACCUMULATED],
             (long long)total.rows_by[SELLHIP_ROW_SPLIT]);
}
