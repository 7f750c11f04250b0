/* The symbolic factorisation: without fill, only a reordering and a schedule. */
#include "mat/impls/sell/factor/factorimpl.h"

/* NULL for the natural order. */
static PetscErrorCode CopyOrder(IS is, PetscInt n, const PetscInt **order)
{
  const PetscInt *indices;
  PetscInt        size, in_place = 0, *copy = NULL;

  PetscFunctionBegin;
  *order = NULL;
  if (!is) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ISGetLocalSize(is, &size));
  PetscCheck(size == n, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "The ordering has %" PetscInt_FMT " indices, but the matrix has %" PetscInt_FMT " rows", size, n);
  PetscCall(ISGetIndices(is, &indices));
  while (in_place < n && indices[in_place] == in_place) in_place++;
  if (in_place < n) {
    PetscCall(PetscMalloc1(n, &copy));
    PetscCall(PetscArraycpy(copy, indices, n));
  }
  PetscCall(ISRestoreIndices(is, &indices));
  *order = copy;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline PetscInt Lookup(const PetscInt order[], PetscInt i)
{
  return order ? order[i] : i;
}

static PetscErrorCode Invert(const PetscInt order[], PetscInt n, PetscInt **inverse)
{
  PetscInt *place;

  PetscFunctionBegin;
  *inverse = NULL;
  if (!order) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscMalloc1(n, &place));
  for (PetscInt i = 0; i < n; i++) place[i] = -1;
  for (PetscInt i = 0; i < n; i++) {
    const PetscBool fresh = (PetscBool)(order[i] >= 0 && order[i] < n && place[order[i]] < 0);

    if (!fresh) PetscCall(PetscFree(place));
    PetscCheck(fresh, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
               "The ordering is not a permutation: index %" PetscInt_FMT " is repeated or out of range", order[i]);
    place[order[i]] = i;
  }
  *inverse = place;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Puts the length of each reordered row in `length`, and returns their sum. */
static PetscCount CountEntries(const SellHipCsrView *matrix, const PetscInt row_order[], const PetscInt new_column[],
                               PetscBool symmetric, PetscInt length[])
{
  PetscCount entries = 0;

  for (PetscInt i = 0; i < matrix->rows; i++) {
    const PetscInt row = Lookup(row_order, i), begin = matrix->row_start[row], end = matrix->row_start[row + 1];
    PetscInt       own = symmetric ? 0 : end - begin;

    for (PetscInt k = begin; symmetric && k < end; k++) {
      const PetscInt j = Lookup(new_column, matrix->column[k]);

      own += j >= i;
      length[j] += j > i;
    }
    length[i] += own;
    entries += length[i];
  }
  return entries;
}

