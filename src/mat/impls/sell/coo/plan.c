#include "mat/impls/sell/coo/plan.h"

#include "comm/halo.h"

/* Entries on the host. Those whose row less `first_row` is not a local one are another rank's, or ignored. */
typedef struct {
  PetscInt        count, first_row;
  const PetscInt *row, *column;
} Entries;

enum { ELSEWHERE = -1, MISSING = -2 };

PetscErrorCode SellHipCooCreate(PetscCount count, const PetscInt rows[], const PetscInt columns[], SellHipCoo **coo)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(coo));
  if (count > SELLHIP_INDEX_MAX) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ISCreateGeneral(PETSC_COMM_SELF, (PetscInt)count, rows, PETSC_COPY_VALUES, &(*coo)->rows));
  PetscCall(ISCreateGeneral(PETSC_COMM_SELF, (PetscInt)count, columns, PETSC_COPY_VALUES, &(*coo)->columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipCooDuplicate(const SellHipCoo *coo, SellHipCoo **twin)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(twin));
  PetscCall(PetscObjectReference((PetscObject)coo->rows));
  PetscCall(PetscObjectReference((PetscObject)coo->columns));
  **twin = (SellHipCoo){
      .rows = coo->rows, .columns = coo->columns, .ignores_off_rank_entries = coo->ignores_off_rank_entries};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipCooDestroy(SellHipCoo **coo)
{
  PetscFunctionBegin;
  if (!*coo) PetscFunctionReturn(PETSC_SUCCESS);
  for (int i = 0; i < 2; i++) {
    SellHipBufferRelease(&(*coo)->block[i].own.lists);
    SellHipBufferRelease(&(*coo)->block[i].received.lists);
    SellHipCsrRelease(&(*coo)->block[i].csr);
  }
  SellHipBufferRelease(&(*coo)->sent_on_device);
  PetscCall(SellHipRoutesDestroy(&(*coo)->routes));
  PetscCall(PetscFree((*coo)->sent));
  PetscCall(PetscFree((*coo)->received_column));
  PetscCall(ISDestroy(&(*coo)->rows));
  PetscCall(ISDestroy(&(*coo)->columns));
  PetscCall(PetscFree(*coo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetEntries(const SellHipCoo *coo, PetscLayout row_layout, Entries *entries)
{
  PetscFunctionBegin;
  *entries = (Entries){.first_row = row_layout->rstart};
  if (!coo->rows) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ISGetLocalSize(coo->rows, &entries->count));
  PetscCall(ISGetIndices(coo->rows, &entries->row));
  PetscCall(ISGetIndices(coo->columns, &entries->column));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestoreEntries(const SellHipCoo *coo, Entries *entries)
{
  PetscFunctionBegin;
  if (!coo->rows) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ISRestoreIndices(coo->rows, &entries->row));
  PetscCall(ISRestoreIndices(coo->columns, &entries->column));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Lists the items whose key is not negative, by key and otherwise as they come. Key i then has those from (*start)[i] on.
   PetscFree() both results. */
static PetscErrorCode SortByKey(PetscInt count, const PetscInt key[], PetscInt keys, PetscInt **start, PetscInt **item)
{
  PetscFunctionBegin;
  PetscCall(PetscCalloc1((size_t)keys + 1, start));
  for (PetscInt k = 0; k < count; k++)
    if (key[k] >= 0) (*start)[key[k]]++;
  for (PetscInt i = 0; i < keys; i++) (*start)[i + 1] += (*start)[i];
  PetscCall(PetscMalloc1((*start)[keys], item));
  for (PetscInt k = count - 1; k >= 0; k--)
    if (key[k] >= 0) (*item)[--(*start)[key[k]]] = k;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ListSent(SellHipCoo *coo, const Entries *entries, PetscLayout row_layout, PetscInt *count)
{
  PetscInt *owner, *start = NULL;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(entries->count, &owner));
  for (PetscInt k = 0; k < entries->count; k++) {
    const PetscInt row  = entries->row[k];
    PetscMPIInt    rank = ELSEWHERE;

    if (row >= 0 && entries->column[k] >= 0 && !coo->ignores_off_rank_entries &&
        (row < row_layout->rstart || row >= row_layout->rend))
      PetscCall(PetscLayoutFindOwner(row_layout, row, &rank));
    owner[k] = rank;
  }
  PetscCall(SortByKey(entries->count, owner, row_layout->size, &start, &coo->sent));
  *count = start[row_layout->size];
  PetscCall(PetscFree(start));
  PetscCall(PetscFree(owner));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipCooConnect(SellHipCoo *coo, PetscLayout row_layout)
{
  Entries      entries = {0};
  PetscSFNode *owner   = NULL;
  PetscInt    *index, count = 0;

  PetscFunctionBegin;
  if (coo->routes.channel) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GetEntries(coo, row_layout, &entries));
  PetscCall(ListSent(coo, &entries, row_layout, &count));
  PetscCall(PetscMalloc1(count, &index));
  for (PetscInt i = 0; i < count; i++) index[i] = entries.row[coo->sent[i]];
  PetscCall(SellHipFindOwners(row_layout, count, index, &owner));
  PetscCall(SellHipRoutesCreate(row_layout->comm, count, owner, &coo->routes));
  for (PetscInt i = 0; i < count; i++) index[i] = entries.column[coo->sent[i]];
  PetscCall(PetscMalloc1(SellHipItemCount(coo->routes.holders), &coo->received_column));
  PetscCall(SellHipRoutesSendIntegers(&coo->routes, PETSC_TRUE, index, coo->received_column));
  PetscCall(PetscFree(owner));
  PetscCall(PetscFree(index));
  PetscCall(RestoreEntries(coo, &entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscInt Find(PetscInt wanted, const PetscInt sorted[], PetscInt first, PetscInt end)
{
  const PetscInt place = first < end ? first + SellHipCountBelow(sorted + first, end - first, wanted) : end;

  return place < end && sorted[place] == wanted ? place : MISSING;
}

/* An entry's place among the target's values. */
static PetscInt Locate(const SellHipCooTarget *target, const Entries *entries, PetscInt k)
{
  const SellHipCsrView *host  = target->host;
  const PetscLayout     owned = target->column_layout;
  PetscInt              row = entries->row[k], column = entries->column[k];

  if (row < entries->first_row || row - entries->first_row >= host->rows || column < 0) return ELSEWHERE;
  if ((column < owned->rstart || column >= owned->rend) != target->is_ghost_block) return ELSEWHERE;
  row -= entries->first_row;
  column = target->is_ghost_block ? Find(column, target->ghost_column, 0, host->columns) : column - owned->rstart;
  return Find(column, host->column, host->row_start[row], host->row_start[row + 1]);
}

/* Leaves out the values that get no term. */
static PetscErrorCode UploadSums(PetscInt values, const PetscInt start[], const PetscInt source[], SellHipCooSums *sums)
{
  PetscInt     *lists, count = 0;
  size_t        length;
  SellHipStatus status;

  PetscFunctionBegin;
  for (PetscInt i = 0; i < values; i++) count += start[i + 1] > start[i];
  if (!count) PetscFunctionReturn(PETSC_SUCCESS);
  length = 2 * (size_t)count + 1 + (size_t)start[values];
  PetscCall(PetscCalloc1(length, &lists));
  for (PetscInt i = 0, sum = 0; i < values; i++) {
    if (start[i + 1] == start[i]) continue;
    lists[sum++]               = i;
    lists[(size_t)count + sum] = start[i + 1];
  }
  PetscCall(PetscArraycpy(lists + 2 * (size_t)count + 1, source, start[values]));
  status = SellHipBufferCreateCopy(lists, length * sizeof(*lists), &sums->lists);
  PetscCall(PetscFree(lists));
  if (!status) sums->count = count;
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PlanSums(const SellHipCooTarget *target, const Entries *entries, SellHipCooSums *sums)
{
  PetscInt      *place, *start = NULL, *source = NULL;
  bool           fits  = SellHipIsSortedOnHost(target->host);
  PetscErrorCode error = PETSC_SUCCESS;

  PetscFunctionBegin;
  SellHipBufferRelease(&sums->lists);
  sums->count = 0;
  PetscCall(PetscMalloc1(entries->count, &place));
  for (PetscInt k = 0; k < entries->count && fits; k++) {
    place[k] = Locate(target, entries, k);
    fits     = place[k] != MISSING;
  }
  if (fits) PetscCall(SortByKey(entries->count, place, target->host->entries, &start, &source));
  PetscCall(PetscFree(place));
  if (fits) error = UploadSums(target->host->entries, start, source, sums);
  PetscCall(PetscFree(start));
  PetscCall(PetscFree(source));
  PetscCall(error);
  PetscCheck(
      fits, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
      "The matrix no longer has all the entries of its COO pattern: call MatSetPreallocationCOO() again, and set "
      "MAT_KEEP_NONZERO_PATTERN before MatZeroRows()");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipCooPlanSums(SellHipCoo *coo, const SellHipCooTarget *target)
{
  const Entries    received = {SellHipItemCount(coo->routes.holders), 0, coo->routes.shared, coo->received_column};
  SellHipCooBlock *block    = &coo->block[target->is_ghost_block];
  Entries          own      = {0};

  PetscFunctionBegin;
  PetscCall(GetEntries(coo, target->row_layout, &own));
  PetscCall(PlanSums(target, &own, &block->own));
  PetscCall(RestoreEntries(coo, &own));
  PetscCall(PlanSums(target, &received, &block->received));
  PetscFunctionReturn(PETSC_SUCCESS);
}

SellHipStatus SellHipCooAdd(const SellHipCooSums *sums, const PetscScalar terms[], PetscScalar values[])
{
  const size_t    count = (size_t)sums->count;
  const PetscInt *lists;

  if (!count) return SELLHIP_OK;
  SellHipTry(SellHipBufferUse(sums->lists, &lists));
  return SellHipDeviceCurrent()->backend->csr->add_rows(
      &(SellHipRowSums){sums->count, lists, lists + count, lists + 2 * count + 1}, 1, terms,
      SellHipBlockOfVector(values));
}
