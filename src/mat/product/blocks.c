#include "mat/product/blocks.h"

#include "device/search.h"

#include <petsc/private/matimpl.h>

/* Works also for a subclass that prefers to keep its arrays on a GPU. */
static PetscErrorCode GetCsr(Mat block, SellHipCsrView *csr)
{
  const PetscInt    *row_start, *column;
  const PetscScalar *value;
  PetscInt           rows;
  PetscBool          done;

  PetscFunctionBegin;
  PetscCall(MatGetRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows, &row_start, &column, &done));
  PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "Type %s does not show its rows", ((PetscObject)block)->type_name);
  PetscCall(MatSeqAIJGetArrayRead(block, &value));
  *csr = (SellHipCsrView){rows, block->cmap->n, row_start[rows], row_start, column, value};
  PetscCall(MatSeqAIJRestoreArrayRead(block, &value));
  PetscCall(MatRestoreRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows, &row_start, &column, &done));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGetBlocks_RMerge(Mat A, Blocks *blocks)
{
  PetscBool is_parallel;
  PetscInt  entries;

  PetscFunctionBegin;
  *blocks = (Blocks){.own_block = A, .first_own = A->cmap->rstart};
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)A, MATMPIAIJ, &is_parallel));
  if (is_parallel) {
    PetscCall(MatMPIAIJGetSeqAIJ(A, &blocks->own_block, &blocks->ghost_block, &blocks->ghost_column));
    PetscCall(GetCsr(blocks->ghost_block, &blocks->ghost));
    blocks->ghosts_below = SellHipCountBelow(blocks->ghost_column, blocks->ghost.columns, blocks->first_own);
  }
  PetscCall(GetCsr(blocks->own_block, &blocks->own));
  PetscCall(PetscIntSumError(blocks->own.entries, blocks->ghost.entries, &entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void BlocksJoinRowStarts(const Blocks *blocks, PetscInt row_start[])
{
  for (PetscInt row = 0; row <= blocks->own.rows; row++)
    row_start[row] = blocks->own.row_start[row] + blocks->ghost.row_start[row];
}

/* Walks the joined entries in runs from one block. Most rows have no ghosts, so most runs span many. */
typedef struct {
  PetscInt row, next_own, next_ghost;
  PetscInt own, ghosts; /* the run: this many own entries, and then this many ghosts */
} Walk;

static PetscBool NextRun(const Blocks *blocks, Walk *walk)
{
  const SellHipCsrView *own = &blocks->own, *ghost = &blocks->ghost;
  PetscInt              end;

  walk->next_own += walk->own;
  walk->next_ghost += walk->ghosts;
  if (walk->next_ghost == ghost->entries) {
    walk->own    = own->entries - walk->next_own;
    walk->ghosts = 0;
    return (PetscBool)(walk->own > 0);
  }
  while (ghost->row_start[walk->row + 1] <= walk->next_ghost) walk->row++;
  end          = ghost->row_start[walk->row + 1];
  walk->ghosts = SellHipCountBelow(ghost->column + walk->next_ghost, end - walk->next_ghost, blocks->ghosts_below);
  walk->own    = own->row_start[walk->ghosts ? walk->row : walk->row + 1] - walk->next_own;
  if (!walk->ghosts) walk->ghosts = end - walk->next_ghost;
  return PETSC_TRUE;
}

void BlocksJoinColumns(const Blocks *blocks, PetscBool global, PetscInt column[])
{
  const PetscInt first_own = global ? blocks->first_own : blocks->ghosts_below;

  for (Walk walk = {0}; NextRun(blocks, &walk);) {
    for (PetscInt k = 0; k < walk.own; k++) *column++ = first_own + blocks->own.column[walk.next_own + k];
    for (PetscInt k = 0; k < walk.ghosts; k++) {
      const PetscInt ghost = blocks->ghost.column[walk.next_ghost + k];

      if (global) *column++ = blocks->ghost_column[ghost];
      else *column++ = ghost < blocks->ghosts_below ? ghost : ghost + blocks->own.columns;
    }
  }
}

static void CopyValues(PetscScalar to[], PetscInt to_first, const PetscScalar from[], PetscInt first, PetscInt count)
{
  if (count) memcpy(to + to_first, from + first, (size_t)count * sizeof(*to));
}

void BlocksJoinValues(const Blocks *blocks, PetscScalar value[])
{
  for (Walk walk = {0}; NextRun(blocks, &walk);) {
    const PetscInt joined = walk.next_own + walk.next_ghost;

    CopyValues(value, joined, blocks->own.value, walk.next_own, walk.own);
    CopyValues(value, joined + walk.own, blocks->ghost.value, walk.next_ghost, walk.ghosts);
  }
}

PetscErrorCode BlocksSetValues(const Blocks *blocks, const PetscScalar value[])
{
  PetscScalar *own, *ghost = NULL;

  PetscFunctionBegin;
  PetscCall(MatSeqAIJGetArrayWrite(blocks->own_block, &own));
  if (blocks->ghost_block) PetscCall(MatSeqAIJGetArrayWrite(blocks->ghost_block, &ghost));
  for (Walk walk = {0}; own != value && NextRun(blocks, &walk);) {
    const PetscInt joined = walk.next_own + walk.next_ghost;

    CopyValues(own, walk.next_own, value, joined, walk.own);
    CopyValues(ghost, walk.next_ghost, value, joined + walk.own, walk.ghosts);
  }
  if (blocks->ghost_block) PetscCall(MatSeqAIJRestoreArrayWrite(blocks->ghost_block, &ghost));
  PetscCall(MatSeqAIJRestoreArrayWrite(blocks->own_block, &own));
  PetscFunctionReturn(PETSC_SUCCESS);
}
