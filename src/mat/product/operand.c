#include "mat/product/operand.h"

#include "csr/join.h"
#include "device/search.h"
#include "mat/impls/sell/seqsellhip.h"
#include "mat/product/blocks.h"

typedef struct {
  Mat            matrix;
  SellHipCopies *copies; /* those of a sellhip matrix, or else the next */
  SellHipCopies  private_copies;
  SellHipCsr    *csr;
  uint64_t       pattern_id, values_id; /* of what has been loaded */
} Block;

struct OperandData {
  Mat    matrix;
  Mat    aij; /* the same, or a copy of a MAIJ or virtually transposed matrix */
  Stamp  stamp;
  Hashes hashes; /* of the AIJ in a MAIJ, when that was copied */

  Block       blocks[2];
  PetscInt   *renumbered; /* the columns of the ghost block, if PETSc's numbers do not ascend with the global ones */
  SellHipJoin join;       /* if there are ghosts */
  SellHipParallelCsr csr;
};

/* Collective. PETSc converts a MAIJ entry by entry, which takes longer than a product, and an interpolation seldom
   changes. */
static PetscErrorCode HasCopyOfMAIJ(Operand operand, PetscBool *has_copy)
{
  const Hashes old = operand->hashes;
  int          is_same;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)operand->matrix, has_copy, MATSEQMAIJ, MATMPIMAIJ, ""));
  if (!*has_copy) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatMAIJHash(operand->matrix, &operand->hashes));
  is_same = operand->aij && operand->hashes.pattern == old.pattern && operand->hashes.values == old.values;
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, &is_same, 1, MPI_INT, MPI_LAND, PetscObjectComm((PetscObject)operand->matrix)));
  *has_copy = (PetscBool)is_same;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TakeAsAIJ(Operand operand)
{
  PetscBool has_copy = PETSC_FALSE, needs_copy;

  PetscFunctionBegin;
  PetscCall(HasCopyOfMAIJ(operand, &has_copy));
  if (has_copy) PetscFunctionReturn(PETSC_SUCCESS);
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

static int BlockCount(Operand operand)
{
  return operand->csr.ghost_count ? 2 : 1;
}

/* Only sellhip counts every change of its values: plain AIJ misses some, such as MatRetrieveValues(). */
static PetscErrorCode FindCopies(Operand operand, const Blocks *found)
{
  PetscFunctionBegin;
  for (int i = 0; i < BlockCount(operand); i++) {
    Block *const   block = &operand->blocks[i];
    SellHipCsrView host  = found->host[i];

    if (i == GHOST && operand->renumbered) host.column = operand->renumbered;
    block->matrix = found->block[i];
    block->copies = &block->private_copies;
    if (found->is_sellhip && host.column == found->host[i].column)
      PetscCall(MatSeqSellHipGetCopies(found->block[i], &block->copies));
    else SellHipCopiesNoteChange(block->copies, &host, SELLHIP_NEW_VALUES);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RenumberGhosts(Operand operand, const Blocks *blocks)
{
  const SellHipParallelCsr *csr   = &operand->csr;
  const SellHipCsrView     *ghost = &blocks->host[GHOST];
  PetscBool                 is_sorted;

  PetscFunctionBegin;
  PetscCall(PetscSortedInt(csr->ghost_count, blocks->ghost_column, &is_sorted));
  if (is_sorted) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscMalloc1(ghost->entries, &operand->renumbered));
  for (PetscInt k = 0; k < ghost->entries; k++)
    operand->renumbered[k] =
        SellHipCountBelow(csr->ghost_column, csr->ghost_count, blocks->ghost_column[ghost->column[k]]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OperandCreate(Mat matrix, Operand *created)
{
  Operand operand;
  Blocks  blocks = {0};

  PetscFunctionBegin;
  PetscCall(PetscNew(created));
  operand = *created;
  PetscCall(PetscObjectReference((PetscObject)matrix));
  operand->matrix = matrix;
  PetscCall(MatRenewStamp(matrix, &operand->stamp, &(PetscBool){PETSC_FALSE}));
  PetscCall(TakeAsAIJ(operand));
  PetscCall(MatGetBlocks_RMerge(operand->aij, &blocks));
  PetscCall(SellHipParallelCsrCreate(operand->aij->rmap, operand->aij->cmap, blocks.host[GHOST].columns,
                                     blocks.ghost_column, &operand->csr));
  PetscCall(RenumberGhosts(operand, &blocks));
  PetscCall(FindCopies(operand, &blocks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OperandDestroy(Operand *destroyed)
{
  const Operand operand = *destroyed;

  PetscFunctionBegin;
  if (!operand) PetscFunctionReturn(PETSC_SUCCESS);
  for (int i = OWN; i <= GHOST; i++) {
    SellHipCsrRelease(&operand->blocks[i].csr);
    SellHipCopiesDestroy(&operand->blocks[i].private_copies);
  }
  PetscCall(SellHipParallelCsrDestroy(&operand->csr));
  PetscCall(PetscFree(operand->renumbered));
  PetscCall(MatDestroy(&operand->aij));
  PetscCall(MatDestroy(&operand->matrix));
  PetscCall(PetscFree(*destroyed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

SellHipParallelCsr *OperandGetCsr(Operand operand)
{
  return &operand->csr;
}

PetscErrorCode OperandLook(Operand operand, PetscBool *has_new_pattern)
{
  Blocks    blocks = {0};
  PetscBool same_ghosts;

  PetscFunctionBegin;
  PetscCall(MatRenewStamp(operand->matrix, &operand->stamp, has_new_pattern));
  PetscCall(TakeAsAIJ(operand));
  PetscCall(MatGetBlocks_RMerge(operand->aij, &blocks));
  same_ghosts = (PetscBool)(blocks.host[GHOST].columns == operand->csr.ghost_count);
  if (same_ghosts && operand->csr.ghost_count && !operand->renumbered)
    PetscCall(PetscArraycmp(blocks.ghost_column, operand->csr.ghost_column, operand->csr.ghost_count, &same_ghosts));
  if (!same_ghosts) *has_new_pattern = PETSC_TRUE;
  if (*has_new_pattern) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(FindCopies(operand, &blocks));
  for (int i = 0; i < BlockCount(operand); i++) {
    const Block *block = &operand->blocks[i];

    if (block->pattern_id != block->copies->pattern_id) *has_new_pattern = PETSC_TRUE;
    else if (block->csr) SellHipCsrFollow(block->csr, &block->copies->host);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OperandLoadPattern(Operand operand)
{
  Block *const  own = &operand->blocks[OWN];
  SellHipStatus status;

  PetscFunctionBegin;
  for (Block *block = own; block < own + BlockCount(operand); block++) {
    SellHipCall(SellHipCopiesGetCsr(block->copies, &block->csr));
    block->pattern_id = block->copies->pattern_id;
  }
  if (!operand->csr.ghost_count) {
    SellHipCall(SellHipCsrCreateLike(own->csr, &operand->csr.rows));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  operand->join     = (SellHipJoin){.ghost = operand->blocks[GHOST].csr, .ghosts_below = operand->csr.ghosts_below};
  status            = SellHipJoinPattern(&operand->join, own->csr);
  operand->csr.rows = operand->join.whole;
  SellHipCall(status);
  if (own->copies == &own->private_copies) SellHipCsrRelease(&own->csr);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus LoadValues(Operand operand)
{
  SellHipCsr *const rows     = operand->csr.rows;
  SellHipBuffer     value[2] = {NULL, NULL};
  SellHipStatus     status;

  if (!operand->csr.ghost_count) {
    SellHipBufferRelease(&rows->value);
    return SellHipCopiesGetValues(operand->blocks[OWN].copies, &rows->value);
  }
  status = SellHipCopiesGetValues(operand->blocks[OWN].copies, &value[OWN]);
  if (!status) status = SellHipCopiesGetValues(operand->blocks[GHOST].copies, &value[GHOST]);
  if (!status) status = SellHipJoinValues(&operand->join, value[OWN], value[GHOST]);
  for (int i = OWN; i <= GHOST; i++) SellHipBufferRelease(&value[i]);
  return status;
}

PetscErrorCode OperandLoadValues(Operand operand)
{
  Block *const own        = &operand->blocks[OWN];
  bool         is_current = true;

  PetscFunctionBegin;
  for (Block *block = own; block < own + BlockCount(operand); block++) {
    PetscCall(SellHipCheckHasValues(&block->copies->host));
    is_current       = is_current && block->values_id == block->copies->values_id;
    block->values_id = block->copies->values_id;
  }
  if (!is_current) SellHipCall(LoadValues(operand));
  if (operand->csr.ghost_count) SellHipCsrReleaseIfMirrored(&own->csr);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void OperandEmptyMirrors(Operand operand)
{
  SellHipCopiesEmptyMirrors(operand->blocks[OWN].copies);
}

PetscErrorCode OperandUnloadValues(Operand operand, const SellHipMatMirror **whole)
{
  Block *const            own    = &operand->blocks[OWN];
  const SellHipMatMirror *mirror = NULL;

  PetscFunctionBegin;
  *whole = NULL;
  if (SellHipDeviceIsHost()) PetscFunctionReturn(PETSC_SUCCESS);
  if (own->copies != &own->private_copies) PetscCall(MatSeqSellHipGetMirror(own->matrix, PETSC_FALSE, &mirror));
  SellHipCopiesEmptyCsr(own->copies);
  SellHipBufferRelease(&operand->csr.rows->value);
  own->values_id = 0;
  if (!operand->csr.ghost_count) *whole = mirror;
  PetscFunctionReturn(PETSC_SUCCESS);
}
