#include "mat/product/ghosts.h"

#include "comm/rows.h"
#include "csr/permute.h"

/* The stage's input leaves, and the rank's rows are put among those that arrive. */
typedef struct {
  SellHipRowExchange exchange;
  SellHipInsertion   insertion;
  SellHipCsr        *all;
} Arrival;

static PetscErrorCode StageNumeric_Arrival(Stage *stage, SellHipStatus *status)
{
  Arrival *arrival = stage->data;

  PetscFunctionBegin;
  PetscCall(SellHipRowsSendValues(&arrival->exchange, stage->input[0], status));
  if (!*status) *status = SellHipCsrInsertValues(&arrival->insertion, arrival->all);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageDestroy_Arrival(Stage *stage)
{
  Arrival *arrival = stage->data;

  SellHipCsrRelease(&arrival->all);
  return SellHipRowsDestroy(&arrival->exchange);
}

static PetscErrorCode AddPickedRows(Chain *chain, PetscInt count, const PetscInt picked[], PetscInt among,
                                    const SellHipCsr *rows, SellHipCsr **result)
{
  PetscInt *row_start;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1((size_t)count + 1, &row_start));
  for (PetscInt i = 0; i <= count; i++) row_start[i] = i;
  PetscCall(ChainAddRowSums(chain, &(SellHipCsrView){count, among, count, row_start, picked, NULL}, rows, result));
  PetscCall(PetscFree(row_start));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The rows of the first `senders_before` senders come before `rows`. */
static PetscErrorCode AddArrival(Chain *chain, SellHipRowExchange exchange, const SellHipCsr *outgoing,
                                 const SellHipCsr *rows, PetscMPIInt senders_before, SellHipCsr **result)
{
  static const StageOps ops     = {StageNumeric_Arrival, StageDestroy_Arrival};
  const SellHipMessages senders = exchange.to_owners ? exchange.routes->holders : exchange.routes->owners;
  Stage                *stage   = NULL;
  Arrival              *arrival;

  PetscFunctionBegin;
  PetscCall(ChainAdd(chain, &ops, sizeof(Arrival), outgoing, NULL, &stage));
  arrival           = stage->data;
  arrival->exchange = exchange;
  PetscCall(SellHipRowsSendPattern(&arrival->exchange, outgoing, &chain->status));
  arrival->insertion = (SellHipInsertion){arrival->exchange.arrived, rows, senders.start[senders_before],
                                          arrival->exchange.received_start[senders_before]};
  if (!chain->status) chain->status = SellHipCsrInsertPattern(&arrival->insertion, &arrival->all);
  *result = arrival->all;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainAddGhostRows(Chain *chain, SellHipParallelCsr *factor, const SellHipCsr *own, SellHipCsr **result)
{
  const SellHipRoutes *routes   = NULL;
  SellHipCsr          *outgoing = NULL;
  PetscMPIInt          below    = 0;

  PetscFunctionBegin;
  PetscCall(SellHipParallelCsrGetRoutes(factor, &routes));
  while (routes->owners.start[below] < factor->ghosts_below) below++;
  PetscCall(AddPickedRows(chain, SellHipItemCount(routes->holders), routes->shared, factor->column_layout->n, own,
                          &outgoing));
  PetscCall(AddArrival(chain, (SellHipRowExchange){.routes = routes}, outgoing, own, below, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `all` has a row for each column of `factor`, and then those that have arrived, which are added to the rank's own. */
static PetscErrorCode AddSums(Chain *chain, const SellHipParallelCsr *factor, const SellHipCsr *all,
                              SellHipCsr **result)
{
  const PetscInt  rows = factor->column_layout->n, first_arrival = rows + factor->ghost_count;
  const PetscInt  arrivals    = SellHipItemCount(factor->routes.holders);
  const PetscInt *destination = factor->routes.shared;
  PetscInt       *row_start, *column;

  PetscFunctionBegin;
  PetscCall(PetscMalloc2((size_t)rows + 1, &row_start, (size_t)rows + arrivals, &column));
  for (PetscInt i = 0; i <= rows; i++) row_start[i] = i < rows;
  for (PetscInt k = 0; k < arrivals; k++) row_start[destination[k]]++;
  for (PetscInt i = 0; i < rows; i++) row_start[i + 1] += row_start[i];
  /* Each row_start is now its row's end. Filling backwards brings it down to the start. */
  for (PetscInt k = arrivals - 1; k >= 0; k--) column[--row_start[destination[k]]] = first_arrival + k;
  for (PetscInt i = 0; i < rows; i++) column[--row_start[i]] = factor->ghosts_below + i;
  PetscCall(ChainAddRowSums(
      chain, &(SellHipCsrView){rows, first_arrival + arrivals, rows + arrivals, row_start, column, NULL}, all, result));
  PetscCall(PetscFree2(row_start, column));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainAddOwnerSum(Chain *chain, SellHipParallelCsr *factor, const SellHipCsr *rows, SellHipCsr **result)
{
  const PetscInt       owned = factor->column_layout->n, ghosts = factor->ghost_count;
  const SellHipRoutes *routes   = NULL;
  SellHipCsr          *outgoing = NULL, *all = NULL;
  PetscInt            *picked;

  PetscFunctionBegin;
  PetscCall(SellHipParallelCsrGetRoutes(factor, &routes));
  PetscCall(PetscMalloc1(ghosts, &picked));
  for (PetscInt i = 0; i < ghosts; i++) picked[i] = i < factor->ghosts_below ? i : owned + i;
  PetscCall(AddPickedRows(chain, ghosts, picked, owned + ghosts, rows, &outgoing));
  PetscCall(PetscFree(picked));
  PetscCall(
      AddArrival(chain, (SellHipRowExchange){.routes = routes, .to_owners = PETSC_TRUE}, outgoing, rows, 0, &all));
  PetscCall(AddSums(chain, factor, all, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}
