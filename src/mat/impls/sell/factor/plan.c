#include "mat/impls/sell/factor/plan.h"

#include "mat/impls/sell/parent.h"

#include <string.h>

static const char too_large[] = "it has more entries than the device's indices can count";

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
                                   const PetscInt new_column[], PetscBool symmetric, PetscInt next[], PetscInt column[])
{
  PetscFunctionBegin;
  for (PetscInt i = 0; i < matrix->rows; i++) {
    const PetscInt row = Lookup(row_order, i), first = next[i];

    for (PetscInt k = matrix->row_start[row]; k < matrix->row_start[row + 1]; k++) {
      const PetscInt j = Lookup(new_column, matrix->column[k]);

      if (symmetric && j < i) continue;
      column[next[i]++] = j;
      if (symmetric && j != i) column[next[j]++] = i;
    }
    if (new_column) PetscCall(PetscSortInt(next[i] - first, column + first));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reorder(const SellHipCsrView *matrix, const PetscInt row_order[], const PetscInt new_column[],
                              PetscBool symmetric, SellHipCsrView *pattern, PetscBool *fits)
{
  const PetscInt n = matrix->rows;
  PetscInt      *row_start, *column, entries = 0;

  PetscFunctionBegin;
  PetscCall(PetscCalloc1((size_t)n + 1, &row_start));
  *fits = (PetscBool)(CountEntries(matrix, row_order, new_column, symmetric, row_start + 1) <= SELLHIP_INDEX_MAX);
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
  PetscCall(PlaceEntries(matrix, row_order, new_column, symmetric, row_start + 1, column));
  *pattern = (SellHipCsrView){.rows = n, .columns = n, .entries = entries, .row_start = row_start, .column = column};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MakePatternOnHost(const SellHipCsrView *matrix, const SellHipPlanRequest *request,
                                        SellHipPlan *plan)
{
  SellHipCsrView pattern = {0};
  SellHipStatus  status  = SELLHIP_OK;
  PetscInt      *new_row, *new_column;
  PetscBool      fits = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(Invert(plan->sweeps.row_order, matrix->rows, &new_row)); /* only as a check */
  PetscCall(PetscFree(new_row));
  PetscCall(Invert(plan->sweeps.column_order, matrix->rows, &new_column));
  PetscCall(Reorder(matrix, plan->sweeps.row_order, new_column, request->symmetric, &pattern, &fits));
  PetscCall(PetscFree(new_column));
  if (fits && request->fill > 0) PetscCall(SellHipAddFill(request->fill, &pattern, &fits));
  if (fits) status = SellHipCsrCreateCopy(&pattern, &plan->pattern);
  else plan->host_reason = too_large;
  PetscCall(PetscFree(pattern.row_start));
  PetscCall(PetscFree(pattern.column));
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Two orders that are the same become one array. */
static PetscErrorCode CopyOrders(const SellHipPlanRequest *request, PetscInt n, SellHipSweepPlan *plan)
{
  PetscFunctionBegin;
  PetscCall(CopyOrder(request->rows, n, &plan->row_order));
  PetscCall(CopyOrder(request->columns, n, &plan->column_order));
  if (plan->row_order && plan->column_order &&
      !memcmp(plan->row_order, plan->column_order, (size_t)n * sizeof(PetscInt))) {
    PetscCall(PetscFree(plan->column_order));
    plan->column_order = plan->row_order;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool KeepsBlocks(const PetscInt order[], PetscInt n, PetscInt block_size)
{
  for (PetscInt i = 0; order && block_size > 1 && i < n; i++)
    if (order[i] / block_size != order[i - i % block_size] / block_size) return false;
  return true;
}

static SellHipStatus Survey(const SellHipCsr *pattern, SellHipSweepPlan *plan)
{
  SellHipTry(SellHipCsrRead(pattern, &plan->pattern));
  return SellHipDeviceCurrent()->backend->factor->survey(&plan->pattern, &plan->survey);
}

const char *MatSweepHostReason_SellHip(Mat A)
{
  const bool ours = !strcmp(((PetscObject)A)->type_name, MATSEQAIJSELLHIP); /* plain AIJ always counts as bound */

  if (!SellHipDeviceCurrent()->backend->factor) return "the device is the cpu";
  if (ours && MatSellHipIsBoundToCpu(A)) return "the matrix is bound to the CPU";
  if (A->rmap->n != A->cmap->n || A->rmap->n == 0) return "the matrix is empty or not square";
  return NULL;
}

PetscErrorCode SellHipPlanCreate(Mat A, const SellHipCopies *copies, SellHipCsr *matrix,
                                 const SellHipPlanRequest *request, SellHipPlan *plan)
{
  SellHipSweepPlan *const sweeps = &plan->sweeps;
  PetscInt                block_size;
  bool                    as_it_is;

  PetscFunctionBegin;
  *plan = (SellHipPlan){.sweeps.starts_node = request->starts_node};
  if ((uint64_t)matrix->entries >= UINT32_MAX) plan->host_reason = too_large;
  if (plan->host_reason) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CopyOrders(request, matrix->rows, sweeps));
  as_it_is = !sweeps->row_order && !sweeps->column_order && request->fill <= 0;
  if (as_it_is) SellHipCall(Survey(matrix, sweeps));
  if (!as_it_is || (request->symmetric && !sweeps->survey.is_symmetric)) {
    PetscCall(MakePatternOnHost(SellHipCopiesHostPattern(copies), request, plan));
    if (plan->host_reason) PetscFunctionReturn(PETSC_SUCCESS);
    SellHipCall(Survey(plan->pattern, sweeps));
  }
  SellHipCall(SellHipCsrRead(matrix, &sweeps->matrix));
  PetscCall(MatGetBlockSize(A, &block_size));
  sweeps->block_size  = KeepsBlocks(sweeps->row_order, matrix->rows, block_size) ? (int)block_size : 1;
  sweeps->most_levels = SellHipMostLevels(request->choice, sweeps);
  if (!sweeps->survey.has_diagonal) plan->host_reason = "a diagonal entry is not stored";
  else if (!sweeps->most_levels) plan->host_reason = SELLHIP_TOO_THIN;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipPlanDestroy(SellHipPlan *plan)
{
  PetscFunctionBegin;
  if (plan->sweeps.column_order != plan->sweeps.row_order) PetscCall(PetscFree(plan->sweeps.column_order));
  PetscCall(PetscFree(plan->sweeps.row_order));
  SellHipCsrRelease(&plan->pattern);
  *plan = (SellHipPlan){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}
