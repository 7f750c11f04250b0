#include "mat/impls/sell/factor/multicolor.h"

#include "factor/kernels.h"

#include <string.h>

/* Nodes that find none of these free share one more. Any order is a valid one: that only costs levels. */
enum { COLORS = 64 };

static bool RepeatsPreviousRow(const SellHipCsrView *pattern, PetscInt row)
{
  const PetscInt *start = pattern->row_start + row, length = start[1] - start[0];

  return length > 0 && start[0] - start[-1] == length &&
         !memcmp(pattern->column + start[-1], pattern->column + start[0], (size_t)length * sizeof(PetscInt));
}

static PetscInt EndOfNode(const SellHipCsrView *pattern, PetscInt block_size, const bool starts_node[], PetscInt first)
{
  PetscInt end = first + 1;

  if (!starts_node && block_size > 1) return PetscMin(first + block_size, pattern->rows);
  while (end < pattern->rows &&
         (starts_node ? !starts_node[end] : end - first < SELLHIP_LARGEST_NODE && RepeatsPreviousRow(pattern, end)))
    end++;
  return end;
}

/* Each node in turn takes the first colour that no earlier neighbour has. It learns theirs from its own entries, and tells
   later rows its own in `taken`, so the pattern need not be symmetric. */
static void ColorNode(const SellHipCsrView *pattern, PetscInt first, PetscInt end, uint64_t taken[], uint8_t color[])
{
  const PetscInt *const begin_entry = pattern->column + pattern->row_start[first];
  const PetscInt *const end_entry   = pattern->column + pattern->row_start[end];
  uint64_t              used        = 0;
  uint8_t               own;

  for (PetscInt row = first; row < end; row++) used |= taken[row];
  for (const PetscInt *column = begin_entry; column < end_entry; column++)
    if (*column < first && color[*column] < COLORS) used |= (uint64_t)1 << color[*column];
  own = ~used ? (uint8_t)__builtin_ctzll(~used) : COLORS;
  memset(color + first, own, (size_t)(end - first));
  for (const PetscInt *column = begin_entry; column < end_entry && own < COLORS; column++)
    taken[*column] |= (uint64_t)1 << own;
}

PetscErrorCode SellHipOrderByColor(const SellHipCsrView *pattern, PetscInt block_size, const bool starts_node[],
                                   IS *order)
{
  const PetscInt n                = pattern->rows;
  PetscInt       next[COLORS + 2] = {0}, *rows;
  uint64_t      *taken;
  uint8_t       *color;

  PetscFunctionBegin;
  PetscCall(PetscCalloc2(n, &taken, n, &color));
  for (PetscInt first = 0, end; first < n; first = end) {
    end = EndOfNode(pattern, block_size, starts_node, first);
    ColorNode(pattern, first, end, taken, color);
    next[color[first] + 1] += end - first;
  }
  for (int c = 0; c < COLORS; c++) next[c + 1] += next[c];
  PetscCall(PetscMalloc1(n, &rows));
  for (PetscInt row = 0; row < n; row++) rows[next[color[row]]++] = row;
  PetscCall(PetscFree2(taken, color));
  PetscCall(ISCreateGeneral(PETSC_COMM_SELF, n, rows, PETSC_OWN_POINTER, order));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetOrdering_Multicolor(Mat A, PETSC_UNUSED MatOrderingType type, IS *rows, IS *columns)
{
  SellHipCsrView pattern = {0};
  PetscInt       block_size;
  PetscMPIInt    ranks;
  PetscBool      done = PETSC_FALSE, by_blocks;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)A), &ranks));
  PetscCall(MatGetBlockSize(A, &block_size));
  /* The factors of these types take an order of their blocks. */
  PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)A, &by_blocks, MATSEQBAIJ, MATSEQSBAIJ, ""));
  if (ranks == 1)
    PetscCall(MatGetRowIJ(A, 0, PETSC_FALSE, by_blocks, &pattern.rows, &pattern.row_start, &pattern.column, &done));
  PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "The ordering " MATORDERINGMULTICOLOR " cannot read the rows of type %s: use aij or sellhip",
             ((PetscObject)A)->type_name);
  PetscCall(SellHipOrderByColor(&pattern, by_blocks ? 1 : block_size, NULL, rows));
  PetscCall(MatRestoreRowIJ(A, 0, PETSC_FALSE, by_blocks, &pattern.rows, &pattern.row_start, &pattern.column, &done));
  PetscCall(ISDuplicate(*rows, columns)); /* not the same object: PETSc may reorder one of them in place */
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOrderingRegisterMulticolor_SellHip(void)
{
  return MatOrderingRegister(MATORDERINGMULTICOLOR, MatGetOrdering_Multicolor);
}
