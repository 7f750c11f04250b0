#include "mat/product/pattern.h"

#include "device/pages.h"
#include "mat/impls/sell/seqsellhip.h"

/* Tells a newly preallocated SeqAIJ matrix that its rows are full, and gives the arrays to fill. With MAT_SORTED_FULL, a
   matrix that was assembled leaves its columns alone, and values that are in place already are not copied. So this
   touches neither array, and takes equally long rows at once. */
static PetscErrorCode ClaimArrays(Mat block, const PetscInt lengths[], PetscInt **column, PetscScalar **value)
{
  SellHipCsrView csr;
  PetscInt       rows[256], count;

  PetscFunctionBegin;
  PetscCall(MatSeqAIJGetHostCsr(block, &csr));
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
PetscErrorCode MatSeqAIJAllocateRows(Mat C, const PetscInt row_start[], PetscInt **column, PetscScalar **value)
{
  const size_t bytes   = (size_t)C->rmap->n * sizeof(PetscInt);
  PetscInt    *lengths = NULL;

  PetscFunctionBegin;
  SellHipCall(SellHipPagesAllocate(bytes, (void **)&lengths));
  for (PetscInt row = 0; row < C->rmap->n; row++) lengths[row] = row_start[row + 1] - row_start[row];
  PetscCall(MatSeqAIJSetPreallocation(C, 0, lengths));
  PetscCall(ClaimArrays(C, lengths, column, value));
  SellHipPagesRelease(lengths, bytes);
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
  PetscCall(MatSeqAIJGetHostCsr(block, &csr));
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

PetscErrorCode MatMPIAIJAllocateRows(Mat C, const PetscInt own[], const PetscInt ghosts[], PetscInt **column,
                                     PetscScalar **value)
{
  Mat block;

  PetscFunctionBegin;
  PetscCall(MatMPIAIJSetPreallocation(C, 0, own, 0, ghosts));
  PetscCall(MatMPIAIJGetSeqAIJ(C, &block, NULL, NULL));
  PetscCall(ClaimArrays(block, own, column, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The diagonal block is written in place. Only the ghosts go through MatSetValues(), which numbers them. */
static PetscErrorCode SplitPattern(const SellHipCsrView *pattern, Mat C)
{
  const PetscLayout columns = C->cmap;
  PetscInt         *below, *own, *ghosts, *own_column = NULL;
  PetscScalar      *own_value;
  Mat               block;

  PetscFunctionBegin;
  PetscCall(PetscMalloc3(pattern->rows, &below, pattern->rows, &own, pattern->rows, &ghosts));
  for (PetscInt row = 0; row < pattern->rows; row++) {
    const PetscInt *column = pattern->column + pattern->row_start[row];
    const PetscInt  length = pattern->row_start[row + 1] - pattern->row_start[row];
    PetscInt        first = 0, end = length;

    while (first < end && column[first] < columns->rstart) first++;
    while (first < end && column[end - 1] >= columns->rend) end--;
    below[row]  = first;
    own[row]    = end - first;
    ghosts[row] = length - own[row];
  }
  PetscCall(MatMPIAIJAllocateRows(C, own, ghosts, &own_column, &own_value));
  PetscCall(MatMPIAIJGetSeqAIJ(C, &block, NULL, NULL));
  for (PetscInt row = 0; row < pattern->rows; row++) {
    const PetscInt *column = pattern->column + pattern->row_start[row], global = C->rmap->rstart + row;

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

/* This spares the assembly its rounds of messages. */
PetscErrorCode MatAssembleLocally(Mat C)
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
static PetscErrorCode CopyPatternWithDiagonal(const SellHipCsrView *pattern, Mat C)
{
  PetscInt *row_start, *column, place = 0, most = 0;

  PetscFunctionBegin;
  PetscCall(PetscIntSumError(pattern->entries, pattern->rows, &most));
  PetscCall(PetscMalloc2(pattern->rows + 1, &row_start, most, &column));
  for (PetscInt row = 0; row < pattern->rows; row++) {
    const PetscInt diagonal = C->rmap->rstart + row, end = pattern->row_start[row + 1];
    PetscInt       k = pattern->row_start[row];

    row_start[row] = place;
    while (k < end && pattern->column[k] < diagonal) column[place++] = pattern->column[k++];
    if (diagonal < pattern->columns && (k == end || pattern->column[k] != diagonal)) column[place++] = diagonal;
    while (k < end) column[place++] = pattern->column[k++];
  }
  row_start[pattern->rows] = place;
  PetscCall(MatSeqAIJSetPreallocationCSR(C, row_start, column, NULL));
  PetscCall(MatMPIAIJSetPreallocationCSR(C, row_start, column, NULL));
  PetscCall(PetscFree2(row_start, column));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatAIJSetPattern(Mat C, const SellHipCsrView *pattern)
{
  PetscFunctionBegin;
  if (pattern && C->force_diagonals) PetscCall(CopyPatternWithDiagonal(pattern, C));
  else {
    PetscCall(pattern ? SplitPattern(pattern, C) : RuleOutInodes(C));
    PetscCall(MatAssembleLocally(C));
  }
  PetscCall(MatSetOption(C, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatCheckHoldsPattern(Mat C, const SellHipCsrView *pattern)
{
  PetscFunctionBegin;
  for (PetscInt row = 0; row < pattern->rows; row++) {
    const PetscInt *column, end = pattern->row_start[row + 1];
    PetscInt        length, k   = pattern->row_start[row];

    PetscCall(MatGetRow(C, C->rmap->rstart + row, &length, &column, NULL));
    for (PetscInt i = 0; i < length && k < end; i++) k += column[i] == pattern->column[k];
    PetscCall(MatRestoreRow(C, C->rmap->rstart + row, &length, &column, NULL));
    PetscCheck(k == end, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
               "The product has an entry at (%" PetscInt_FMT ", %" PetscInt_FMT
               "), where the matrix that is reused has "
               "none. After a change of pattern, form it anew with MAT_INITIAL_MATRIX",
               C->rmap->rstart + row, pattern->column[k]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
