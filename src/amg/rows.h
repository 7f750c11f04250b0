/* A rank's rows of a square matrix, with columns as in comm/csr.h: ghosts, its own, and ghosts again. */
#pragma once

#include "amg/scalar.h"
#include "csr/kernels.h"

typedef struct {
  SellHipCsrView csr;
  SellHipIndex   first_own; /* the column of the first row's diagonal */
  SellHipIndex   first_row; /* its global number */
} AmgRows;

AMG_INLINE SellHipScalar AmgDiagonal(const AmgRows *A, int64_t row, AmgTeam team)
{
  SellHipScalar diagonal = 0;

  AMG_FOR_ENTRIES (k, A->csr, row, team)
    if (A->csr.column[k] == row + A->first_own) diagonal = A->csr.value[k];
  return AmgTeamSum(team, diagonal);
}

AMG_INLINE SellHipIndex AmgRowLength(const SellHipCsrView *matrix, int64_t row)
{
  return matrix->row_start[row + 1] - matrix->row_start[row];
}

/* The pattern of rows that have `length` consecutive columns each. */
typedef struct {
  SellHipCsrArrays to;
  SellHipIndex     length;
  bool             is_block_diagonal; /* or else all rows start at column 0 */
  SellHipIndex     first_column;      /* of the first block */
} AmgFullRows;

/* An item for each entry. The first row start is left alone. */
AMG_INLINE void AmgListFullRows(const AmgFullRows *s, int64_t k, AmgTeam team)
{
  const SellHipIndex row = (SellHipIndex)k / s->length, place = (SellHipIndex)k % s->length;

  (void)team;
  s->to.column[k] = place + (s->is_block_diagonal ? s->first_column + row - row % s->length : 0);
  if (place == 0) s->to.row_start[row + 1] = (SellHipIndex)k + s->length;
}
