#include "mat/product/stage.h"

#include "csr/permute.h"
#include "csr/upload.h"
#include "sys/log.h"

/* The vendor's scratch memory is too much to leave in the pool, where the rest of the program could not get at it. */
static SellHipStatus FillProduct(const Stage *stage, bool with_values)
{
  SellHipProduct     *product = stage->data;
  const SellHipStatus status  = SellHipProductFill(product, stage->input[0], stage->input[1], with_values);

  if (product->by_vendor) SellHipMemoryTrim();
  return status;
}

PetscErrorCode ChainFinishPattern(Chain *chain)
{
  Stage *const          last    = chain->last;
  const SellHipProduct *product = last ? StageGetProduct(last) : NULL;
  /* The vendor's library reads values even to count. */
  const bool with_values = chain->is_eager || chain->by_vendor;

  PetscFunctionBegin;
  if (product && !chain->status) chain->status = FillProduct(last, with_values);
  if (last && !product && with_values && last->ops->numeric) PetscCall(last->ops->numeric(last, &chain->status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainAdd(Chain *chain, const StageOps *ops, size_t data_bytes, const SellHipCsr *first_input,
                        const SellHipCsr *second_input, Stage **stage)
{
  void *data = NULL;

  PetscFunctionBegin;
  PetscCall(ChainFinishPattern(chain));
  PetscCall(PetscCalloc(data_bytes, &data));
  PetscCall(PetscNew(stage));
  **stage = (Stage){.ops = ops, .input = {first_input, second_input}, .data = data};
  if (chain->last) chain->last->next = *stage;
  else chain->first = *stage;
  chain->last = *stage;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainRun(Chain *chain)
{
  PetscFunctionBegin;
  for (Stage *stage = chain->first; stage; stage = stage->next)
    if (stage->ops->numeric) PetscCall(stage->ops->numeric(stage, &chain->status));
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
  *chain = (Chain){.by_vendor = chain->by_vendor, .is_eager = chain->is_eager};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageNumeric_Transpose(Stage *stage, SellHipStatus *status)
{
  if (!*status) *status = SellHipTransposeSetValues(stage->data, stage->input[0]);
  return PETSC_SUCCESS;
}

static PetscErrorCode StageDestroy_Transpose(Stage *stage)
{
  SellHipTransposeDestroy(stage->data);
  return PETSC_SUCCESS;
}

PetscErrorCode ChainAddTranspose(Chain *chain, const SellHipCsr *input, SellHipCsr **result)
{
  static const StageOps ops   = {StageNumeric_Transpose, StageDestroy_Transpose};
  Stage                *stage = NULL;

  PetscFunctionBegin;
  PetscCall(ChainAdd(chain, &ops, sizeof(SellHipTranspose), input, NULL, &stage));
  if (!chain->status) chain->status = SellHipTransposeCreate(input, stage->data);
  *result = ((SellHipTranspose *)stage->data)->matrix;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageNumeric_Product(Stage *stage, SellHipStatus *status)
{
  PetscFunctionBegin;
  if (!*status) *status = FillProduct(stage, true);
  if (!*status) PetscCall(SellHipLogFlops(2.0 * (PetscLogDouble)StageGetProduct(stage)->counts.multiplications));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageDestroy_Product(Stage *stage)
{
  SellHipProductRelease(stage->data);
  return PETSC_SUCCESS;
}

static const StageOps product_ops = {StageNumeric_Product, StageDestroy_Product};

const SellHipProduct *StageGetProduct(const Stage *stage)
{
  return stage->ops == &product_ops ? stage->data : NULL;
}

PetscErrorCode ChainAddProduct(Chain *chain, PetscBool by_vendor, const SellHipCsr *left, const SellHipCsr *right,
                               SellHipCsr **result)
{
  Stage          *stage = NULL;
  SellHipProduct *product;

  PetscFunctionBegin;
  PetscCall(ChainAdd(chain, &product_ops, sizeof(SellHipProduct), left, right, &stage));
  product            = stage->data;
  product->by_vendor = by_vendor;
  if (!chain->status) chain->status = SellHipProductCount(product, left, right);
  *result = product->c;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The data of the other stages is their matrix alone. */
static PetscErrorCode StageDestroy_Matrix(Stage *stage)
{
  SellHipCsrRelease(stage->data);
  return PETSC_SUCCESS;
}

static PetscErrorCode StageNumeric_Renumbering(Stage *stage, SellHipStatus *status)
{
  if (!*status) SellHipCsrShareValues(*(SellHipCsr **)stage->data, stage->input[0]);
  return PETSC_SUCCESS;
}

static const StageOps renumbering_ops = {StageNumeric_Renumbering, StageDestroy_Matrix};

PetscErrorCode ChainAddGlobalColumns(Chain *chain, const SellHipParallelCsr *input, SellHipCsr **result)
{
  Stage *stage = NULL;

  PetscFunctionBegin;
  PetscCall(ChainAdd(chain, &renumbering_ops, sizeof(SellHipCsr *), input->rows, NULL, &stage));
  PetscCall(SellHipParallelCsrNumberGlobally(input, stage->data, &chain->status));
  *result = *(SellHipCsr **)stage->data;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainAddShiftedColumns(Chain *chain, const SellHipCsr *input, PetscLayout layout, SellHipCsr **result)
{
  Stage *stage = NULL;

  PetscFunctionBegin;
  PetscCall(ChainAdd(chain, &renumbering_ops, sizeof(SellHipCsr *), input, NULL, &stage));
  if (!chain->status) chain->status = SellHipCsrRenumberColumns(input, layout->N, NULL, layout->rstart, stage->data);
  *result = *(SellHipCsr **)stage->data;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainAddRowSums(Chain *chain, const SellHipCsrView *pattern, const SellHipCsr *input,
                               SellHipCsr **result)
{
  static const StageOps ops   = {NULL, StageDestroy_Matrix};
  SellHipCsrView        ones  = *pattern;
  Stage                *stage = NULL;
  PetscScalar          *value;

  PetscFunctionBegin;
  PetscCall(ChainAdd(chain, &ops, sizeof(SellHipCsr *), NULL, NULL, &stage));
  PetscCall(PetscMalloc1(ones.entries, &value));
  for (PetscInt k = 0; k < ones.entries; k++) value[k] = 1;
  ones.value = value;
  if (!chain->status) chain->status = SellHipCsrCreateCopy(&ones, stage->data);
  PetscCall(PetscFree(value));
  PetscCall(ChainAddProduct(chain, PETSC_FALSE, *(SellHipCsr **)stage->data, input, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}