/* `next` starts at each row's first entry and ends past its last. Mirrored entries arrive in order by themselves. */
static PetscErrorCode PlaceEntries(const SellHipCsrView *matrix, const PetscInt row_order[],
                                   const PetscInt new_column[], PetscBool symmetric, PetscInt next[], PetscInt column[],
                                   PetscInt source[])
{
  PetscFunctionBegin;
  for (PetscInt i = 0; i < matrix->rows; i++) {
    const PetscInt row = Lookup(row_order, i), first = next[i];

    for (PetscInt k = matrix->row_start[row]; k < matrix->row_start[row + 1]; k++) {
      const PetscInt j = Lookup(new_column, matrix->column[k]);

      if (symmetric && j < i) continue;
      column[next[i]]   = j;
      source[next[i]++] = k;
      if (!symmetric || j == i) continue;
      column[next[j]]   = i;
      source[next[j]++] = k;
    }
    if (new_column) PetscCall(PetscSortIntWithArray(next[i] - first, column + first, source + first));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reorder(const SellHipCsrView *matrix, const PetscInt new_column[], PetscBool symmetric,
                              SellHipFactorPlan *plan, PetscBool *fits)
{
  const PetscInt n = matrix->rows;
  PetscInt      *row_start, *column, *source, entries = 0;

  PetscFunctionBegin;
  PetscCall(PetscCalloc1((size_t)n + 1, &row_start));
  *fits = (PetscBool)(CountEntries(matrix, plan->row_order, new_column, symmetric, row_start + 1) <= SELLHIP_INDEX_MAX);
  if (!*fits) {
    PetscCall(PetscFree(row_start));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  /* One place late, so that PlaceEntries() leaves the row starts behind. */
  for (PetscInt i = 0; i < n; i++) {
    const PetscInt length = row_start[i + 1];

    row_start[i + 1] = entries;
    entries += length;
  }
  PetscCall(PetscMalloc1(entries, &column));
  PetscCall(PetscMalloc1((size_t)entries + 1, &source));
  PetscCall(PlaceEntries(matrix, plan->row_order, new_column, symmetric, row_start + 1, column, source));
  plan->pattern =
      (SellHipCsrView){.rows = n, .columns = n, .entries = entries, .row_start = row_start, .column = column};
  plan->source = source;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindDiagonal(SellHipFactorPlan *plan, PetscBool *found)
{
  const SellHipCsrView *pattern = &plan->pattern;
  PetscInt             *diagonal;

  PetscFunctionBegin;
  PetscCall(PetscFree(plan->diagonal));
  PetscCall(PetscMalloc1(pattern->rows, &diagonal));
  plan->diagonal = diagonal;
  *found         = PETSC_TRUE;
  for (PetscInt i = 0; i < pattern->rows && *found; i++) {
    const PetscInt end = pattern->row_start[i + 1];
    PetscInt       k   = pattern->row_start[i];

    while (k < end && pattern->column[k] < i) k++;
    diagonal[i] = k;
    *found      = (PetscBool)(k < end && pattern->column[k] == i);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Going down the rows, each entry of L must mirror the next entry of its column's row in U. */
static PetscErrorCode HasSymmetricPattern(const SellHipFactorPlan *plan, PetscBool *symmetric)
{
  const SellHipCsrView *pattern = &plan->pattern;
  PetscInt             *matched;
  PetscCount            unmatched = 0;
  bool                  mirrored  = true;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(pattern->rows, &matched));
  for (PetscInt i = 0; i < pattern->rows && mirrored; i++) {
    matched[i] = plan->diagonal[i];
    unmatched += pattern->row_start[i + 1] - plan->diagonal[i] - 1;
    for (PetscInt k = pattern->row_start[i]; k < plan->diagonal[i] && mirrored; k++, unmatched--) {
      const PetscInt j = pattern->column[k], mirror = ++matched[j];

      mirrored = mirror < pattern->row_start[j + 1] && pattern->column[mirror] == i;
    }
  }
  PetscCall(PetscFree(matched));
  *symmetric = (PetscBool)(mirrored && !unmatched);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Schedule(SellHipFactorPlan *plan)
{
  const SellHipCsrView *pattern = &plan->pattern;
  PetscInt             *level, *level_start, *rows_by_level, levels = 0;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(pattern->rows, &level));
  for (PetscInt i = 0; i < pattern->rows; i++) {
    PetscInt earliest = 0;

    for (PetscInt k = pattern->row_start[i]; k < plan->diagonal[i]; k++)
      earliest = PetscMax(earliest, level[pattern->column[k]] + 1);
    level[i] = earliest;
    levels   = PetscMax(levels, earliest + 1);
  }
  PetscCall(PetscCalloc1((size_t)levels + 1, &level_start));
  PetscCall(PetscMalloc1(pattern->rows, &rows_by_level));
  for (PetscInt i = 0; i < pattern->rows; i++) level_start[level[i]]++;
  for (PetscInt l = 0; l < levels; l++) level_start[l + 1] += level_start[l];
  for (PetscInt i = pattern->rows - 1; i >= 0; i--) rows_by_level[--level_start[level[i]]] = i;
  PetscCall(PetscFree(level));
  plan->levels        = levels;
  plan->level_start   = level_start;
  plan->rows_by_level = rows_by_level;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipFactorPlanCreate(const SellHipCsrView *matrix, IS rows, IS columns, PetscBool symmetric,
                                       SellHipFactorPlan *plan, PetscBool *feasible)
{
  PetscInt *new_row, *new_column;
  PetscBool as_it_is = PETSC_FALSE;

  PetscFunctionBegin;
  *plan     = (SellHipFactorPlan){.symmetric = symmetric, .pattern = *matrix};
  *feasible = PETSC_TRUE;
  PetscCall(CopyOrder(rows, matrix->rows, &plan->row_order));
  PetscCall(CopyOrder(columns, matrix->rows, &plan->column_order));
  PetscCall(Invert(plan->row_order, matrix->rows, &new_row)); /* only as a check */
  PetscCall(PetscFree(new_row));
  PetscCall(Invert(plan->column_order, matrix->rows, &new_column));
  if (!plan->row_order && !plan->column_order) {
    PetscCall(FindDiagonal(plan, feasible));
    as_it_is = (PetscBool)(!symmetric || !*feasible);
    if (!as_it_is) PetscCall(HasSymmetricPattern(plan, &as_it_is));
  }
  if (!as_it_is) PetscCall(Reorder(matrix, new_column, symmetric, plan, feasible));
  if (!as_it_is && *feasible) PetscCall(FindDiagonal(plan, feasible));
  PetscCall(PetscFree(new_column));
  if (*feasible) PetscCall(Schedule(plan));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipFactorPlanDestroy(SellHipFactorPlan *plan)
{
  /* Without a source, the pattern is the matrix's own. */
  const PetscInt *owned[] = {plan->source ? plan->pattern.row_start : NULL,
                             plan->source ? plan->pattern.column : NULL,
                             plan->source,
                             plan->diagonal,
                             plan->row_order,
                             plan->column_order,
                             plan->level_start,
                             plan->rows_by_level};

  PetscFunctionBegin;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(owned); i++) PetscCall(PetscFree(owned[i]));
  *plan = (SellHipFactorPlan){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}
