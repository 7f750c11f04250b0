#include "mat/product/result.h"

#include "csr/join.h"
#include "device/pages.h"
#include "device/search.h"
#include "mat/impls/sell/changes.h"
#include "mat/impls/sell/seqsellhip.h"
#include "mat/product/blocks.h"
#include "mat/product/pattern.h"

struct ResultData {
  SellHipCsr    *rows;    /* the chain's, with global columns */
  SellHipCsrView pattern; /* their copy on the host, until C has exactly that */

  /* C as it was when the result was tied to it. */
  Stamp          stamp;
  SellHipCsrView own_arrays;
  PetscBool      is_exact;

  /* C's blocks on the device, if it is exact. A sequential one's is `rows`. */
  SellHipCsr   *blocks[2];
  SellHipCopies ghost_copies; /* if C is plain AIJ */
};

static size_t IndexBytes(PetscInt64 count)
{
  return (size_t)count * sizeof(PetscInt);
}

static size_t ValueBytes(const SellHipCsr *matrix)
{
  return (size_t)matrix->entries * sizeof(PetscScalar);
}

static void ReleasePattern(SellHipCsrView *pattern)
{
  SellHipPagesRelease((void *)pattern->row_start, IndexBytes((PetscInt64)pattern->rows + 1));
  SellHipPagesRelease((void *)pattern->column, IndexBytes(pattern->entries));
  *pattern = (SellHipCsrView){0};
}

