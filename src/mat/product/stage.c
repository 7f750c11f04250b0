/* The stages that work on the device alone. */
#include "mat/product/stage.h"

#include "csr/csr.h"
#include "csr/kernels.h"
#include "sys/log.h"

PetscErrorCode ChainAdd(Chain *chain, const StageOps *ops, size_t data_bytes, const Stage *first_input,
                        const Stage *second_input, Stage **stage)
{
  void *data = NULL;

  PetscFunctionBegin;
  PetscCall(PetscCalloc1(data_bytes, (char **)&data));
  PetscCall(PetscNew(stage));
  **stage = (Stage){.ops = ops, .input = {first_input, second_input}, .data = data};
  if (chain->last) chain->last->next = *stage;
  else chain->first = *stage;
  chain->last = *stage;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainDestroy(Chain *chain)
{
  PetscFunctionBegin;
  while (chain->first) {
    Stage *stage = chain->first;

    chain->first = stage->next;
    PetscCall(stage->ops->destroy(stage));
    PetscCall(PetscFree(stage->data));
    PetscCall(PetscFree(stage));
  }
  chain->last = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  PetscInt    *row_start, *column;
  PetscInt    *source; /* the entry of the input that each entry is */
  PetscScalar *value;
} Transpose;

static PetscErrorCode StageSymbolic_Transpose(Stage *stage)
{
  const SellHipCsrView *from = &stage->input[0]->matrix;
  Transpose            *to   = stage->data;

  PetscFunctionBegin;
  SellHipCall(SellHipAllocateArray((size_t)from->columns + 1, &to->row_start));
  SellHipCall(SellHipAllocateArray(from->entries, &to->column));
  SellHipCall(SellHipAllocateArray(from->entries, &to->source));
  SellHipCall(SellHipDeviceCurrent()->backend->csr->transpose(from, to->row_start, to->column, to->source));
  SellHipCall(SellHipAllocateArray(from->entries, &to->value));
  stage->matrix = (SellHipCsrView){from->columns, from->rows, from->entries, to->row_start, to->column, to->value};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageNumeric_Transpose(Stage *stage)
{
  const SellHipCsrView *from = &stage->input[0]->matrix;
  const Transpose      *to   = stage->data;

  PetscFunctionBegin;
  SellHipCall(SellHipDeviceCurrent()->backend->csr->gather(from->entries, to->source, from->value, to->value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageDestroy_Transpose(Stage *stage)
{
  const Transpose *transpose = stage->data;

  PetscFunctionBegin;
  SellHipRelease(transpose->row_start);
  SellHipRelease(transpose->column);
  SellHipRelease(transpose->source);
  SellHipRelease(transpose->value);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainAddTranspose(Chain *chain, const Stage *input, Stage **stage)
{
  static const StageOps ops = {StageSymbolic_Transpose, StageNumeric_Transpose, StageDestroy_Transpose};

  PetscFunctionBegin;
  PetscCall(ChainAdd(chain, &ops, sizeof(Transpose), input, NULL, stage));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StageCountProduct(Stage *stage)
{
  PetscFunctionBegin;
  SellHipCall(SellHipProductCount(stage->data, &stage->input[0]->matrix, &stage->input[1]->matrix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The vendor's scratch memory is too much to leave in the pool, where the rest of the program could not get at it. */
static SellHipStatus Fill(Stage *stage, bool with_values)
{
  SellHipProduct     *product = stage->data;
  const SellHipStatus status =
      SellHipProductFill(product, &stage->input[0]->matrix, &stage->input[1]->matrix, with_values);

  if (product->by_vendor) SellHipMemoryTrim();
  stage->matrix = product->c;
  return status;
}

PetscErrorCode StageFillProduct(Stage *stage)
{
  PetscFunctionBegin;
  SellHipCall(Fill(stage, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageSymbolic_Product(Stage *stage)
{
  PetscFunctionBegin;
  PetscCall(StageCountProduct(stage));
  PetscCall(StageFillProduct(stage));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageNumeric_Product(Stage *stage)
{
  SellHipProduct *product = stage->data;

  PetscFunctionBegin;
  SellHipCall(Fill(stage, true));
  PetscCall(SellHipLogFlops(2.0 * (PetscLogDouble)product->counts.multiplications));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageDestroy_Product(Stage *stage)
{
  PetscFunctionBegin;
  SellHipProductRelease(stage->data);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const StageOps product_ops = {StageSymbolic_Product, StageNumeric_Product, StageDestroy_Product};

PetscErrorCode ChainAddProduct(Chain *chain, PetscBool by_vendor, const Stage *left, const Stage *right, Stage **stage)
{
  PetscFunctionBegin;
  PetscCall(ChainAdd(chain, &product_ops, sizeof(SellHipProduct), left, right, stage));
  StageGetProduct(*stage)->by_vendor = by_vendor;
  PetscFunctionReturn(PETSC_SUCCESS);
}

SellHipProduct *StageGetProduct(const Stage *stage)
{
  return stage->ops == &product_ops ? stage->data : NULL;
}

typedef struct {
  PetscInt     rows, columns, entries;
  PetscInt    *row_start, *column;
  PetscScalar *value;
} Selector;

static PetscErrorCode StageSymbolic_Selector(Stage *stage)
{
  Selector            *selector = stage->data;
  const SellHipCsrView host     = {selector->rows,      selector->columns, selector->entries,
                                   selector->row_start, selector->column,  selector->value};

  PetscFunctionBegin;
  SellHipCall(SellHipCsrStage(&host, &stage->matrix));
  if (!SellHipDeviceIsHost()) PetscCall(PetscFree3(selector->value, selector->row_start, selector->column));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageDestroy_Selector(Stage *stage)
{
  Selector *selector = stage->data;

  PetscFunctionBegin;
  SellHipCsrUnstage(&stage->matrix);
  PetscCall(PetscFree3(selector->value, selector->row_start, selector->column));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainAddSelector(Chain *chain, PetscInt rows, PetscInt columns, PetscInt entries, PetscInt **row_start,
                                PetscInt **column, Stage **stage)
{
  static const StageOps ops = {StageSymbolic_Selector, NULL, StageDestroy_Selector};
  Selector             *selector;

  PetscFunctionBegin;
  PetscCall(ChainAdd(chain, &ops, sizeof(Selector), NULL, NULL, stage));
  selector  = (*stage)->data;
  *selector = (Selector){.rows = rows, .columns = columns, .entries = entries};
  PetscCall(
      PetscMalloc3(entries, &selector->value, (size_t)rows + 1, &selector->row_start, entries, &selector->column));
  for (PetscInt i = 0; i < entries; i++) selector->value[i] = 1;
  for (PetscInt i = 0; !row_start && i <= rows; i++) selector->row_start[i] = i;
  if (row_start) *row_start = selector->row_start;
  *column = selector->column;
  PetscFunctionReturn(PETSC_SUCCESS);
}
