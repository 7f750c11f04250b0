/* The stages that bring one of the user's matrices to the device. */
#include "mat/product/stage.h"

#include "device/bulk.h"
#include "csr/csr.h"
#include "device/pages.h"
#include "mat/product/blocks.h"
#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/loan.h"

typedef struct {
  Mat matrix;
  Mat aij; /* the same, or a copy of a MAIJ or virtually transposed matrix */

  PetscInt    *row_start, *column; /* the joined blocks on the host, if there are ghosts */
  PetscScalar *value;

  PetscBool        has_values;
  PetscObjectState states[3]; /* of `aij` and its blocks when the values were read */
  SellHipLoan      loan;
} Operand;

static PetscErrorCode TakeAsAIJ(Operand *operand)
{
  PetscBool needs_copy;

  PetscFunctionBegin;
  PetscCall(MatDestroy(&operand->aij));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)operand->matrix, &needs_copy, MATSEQMAIJ, MATMPIMAIJ,
                                      MATTRANSPOSEVIRTUAL, ""));
  if (needs_copy) PetscCall(MatConvert(operand->matrix, MATAIJ, MAT_INITIAL_MATRIX, &operand->aij));
  else {
    PetscCall(PetscObjectReference((PetscObject)operand->matrix));
    operand->aij = operand->matrix;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageSymbolic_Operand(Stage *stage)
{
  Operand       *operand = stage->data;
  Blocks         blocks;
  SellHipCsrView host;

  PetscFunctionBegin;
  PetscCall(MatGetBlocks_RMerge(operand->aij, &blocks));
  host = blocks.own;
  host.columns += blocks.ghost.columns;
  host.entries += blocks.ghost.entries;
  host.value = NULL;
  if (blocks.ghost.columns) {
    PetscCall(PetscMalloc2((size_t)host.rows + 1, &operand->row_start, host.entries, &operand->column));
    PetscCall(PetscMalloc1((size_t)host.entries + 1, &operand->value));
    SellHipPagesWillFill(operand->column, (size_t)host.entries * sizeof(PetscInt));
    SellHipPagesWillFill(operand->value, (size_t)host.entries * sizeof(PetscScalar));
    BlocksJoinRowStarts(&blocks, operand->row_start);
    BlocksJoinColumns(&blocks, PETSC_FALSE, operand->column);
    host.row_start = operand->row_start;
    host.column    = operand->column;
  }
  SellHipCall(SellHipCsrStage(&host, &stage->matrix));
  if (!SellHipDeviceIsHost()) {
    PetscCall(PetscFree2(operand->row_start, operand->column));
    SellHipCall(SellHipAllocateArray(host.entries, &stage->matrix.value));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only sellhip counts every change of its values: plain AIJ misses some, such as MatRetrieveValues(). */
static PetscErrorCode NoteStates(Operand *operand, const Blocks *blocks, PetscBool *is_unchanged)
{
  const Mat watched[] = {operand->aij, blocks->own_block, blocks->ghost_block};

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(operand->matrix, is_unchanged));
  if (!operand->has_values) *is_unchanged = PETSC_FALSE;
  for (int i = 0; i < 3 && watched[i]; i++) {
    if (operand->states[i] != ((PetscObject)watched[i])->state) *is_unchanged = PETSC_FALSE;
    operand->states[i] = ((PetscObject)watched[i])->state;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus BringValues(const Operand *operand, const Blocks *blocks, const SellHipCsrView *to)
{
  const PetscScalar *lent  = SellHipLoanFind(operand->matrix);
  const size_t       bytes = (size_t)to->entries * sizeof(PetscScalar);

  if (lent) return SellHipCopy((void *)to->value, lent, bytes);
  return SellHipBulkUpload((void *)to->value, operand->value ? operand->value : blocks->own.value, bytes);
}

static PetscErrorCode StageNumeric_Operand(Stage *stage)
{
  Operand        *operand      = stage->data;
  SellHipCsrView *matrix       = &stage->matrix;
  PetscBool       is_unchanged = PETSC_FALSE;
  Blocks          blocks;

  PetscFunctionBegin;
  if (operand->aij != operand->matrix) PetscCall(TakeAsAIJ(operand));
  PetscCall(MatGetBlocks_RMerge(operand->aij, &blocks));
  PetscCheck(blocks.own.entries + blocks.ghost.entries == matrix->entries && !blocks.ghost.columns == !operand->value,
             PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "An operand's pattern has changed. Form the product anew, with MAT_INITIAL_MATRIX");
  PetscCheck(blocks.own.value || !blocks.own.entries, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "An operand has a pattern but no values yet");
  if (SellHipDeviceIsHost() && operand->value) matrix->value = operand->value;
  else if (SellHipDeviceIsHost()) *matrix = blocks.own;

  PetscCall(NoteStates(operand, &blocks, &is_unchanged));
  if (is_unchanged) PetscFunctionReturn(PETSC_SUCCESS);
  operand->has_values = PETSC_FALSE;
  SellHipLoanWithdraw(&operand->loan);
  if (operand->value) BlocksJoinValues(&blocks, operand->value);
  if (!SellHipDeviceIsHost()) SellHipCall(BringValues(operand, &blocks, matrix));
  PetscCall(SellHipLoanOffer(&operand->loan, operand->matrix, ((PetscObject)operand->matrix)->state, matrix->value));
  operand->has_values = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageDestroy_Operand(Stage *stage)
{
  Operand *operand = stage->data;

  PetscFunctionBegin;
  SellHipLoanWithdraw(&operand->loan);
  SellHipCsrUnstage(&stage->matrix);
  PetscCall(PetscFree2(operand->row_start, operand->column));
  PetscCall(PetscFree(operand->value));
  PetscCall(MatDestroy(&operand->aij));
  PetscCall(MatDestroy(&operand->matrix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const StageOps operand_ops = {StageSymbolic_Operand, StageNumeric_Operand, StageDestroy_Operand};

/* A matrix that occurs twice is brought over once. */
PetscErrorCode ChainAddOperand(Chain *chain, Mat matrix, Stage **stage)
{
  Operand *operand;

  PetscFunctionBegin;
  for (*stage = chain->first; *stage; *stage = (*stage)->next)
    if ((*stage)->ops == &operand_ops && ((Operand *)(*stage)->data)->matrix == matrix)
      PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ChainAdd(chain, &operand_ops, sizeof(Operand), NULL, NULL, stage));
  operand = (*stage)->data;
  PetscCall(PetscObjectReference((PetscObject)matrix));
  operand->matrix = matrix;
  PetscCall(TakeAsAIJ(operand));
  PetscFunctionReturn(PETSC_SUCCESS);
}

Mat StageGetOperand(const Stage *stage)
{
  return ((const Operand *)stage->data)->aij;
}

void ChainForgetValues(Chain *chain)
{
  for (Stage *stage = chain->first; stage; stage = stage->next) {
    Operand *operand = stage->data;

    if (stage->ops != &operand_ops) continue;
    operand->has_values = PETSC_FALSE;
    SellHipLoansCancel(operand->matrix);
  }
}

/* Everything but the columns is the operand's, which on the cpu device may move. */
static PetscErrorCode StageNumeric_GlobalColumns(Stage *stage)
{
  PetscFunctionBegin;
  stage->matrix.row_start = stage->input[0]->matrix.row_start;
  stage->matrix.value     = stage->input[0]->matrix.value;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageSymbolic_GlobalColumns(Stage *stage)
{
  const Mat       operand = StageGetOperand(stage->input[0]);
  SellHipCsrView *matrix  = &stage->matrix;
  const size_t    bytes   = (size_t)stage->input[0]->matrix.entries * sizeof(PetscInt);
  SellHipStatus   status;
  Blocks          blocks;
  void           *host;

  PetscFunctionBegin;
  PetscCall(MatGetBlocks_RMerge(operand, &blocks));
  *matrix         = stage->input[0]->matrix;
  matrix->columns = operand->cmap->N;
  SellHipCall(SellHipAllocateArray(matrix->entries, &matrix->column));
  if (SellHipDeviceIsHost()) {
    BlocksJoinColumns(&blocks, PETSC_TRUE, (PetscInt *)matrix->column);
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  SellHipCall(SellHipPagesAllocate(bytes, &host));
  BlocksJoinColumns(&blocks, PETSC_TRUE, host);
  status = SellHipBulkUpload((void *)matrix->column, host, bytes);
  SellHipPagesRelease(host, bytes);
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageDestroy_GlobalColumns(Stage *stage)
{
  PetscFunctionBegin;
  SellHipRelease((void *)stage->matrix.column);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainAddGlobalColumns(Chain *chain, const Stage *operand, Stage **stage)
{
  static const StageOps ops = {StageSymbolic_GlobalColumns, StageNumeric_GlobalColumns, StageDestroy_GlobalColumns};

  PetscFunctionBegin;
  PetscCall(ChainAdd(chain, &ops, 0, operand, NULL, stage));
  PetscFunctionReturn(PETSC_SUCCESS);
}