/* A GPU's arrays come first, so that a refusal there leaves C unallocated. On the cpu device there is only one set. */
PetscErrorCode ResultCreate(Chain *chain, SellHipCsr *rows, Mat home, Result *created)
{
  const PetscBool fills_home = (PetscBool)(home && SellHipDeviceIsHost());
  SellHipCsrView *pattern;
  PetscInt       *column = NULL;
  PetscScalar    *value  = NULL;

  PetscFunctionBegin;
  PetscCall(PetscNew(created));
  if (!fills_home) PetscCall(ChainFinishPattern(chain));
  SellHipCall(chain->status);
  (*created)->rows = rows;
  pattern          = &(*created)->pattern;
  *pattern         = (SellHipCsrView){.rows = rows->rows, .columns = rows->columns, .entries = rows->entries};
  SellHipCall(SellHipPagesAllocate(IndexBytes((PetscInt64)rows->rows + 1), (void **)&pattern->row_start));
  SellHipCall(SellHipBufferToHost(rows->row_start, IndexBytes((PetscInt64)rows->rows + 1), (void *)pattern->row_start));
  if (home) PetscCall(MatSeqAIJAllocateRows(home, pattern->row_start, &column, &value));
  else {
    SellHipCall(SellHipPagesAllocate(IndexBytes(rows->entries), (void **)&column));
    pattern->column = column;
  }
  if (fills_home) {
    SellHipCall(SellHipBufferForHost(column, IndexBytes(rows->entries), &rows->column));
    SellHipCall(SellHipBufferForHost(value, ValueBytes(rows), &rows->value));
    PetscCall(ChainFinishPattern(chain));
    SellHipCall(chain->status);
  }
  SellHipCall(SellHipBufferToHost(rows->column, IndexBytes(rows->entries), column));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResultDestroy(Result *result)
{
  PetscFunctionBegin;
  if (!*result) PetscFunctionReturn(PETSC_SUCCESS);
  ReleasePattern(&(*result)->pattern);
  for (int i = OWN; i <= GHOST; i++) SellHipCsrRelease(&(*result)->blocks[i]);
  SellHipCopiesDestroy(&(*result)->ghost_copies);
  PetscCall(PetscFree(*result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Tie(Result result, Mat C)
{
  Blocks blocks = {0};

  PetscFunctionBegin;
  PetscCall(MatRenewStamp(C, &result->stamp, &(PetscBool){PETSC_FALSE}));
  PetscCall(MatGetBlocks_RMerge(C, &blocks));
  PetscCall(PetscSortedInt(blocks.host[GHOST].columns, blocks.ghost_column, &result->is_exact));
  if ((PetscInt64)blocks.host[OWN].entries + blocks.host[GHOST].entries != result->rows->entries)
    result->is_exact = PETSC_FALSE;
  result->own_arrays = blocks.host[OWN];
  if (result->is_exact) ReleasePattern(&result->pattern);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResultSetPattern(Result result, Mat C)
{
  PetscFunctionBegin;
  PetscCall(MatAIJSetPattern(C, result->pattern.column ? &result->pattern : NULL));
  PetscCall(Tie(result, C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResultCheckFits(Result result, Mat C)
{
  PetscFunctionBegin;
  PetscCall(MatCheckHoldsPattern(C, &result->pattern));
  PetscCall(Tie(result, C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResultHasLostMatrix(Result result, Mat C, PetscBool *has_lost)
{
  const SellHipCsrView *old    = &result->own_arrays;
  Blocks                blocks = {0};

  PetscFunctionBegin;
  PetscCall(MatRenewStamp(C, &result->stamp, has_lost));
  PetscCall(MatGetBlocks_RMerge(C, &blocks));
  if (blocks.host[OWN].entries != old->entries || blocks.host[OWN].column != old->column ||
      blocks.host[OWN].value != old->value)
    *has_lost = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipJoin JoinOf(Result result, Mat C, const Blocks *blocks)
{
  return (SellHipJoin){result->rows, result->blocks[GHOST],
                       SellHipCountBelow(blocks->ghost_column, blocks->host[GHOST].columns, C->cmap->rstart)};
}

/* PETSc has numbered the ghosts, so their pattern comes from the host. */
static PetscErrorCode SplitPattern(Result result, Mat C, const Blocks *blocks)
{
  const SellHipCsrView *own          = &blocks->host[OWN];
  SellHipCopies        *ghost_copies = &result->ghost_copies;
  SellHipJoin           join;

  PetscFunctionBegin;
  if (blocks->is_sellhip) PetscCall(MatSeqSellHipGetCopies(blocks->block[GHOST], &ghost_copies));
  else SellHipCopiesNoteChange(ghost_copies, &blocks->host[GHOST], SELLHIP_ANY_CHANGE);
  SellHipCall(SellHipCopiesGetCsr(ghost_copies, &result->blocks[GHOST]));
  SellHipCall(SellHipCsrCreate(own->rows, own->columns, own->entries, &result->blocks[OWN]));
  if (!blocks->is_sellhip) PetscFunctionReturn(PETSC_SUCCESS);
  join = JoinOf(result, C, blocks);
  SellHipCall(SellHipSplitPattern(&join, C->cmap->rstart, result->blocks[OWN]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResultReserve(Result result, Mat C)
{
  Blocks blocks = {0};

  PetscFunctionBegin;
  PetscCall(MatGetBlocks_RMerge(C, &blocks));
  if (!result->is_exact) PetscFunctionReturn(PETSC_SUCCESS);
  if (!result->blocks[OWN] && blocks.block[GHOST]) PetscCall(SplitPattern(result, C, &blocks));
  if (!result->blocks[OWN]) result->blocks[OWN] = SellHipCsrShare(result->rows);
  for (int i = OWN; i <= GHOST && result->blocks[i]; i++) {
    SellHipCsr *const block = result->blocks[i];

    SellHipCsrFollow(block, &blocks.host[i]);
    SellHipCall(SellHipBufferForHost((void *)blocks.host[i].value, ValueBytes(block), &block->value));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CopyValues(Result result, Mat C, const Blocks *blocks)
{
  PetscFunctionBegin;
  if (blocks->block[GHOST]) {
    const SellHipJoin join = JoinOf(result, C, blocks);

    SellHipCall(SellHipSplitValues(&join, result->blocks[OWN]->value, result->blocks[GHOST]->value));
  }
  for (int i = OWN; i <= GHOST && blocks->block[i]; i++) {
    PetscScalar  *value;
    SellHipStatus status;

    PetscCall(MatSeqAIJGetArrayWrite(blocks->block[i], &value));
    status = SellHipBufferToHost(result->blocks[i]->value, ValueBytes(result->blocks[i]), value);
    PetscCall(MatSeqAIJRestoreArrayWrite(blocks->block[i], &value));
    SellHipCall(status);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode InsertValues(Result result, Mat C)
{
  const SellHipCsrView *pattern = &result->pattern;
  PetscScalar          *value;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1((size_t)pattern->entries + 1, &value));
  SellHipCall(SellHipBufferToHost(result->rows->value, ValueBytes(result->rows), value));
  PetscUseTypeMethod(C, zeroentries); /* on this rank alone */
  for (PetscInt row = 0; row < pattern->rows; row++) {
    const PetscInt first = pattern->row_start[row], global = C->rmap->rstart + row;

    PetscCall(MatSetValues(C, 1, &global, pattern->row_start[row + 1] - first, pattern->column + first, value + first,
                           INSERT_VALUES));
  }
  PetscCall(PetscFree(value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResultSetValues(Result result, Mat C)
{
  Blocks blocks = {0};

  PetscFunctionBegin;
  PetscCall(MatGetBlocks_RMerge(C, &blocks));
  PetscCall(result->is_exact ? CopyValues(result, C, &blocks) : InsertValues(result, C));
  if (blocks.is_sellhip) {
    PetscCall(MatSellHipVouchForPattern(C));
    for (int i = OWN; i <= GHOST && blocks.block[i]; i++) PetscCall(MatSellHipVouchForPattern(blocks.block[i]));
  }
  PetscCall(MatAssembleLocally(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ResultHandOver(Result result, Mat C)
{
  Blocks blocks = {0};

  PetscFunctionBegin;
  PetscCall(MatGetBlocks_RMerge(C, &blocks));
  /* A matrix that was plain AIJ in the first pass has no pattern of its own block here. */
  if (!blocks.is_sellhip || !result->is_exact || !result->blocks[OWN]->row_start) PetscFunctionReturn(PETSC_SUCCESS);
  for (int i = OWN; i <= GHOST && blocks.block[i]; i++) {
    SellHipCopies *copies = NULL;

    PetscCall(MatSeqSellHipGetCopies(blocks.block[i], &copies));
    SellHipCopiesAdopt(copies, result->blocks[i]);
  }
  PetscCall(MatSellHipVouchForNextState(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}
