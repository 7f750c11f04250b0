/* The pattern of ILU(k). The matrix's entries have level 0, and eliminating (i, j) with (j, c) makes an entry (i, c) of
   one more than the sum of their levels. Those up to level k are kept. A symmetric pattern stays so, as that of ICC(k). */
#include "mat/impls/sell/factor/plan.h"

/* The finished rows. */
typedef struct {
  PetscInt *row_start, *diagonal, *column, *level;
  size_t    capacity;
} Rows;

/* The present row, as a sorted list of columns that starts at next[n] and ends with n. */
typedef struct {
  PetscInt n, length, *next, *level;
} List;

static PetscBool StartRow(const SellHipCsrView *pattern, PetscInt row, List *list)
{
  PetscInt  last         = list->n;
  PetscBool has_diagonal = PETSC_FALSE;

  for (PetscInt k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++) {
    last = list->next[last] = pattern->column[k];
    list->level[last]       = 0;
    if (last == row) has_diagonal = PETSC_TRUE;
  }
  list->next[last] = list->n;
  list->length     = pattern->row_start[row + 1] - pattern->row_start[row];
  return has_diagonal;
}

static void EliminateWith(const Rows *rows, PetscInt pivot, PetscInt most, List *list)
{
  PetscInt before = pivot;

  if (list->level[pivot] >= most) return;
  for (PetscInt k = rows->diagonal[pivot] + 1; k < rows->row_start[pivot + 1]; k++) {
    const PetscInt column = rows->column[k], level = list->level[pivot] + rows->level[k] + 1;

    if (level > most) continue;
    while (list->next[before] < column) before = list->next[before];
    if (list->next[before] == column) list->level[column] = PetscMin(list->level[column], level);
    else {
      list->next[column]  = list->next[before];
      list->next[before]  = column;
      list->level[column] = level;
      list->length++;
    }
  }
}

static PetscErrorCode AppendRow(const List *list, PetscInt row, Rows *rows)
{
  PetscInt k = rows->row_start[row];

  PetscFunctionBegin;
  if ((size_t)k + (size_t)list->length > rows->capacity) {
    rows->capacity = 2 * rows->capacity + (size_t)list->length;
    PetscCall(PetscRealloc(rows->capacity * sizeof(PetscInt), &rows->column));
    PetscCall(PetscRealloc(rows->capacity * sizeof(PetscInt), &rows->level));
  }
  for (PetscInt column = list->next[list->n]; column < list->n; column = list->next[column], k++) {
    if (column == row) rows->diagonal[row] = k;
    rows->column[k] = column;
    rows->level[k]  = list->level[column];
  }
  rows->row_start[row + 1] = k;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipAddFill(PetscInt levels, SellHipCsrView *pattern, PetscBool *fits)
{
  const PetscInt n    = pattern->rows;
  Rows           rows = {.capacity = 2 * (size_t)pattern->entries + 1};
  List           list = {.n = n};
  PetscInt       row;

  PetscFunctionBegin;
  *fits = PETSC_TRUE;
  PetscCall(PetscMalloc3((size_t)n + 1, &list.next, n, &list.level, n, &rows.diagonal));
  PetscCall(PetscCalloc1((size_t)n + 1, &rows.row_start));
  PetscCall(PetscMalloc1(rows.capacity, &rows.column));
  PetscCall(PetscMalloc1(rows.capacity, &rows.level));
  for (row = 0; row < n && StartRow(pattern, row, &list); row++) {
    for (PetscInt pivot = list.next[n]; pivot < row; pivot = list.next[pivot])
      EliminateWith(&rows, pivot, levels, &list);
    *fits = (PetscBool)(list.length <= SELLHIP_INDEX_MAX - rows.row_start[row]);
    if (!*fits) break;
    PetscCall(AppendRow(&list, row, &rows));
  }
  if (row == n) {
    PetscCall(PetscFree(pattern->row_start));
    PetscCall(PetscFree(pattern->column));
    *pattern = (SellHipCsrView){n, n, rows.row_start[n], rows.row_start, rows.column, NULL};
  } else {
    PetscCall(PetscFree(rows.row_start));
    PetscCall(PetscFree(rows.column));
  }
  PetscCall(PetscFree(rows.level));
  PetscCall(PetscFree3(list.next, list.level, rows.diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}
