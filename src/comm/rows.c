#include "comm/rows.h"

static PetscErrorCode SendEntries(const SellHipRowExchange *exchange, MPI_Datatype type, const void *from, void *to,
                                  SellHipStatus *status)
{
  SellHipTransfer transfer = SellHipRoutesTransfer(exchange->routes, exchange->to_owners, type, from, to);

  PetscFunctionBegin;
  transfer.sent.start     = exchange->sent_start;
  transfer.received.start = exchange->received_start;
  PetscCall(SellHipChannelBegin(exchange->routes->channel, &transfer));
  PetscCall(SellHipChannelEnd(exchange->routes->channel, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A rank that has failed sends empty rows, with which the others can go on. Sets the row starts of what will arrive. */
static PetscErrorCode SendLengths(SellHipRowExchange *exchange, const SellHipCsr *outgoing, PetscInt row_start[],
                                  SellHipStatus *status)
{
  const SellHipTransfer rows  = SellHipRoutesTransfer(exchange->routes, exchange->to_owners, MPIU_INT, NULL, NULL);
  const PetscInt        count = SellHipItemCount(rows.sent);
  PetscInt             *length;

  PetscFunctionBegin;
  PetscCall(
      PetscMalloc2(rows.sent.count + 1, &exchange->sent_start, rows.received.count + 1, &exchange->received_start));
  PetscCall(PetscMalloc1((size_t)count + 1, &length));
  if (!*status) *status = SellHipBufferToHost(outgoing->row_start, ((size_t)count + 1) * sizeof(*length), length);
  if (*status) PetscCall(PetscArrayzero(length, (size_t)count + 1));
  for (PetscMPIInt i = 0; i <= rows.sent.count; i++) exchange->sent_start[i] = length[rows.sent.start[i]];
  for (PetscInt i = 0; i < count; i++) length[i] = length[i + 1] - length[i];
  PetscCall(SellHipRoutesSendIntegers(exchange->routes, exchange->to_owners, length, row_start + 1));
  PetscCall(PetscFree(length));

  row_start[0] = 0;
  for (PetscInt i = 0; i < SellHipItemCount(rows.received); i++)
    PetscCall(PetscIntSumError(row_start[i], row_start[i + 1], &row_start[i + 1]));
  for (PetscMPIInt i = 0; i <= rows.received.count; i++)
    exchange->received_start[i] = row_start[rows.received.start[i]];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus CreateArrived(PetscInt rows, PetscInt columns, const PetscInt row_start[], SellHipCsr **arrived,
                                   SellHipCsrArrays *arrays)
{
  SellHipTry(SellHipCsrCreate(rows, columns, row_start[rows], arrived));
  SellHipTry(SellHipBufferCreateCopy(row_start, ((size_t)rows + 1) * sizeof(*row_start), &(*arrived)->row_start));
  return SellHipCsrWrite(*arrived, SELLHIP_CSR_COLUMNS, arrays);
}

PetscErrorCode SellHipRowsSendPattern(SellHipRowExchange *exchange, const SellHipCsr *outgoing, SellHipStatus *status)
{
  const PetscInt   rows = SellHipItemCount(exchange->to_owners ? exchange->routes->holders : exchange->routes->owners);
  SellHipCsrView   from = {0};
  SellHipCsrArrays to   = {0};
  PetscInt        *row_start;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1((size_t)rows + 1, &row_start));
  if (!*status) *status = SellHipCsrRead(outgoing, &from);
  PetscCall(SendLengths(exchange, outgoing, row_start, status));
  if (!*status) *status = CreateArrived(rows, from.columns, row_start, &exchange->arrived, &to);
  PetscCall(PetscFree(row_start));
  PetscCall(SendEntries(exchange, MPIU_INT, from.column, to.column, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipRowsSendValues(SellHipRowExchange *exchange, const SellHipCsr *outgoing, SellHipStatus *status)
{
  SellHipCsrView   from = {0};
  SellHipCsrArrays to   = {0};

  PetscFunctionBegin;
  if (!*status) *status = SellHipCsrRead(outgoing, &from);
  if (!*status) *status = SellHipCsrWrite(exchange->arrived, SELLHIP_CSR_VALUES, &to);
  PetscCall(SendEntries(exchange, MPIU_SCALAR, from.value, to.value, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipRowsDestroy(SellHipRowExchange *exchange)
{
  PetscFunctionBegin;
  SellHipCsrRelease(&exchange->arrived);
  PetscCall(PetscFree2(exchange->sent_start, exchange->received_start));
  PetscFunctionReturn(PETSC_SUCCESS);
}
