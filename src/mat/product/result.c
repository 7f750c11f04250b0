#include "mat/product/result.h"

#include "device/bulk.h"
#include "device/pages.h"
#include "mat/product/blocks.h"
#include "mat/impls/sell/changes.h"
#include "mat/impls/sell/seqsellhip.h"

static size_t IndexBytes(PetscInt count)
{
  return ((size_t)count + 1) * sizeof(PetscInt);
}

static size_t ValueBytes(const Result *result)
{
  return (size_t)result->entries * sizeof(PetscScalar);
}

/* Tells a newly preallocated SeqAIJ matrix that its rows are full, and gives the arrays to fill. With MAT_SORTED_FULL, a
   matrix that was assembled leaves its columns alone, and values that are in place already are not copied. So this
   touches neither array, and takes equally long rows at once. */
static PetscErrorCode ClaimArrays(Mat block, const PetscInt lengths[], PetscInt **column, PetscScalar **value)
{
  SellHipCsrView csr;
  PetscInt       rows[256], count;

  PetscFunctionBegin;
  PetscCall(MatSeqAIJGetSellHipCsr(block, &csr));
  *column = (PetscInt *)csr.column;
  *value  = (PetscScalar *)csr.value;
  SellHipPagesWillFill(*column, (size_t)csr.entries * sizeof(**column));
  SellHipPagesWillFill(*value, (size_t)csr.entries * sizeof(**value));
  PetscCall(MatSetOption(block, MAT_SORTED_FULL, PETSC_TRUE));
  block->was_assembled = PETSC_TRUE;
  for (PetscInt first = 0; first < csr.rows && csr.entries; first += count) {
    const PetscInt most = PetscMin(csr.rows - first, (PetscInt)PETSC_STATIC_ARRAY_LENGTH(rows));

    for (count = 0; count < most && lengths[first + count] == lengths[first]; count++) rows[count] = first + count;
    PetscUseTypeMethod(block, setvalues, count, rows, lengths[first], *column + csr.row_start[first],
                       *value + csr.row_start[first], INSERT_VALUES);
  }
  block->was_assembled = block->assembled = PETSC_FALSE;
  PetscCall(MatSetOption(block, MAT_SORTED_FULL, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The arrays must be PETSc's own: from 3.22 on, it frees even lent ones when an entry is inserted. */
static PetscErrorCode AllocateInMat(Result *result, Mat C)
{
  PetscInt *lengths = NULL;

  PetscFunctionBegin;
  SellHipCall(SellHipPagesAllocate(IndexBytes(result->rows), (void **)&lengths));
  for (PetscInt row = 0; row < result->rows; row++) lengths[row] = result->row_start[row + 1] - result->row_start[row];
  PetscCall(MatSeqAIJSetPreallocation(C, 0, lengths));
  PetscCall(ClaimArrays(C, lengths, &result->column, &result->value));
  SellHipPagesRelease(lengths, IndexBytes(result->rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A GPU's arrays come first, so that a refusal there leaves C unallocated. On the cpu device there is only one set. */
PetscErrorCode ResultCreate(Stage *last, Mat home, Result **created)
{
  SellHipProduct *product = StageGetProduct(last);
  SellHipCsrView *c       = &product->c;
  Result         *result;

  PetscFunctionBegin;
  PetscCall(PetscNew(&result));
  *result =
      (Result){.rows = c->rows, .columns = c->columns, .entries = c->entries, .is_in_mat = (PetscBool)(home != NULL)};
  *created = result;
  if (!SellHipDeviceIsHost()) PetscCall(StageFillProduct(last));
  SellHipCall(SellHipPagesAllocate(IndexBytes(c->rows), (void **)&result->row_start));
  SellHipCall(SellHipBulkDownload(result->row_start, c->row_start, IndexBytes(c->rows)));
  if (home) PetscCall(AllocateInMat(result, home));
  else {
    SellHipCall(SellHipPagesAllocate(IndexBytes(c->entries), (void **)&result->column));
    SellHipCall(SellHipPagesAllocate(ValueBytes(result), (void **)&result->value));
  }
  if (SellHipDeviceIsHost()) {
    product->is_borrowed = true;
    c->column            = result->column;
    c->value             = result->value;
    PetscCall(StageFillProduct(last));
  } else SellHipCall(SellHipBulkDownload(result->column, c->column, (size_t)c->entries * sizeof(PetscInt)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResultDestroy(Result **destroyed)
{
  const Result *result = *destroyed;

  PetscFunctionBegin;
  if (!result) PetscFunctionReturn(PETSC_SUCCESS);
  SellHipPagesRelease(result->row_start, IndexBytes(result->rows));
  if (!result->is_in_mat) {
    SellHipPagesRelease(result->column, IndexBytes(result->entries));
    SellHipPagesRelease(result->value, ValueBytes(result));
  }
  PetscCall(PetscFree(*destroyed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResultHasLostArrays(const Result *result, Mat C, PetscBool *has_lost)
{
  SellHipCsrView arrays;

  PetscFunctionBegin;
  *has_lost = PETSC_FALSE;
  if (!result->is_in_mat) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatSeqAIJGetSellHipCsr(C, &arrays));
  *has_lost = (PetscBool)(arrays.entries != result->entries || arrays.column != result->column ||
                          arrays.value != result->value);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResultFetchValues(const Result *result, const Stage *last)
{
  PetscFunctionBegin;
  if (!SellHipDeviceIsHost()) SellHipCall(SellHipBulkDownload(result->value, last->matrix.value, ValueBytes(result)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's search for I-nodes reads every row, and gives up unless a fifth repeat the row before. A sample tells much
   sooner that they do not. */
static PetscErrorCode RuleOutInodes(Mat block)
{
  enum { SAMPLES = 1024 };
  SellHipCsrView csr;
  int            repeats = 0;

  PetscFunctionBegin;
  PetscCall(MatSeqAIJGetSellHipCsr(block, &csr));
  if (csr.rows < 16 * SAMPLES || !csr.entries) PetscFunctionReturn(PETSC_SUCCESS);
  for (uint64_t i = 1; i <= SAMPLES; i++) {
    const PetscInt *start  = csr.row_start + 1 + (i * 0x9e3779b97f4a7c15u >> 16) % (uint64_t)(csr.rows - 1);
    const PetscInt  length = start[1] - start[0];

    repeats += length == start[0] - start[-1] &&
               !memcmp(csr.column + start[0], csr.column + start[-1], (size_t)length * sizeof(PetscInt));
  }
  if (repeats < SAMPLES / 10) PetscCall(MatSetOption(block, MAT_USE_INODES, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The diagonal block is written in place. Only the ghosts go through MatSetValues(), which numbers them. */
static PetscErrorCode SplitPattern(const Result *result, Mat C)
{
  const PetscLayout columns = C->cmap;
  PetscInt         *below, *own, *ghosts, *own_column = NULL;
  PetscScalar      *own_value;
  Mat               block;

  PetscFunctionBegin;
  PetscCall(PetscMalloc3(result->rows, &below, result->rows, &own, result->rows, &ghosts));
  for (PetscInt row = 0; row < result->rows; row++) {
    const PetscInt *column = result->column + result->row_start[row];
    const PetscInt  length = result->row_start[row + 1] - result->row_start[row];
    PetscInt        first = 0, end = length;

    while (first < end && column[first] < columns->rstart) first++;
    while (first < end && column[end - 1] >= columns->rend) end--;
    below[row]  = first;
    own[row]    = end - first;
    ghosts[row] = length - own[row];
  }
  PetscCall(MatMPIAIJSetPreallocation(C, 0, own, 0, ghosts));
  PetscCall(MatMPIAIJGetSeqAIJ(C, &block, NULL, NULL));
  PetscCall(ClaimArrays(block, own, &own_column, &own_value));
  for (PetscInt row = 0; row < result->rows; row++) {
    const PetscInt *column = result->column + result->row_start[row], global = C->rmap->rstart + row;

    for (PetscInt k = 0; k < own[row]; k++) *own_column++ = column[below[row] + k] - columns->rstart;
    if (!ghosts[row]) continue;
    PetscCall(MatSetValues(C, 1, &global, below[row], column, NULL, INSERT_VALUES));
    PetscCall(
        MatSetValues(C, 1, &global, ghosts[row] - below[row], column + below[row] + own[row], NULL, INSERT_VALUES));
  }
  PetscCall(PetscFree3(below, own, ghosts));
  PetscCall(RuleOutInodes(block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* No entries have to travel, which spares the assembly its rounds of messages. */
static PetscErrorCode Assemble(Mat C)
{
  const PetscBool was_local = C->nooffprocentries;

  PetscFunctionBegin;
  C->nooffprocentries = PETSC_TRUE;
  PetscCall(MatAssemblyBegin(C, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(C, MAT_FINAL_ASSEMBLY));
  C->nooffprocentries = was_local;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* For MAT_FORCE_DIAGONAL_ENTRIES. */
static PetscErrorCode CopyPatternWithDiagonal(const Result *result, Mat C)
{
  PetscInt *row_start, *column, place = 0, most = 0;

  PetscFunctionBegin;
  PetscCall(PetscIntSumError(result->entries, result->rows, &most));
  PetscCall(PetscMalloc2(result->rows + 1, &row_start, most, &column));
  for (PetscInt row = 0; row < result->rows; row++) {
    const PetscInt diagonal = C->rmap->rstart + row, end = result->row_start[row + 1];
    PetscInt       k = result->row_start[row];

    row_start[row] = place;
    while (k < end && result->column[k] < diagonal) column[place++] = result->column[k++];
    if (diagonal < result->columns && (k == end || result->column[k] != diagonal)) column[place++] = diagonal;
    while (k < end) column[place++] = result->column[k++];
  }
  row_start[result->rows] = place;
  PetscCall(MatSeqAIJSetPreallocationCSR(C, row_start, column, NULL));
  PetscCall(MatMPIAIJSetPreallocationCSR(C, row_start, column, NULL));
  PetscCall(PetscFree2(row_start, column));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResultSetPattern(const Result *result, Mat C)
{
  PetscFunctionBegin;
  if (C->force_diagonals) PetscCall(CopyPatternWithDiagonal(result, C));
  else {
    PetscCall(result->is_in_mat ? RuleOutInodes(C) : SplitPattern(result, C));
    PetscCall(Assemble(C));
  }
  PetscCall(MatSetOption(C, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResultCheckFits(const Result *result, Mat C)
{
  PetscFunctionBegin;
  for (PetscInt row = 0; row < result->rows; row++) {
    const PetscInt *column, end = result->row_start[row + 1];
    PetscInt        length, k   = result->row_start[row];

    PetscCall(MatGetRow(C, C->rmap->rstart + row, &length, &column, NULL));
    for (PetscInt i = 0; i < length && k < end; i++) k += column[i] == result->column[k];
    PetscCall(MatRestoreRow(C, C->rmap->rstart + row, &length, &column, NULL));
    PetscCheck(k == end, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
               "The product has an entry at (%" PetscInt_FMT ", %" PetscInt_FMT
               "), where the matrix that is reused has "
               "none. After a change of pattern, form it anew with MAT_INITIAL_MATRIX",
               C->rmap->rstart + row, result->column[k]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode InsertValues(const Result *result, Mat C)
{
  PetscFunctionBegin;
  PetscUseTypeMethod(C, zeroentries); /* on this rank alone */
  for (PetscInt row = 0; row < result->rows; row++) {
    const PetscInt first = result->row_start[row], global = C->rmap->rstart + row;

    PetscCall(MatSetValues(C, 1, &global, result->row_start[row + 1] - first, result->column + first,
                           result->value + first, INSERT_VALUES));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResultSetValues(const Result *result, Mat C)
{
  Blocks blocks;

  PetscFunctionBegin;
  PetscCall(MatGetBlocks_RMerge(C, &blocks));
  if (blocks.own.entries + blocks.ghost.entries == result->entries) PetscCall(BlocksSetValues(&blocks, result->value));
  else PetscCall(InsertValues(result, C));
  PetscCall(MatSellHipVouchForPattern(C));
  PetscCall(Assemble(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}
