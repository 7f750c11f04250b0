/* The stage that sends rows to other ranks, and joins those that arrive to its own. Only the rows that travel leave the device,
   and after the symbolic pass only their values. */
#include "mat/product/stage.h"

#include <petsc/private/matimpl.h>

/* The rows that go one way, by peer in ascending order. */
typedef struct {
  PetscMPIInt  peers, *rank;
  PetscInt    *first_row, *first_entry; /* peers + 1 of each */
  PetscScalar *value;
} Side;

typedef struct {
  MPI_Comm     comm;
  PetscMPIInt  rank, tag;
  Side         sent, received;
  MPI_Request *requests;
  PetscMPIInt  peers_before; /* the senders whose rows come before this rank's */
} Exchange;

static PetscErrorCode SideCreate(PetscMPIInt peers, const PetscMPIInt rank[], const PetscInt rows[], Side *side)
{
  PetscFunctionBegin;
  side->peers = peers;
  PetscCall(PetscCalloc3(peers + 1, &side->first_row, peers + 1, &side->first_entry, peers, &side->rank));
  for (PetscMPIInt i = 0; i < peers; i++) {
    side->rank[i]          = rank[i];
    side->first_row[i + 1] = side->first_row[i] + rows[i];
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SideDestroy(Side *side)
{
  PetscFunctionBegin;
  PetscCall(PetscFree3(side->first_row, side->first_entry, side->rank));
  PetscCall(PetscFree(side->value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscInt SideRows(const Side *side)
{
  return side->first_row[side->peers];
}

static PetscMPIInt PeersBelow(const Side *side, PetscMPIInt rank)
{
  PetscMPIInt count = 0;

  while (count < side->peers && side->rank[count] < rank) count++;
  return count;
}

/* Sends an item for each row, or for each entry. */
static PetscErrorCode Transfer(const Exchange *exchange, PetscBool by_entry, MPI_Datatype type, const Side *from,
                               const void *source, const Side *to, void *target)
{
  const PetscInt *sent     = by_entry ? from->first_entry : from->first_row;
  const PetscInt *received = by_entry ? to->first_entry : to->first_row;
  PetscMPIInt     size, count = 0, pending = 0;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Type_size(type, &size));
  for (PetscMPIInt i = 0; i < to->peers; i++) {
    PetscCall(PetscMPIIntCast(received[i + 1] - received[i], &count));
    if (count)
      PetscCallMPI(MPI_Irecv((char *)target + (size_t)received[i] * size, count, type, to->rank[i], exchange->tag,
                             exchange->comm, &exchange->requests[pending++]));
  }
  for (PetscMPIInt i = 0; i < from->peers; i++) {
    PetscCall(PetscMPIIntCast(sent[i + 1] - sent[i], &count));
    if (count)
      PetscCallMPI(MPI_Isend((const char *)source + (size_t)sent[i] * size, count, type, from->rank[i], exchange->tag,
                             exchange->comm, &exchange->requests[pending++]));
  }
  PetscCallMPI(MPI_Waitall(pending, exchange->requests, MPI_STATUSES_IGNORE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Finds who owns the operand's ghosts, and which of this rank's rows are others' ghosts. Peers are sorted, since the
   order in which they answer would otherwise change the order of a sum. */
static PetscErrorCode FindPeers(Mat operand, Exchange *exchange, Side *ghosts, Side *shared, PetscInt **shared_rows)
{
  const PetscInt *ghost;
  PetscInt       *wanted, *asked = NULL;
  PetscMPIInt    *owner, *asker = NULL, owners = 0, askers = 0;
  Mat             block;

  PetscFunctionBegin;
  PetscCall(PetscCommDuplicate(PetscObjectComm((PetscObject)operand), &exchange->comm, &exchange->tag));
  PetscCallMPI(MPI_Comm_rank(exchange->comm, &exchange->rank));
  PetscCall(MatMPIAIJGetSeqAIJ(operand, NULL, &block, &ghost));
  PetscCall(PetscCalloc2(block->cmap->n, &wanted, block->cmap->n, &owner));
  for (PetscInt i = 0; i < block->cmap->n; i++) {
    if (!owners || ghost[i] >= operand->cmap->range[owner[owners - 1] + 1])
      PetscCall(PetscLayoutFindOwner(operand->cmap, ghost[i], &owner[owners++]));
    wanted[owners - 1]++;
  }
  PetscCall(SideCreate(owners, owner, wanted, ghosts));
  PetscCall(PetscCommBuildTwoSided(exchange->comm, 1, MPIU_INT, owners, owner, wanted, &askers, &asker, &asked));
  PetscCall(PetscSortMPIIntWithIntArray(askers, asker, asked));
  PetscCall(SideCreate(askers, asker, asked, shared));
  PetscCall(PetscFree(asker));
  PetscCall(PetscFree(asked));
  PetscCall(PetscFree2(wanted, owner));

  PetscCall(PetscMalloc1(owners + askers, &exchange->requests));
  PetscCall(PetscMalloc1(SideRows(shared), shared_rows));
  PetscCall(Transfer(exchange, PETSC_FALSE, MPIU_INT, ghosts, ghost, shared, *shared_rows));
  for (PetscInt i = 0; i < SideRows(shared); i++) (*shared_rows)[i] -= operand->cmap->rstart;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TransferLengths(Exchange *exchange, const SellHipCsrView *outgoing, PetscInt arrived[])
{
  Side     *sent = &exchange->sent, *received = &exchange->received;
  PetscInt *lengths, total                    = 0;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(outgoing->rows + 1, &lengths));
  SellHipCall(SellHipDownload(lengths, outgoing->row_start, ((size_t)outgoing->rows + 1) * sizeof(PetscInt)));
  for (PetscMPIInt i = 0; i <= sent->peers; i++) sent->first_entry[i] = lengths[sent->first_row[i]];
  for (PetscInt i = 0; i < outgoing->rows; i++) lengths[i] = lengths[i + 1] - lengths[i];
  PetscCall(Transfer(exchange, PETSC_FALSE, MPIU_INT, sent, lengths, received, arrived));
  PetscCall(PetscFree(lengths));
  for (PetscMPIInt i = 0; i < received->peers; i++) {
    for (PetscInt row = received->first_row[i]; row < received->first_row[i + 1]; row++)
      PetscCall(PetscIntSumError(total, arrived[row], &total));
    received->first_entry[i + 1] = total;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Fills `to` with an item of `size` bytes for each entry: `own` from the device amid `arrived` from the host. */
static SellHipStatus JoinEntries(const Stage *stage, size_t size, const void *own, const void *arrived, const void *to)
{
  const Exchange *exchange = stage->data;
  const size_t    before   = size * (size_t)exchange->received.first_entry[exchange->peers_before];
  const size_t    middle   = size * (size_t)stage->input[0]->matrix.entries;
  const size_t    after    = size * (size_t)stage->matrix.entries - before - middle;

  SellHipTry(SellHipUpload((void *)to, arrived, before));
  if (middle) SellHipTry(SellHipCopy((char *)to + before, own, middle));
  return after ? SellHipUpload((char *)to + before + middle, (const char *)arrived + before, after) : SELLHIP_OK;
}

/* `starts` is scratch memory for the result. */
static SellHipStatus JoinRowStarts(const Stage *stage, const PetscInt lengths[], PetscInt starts[])
{
  const Exchange       *exchange = stage->data;
  const SellHipCsrView *own = &stage->input[0]->matrix, *all = &stage->matrix;
  const PetscInt        rows_before    = exchange->received.first_row[exchange->peers_before];
  const PetscInt        entries_before = exchange->received.first_entry[exchange->peers_before];

  SellHipTry(SellHipDownload(starts + rows_before, own->row_start, ((size_t)own->rows + 1) * sizeof(PetscInt)));
  for (PetscInt row = 0; row <= own->rows; row++) starts[rows_before + row] += entries_before;
  for (PetscInt row = rows_before - 1; row >= 0; row--) starts[row] = starts[row + 1] - lengths[row];
  for (PetscInt row = rows_before + own->rows; row < all->rows; row++)
    starts[row + 1] = starts[row] + lengths[row - own->rows];
  return SellHipUpload((void *)all->row_start, starts, ((size_t)all->rows + 1) * sizeof(PetscInt));
}

/* Nothing is allocated on the device until the peers have had their messages, since that may fail. */
static PetscErrorCode StageSymbolic_Exchange(Stage *stage)
{
  const SellHipCsrView *own = &stage->input[0]->matrix, *outgoing = &stage->input[1]->matrix;
  SellHipCsrView       *all      = &stage->matrix;
  Exchange             *exchange = stage->data;
  Side                 *sent = &exchange->sent, *received = &exchange->received;
  PetscInt             *lengths, *starts, *sent_columns, *received_columns, arrivals;
  SellHipStatus         status;

  PetscFunctionBegin;
  *all = (SellHipCsrView){.rows = own->rows + SideRows(received), .columns = own->columns};
  PetscCall(PetscMalloc2(SideRows(received), &lengths, all->rows + 1, &starts));
  PetscCall(TransferLengths(exchange, outgoing, lengths));
  arrivals = received->first_entry[received->peers];
  PetscCall(PetscMalloc1(outgoing->entries, &sent->value));
  PetscCall(PetscMalloc1(arrivals, &received->value));
  PetscCall(PetscMalloc2(outgoing->entries, &sent_columns, arrivals, &received_columns));
  SellHipCall(SellHipDownload(sent_columns, outgoing->column, (size_t)outgoing->entries * sizeof(PetscInt)));
  PetscCall(Transfer(exchange, PETSC_TRUE, MPIU_INT, sent, sent_columns, received, received_columns));

  PetscCall(PetscIntSumError(own->entries, arrivals, &all->entries));
  status = SellHipAllocateArray((size_t)all->rows + 1, &all->row_start);
  if (!status) status = SellHipAllocateArray(all->entries, &all->column);
  if (!status) status = SellHipAllocateArray(all->entries, &all->value);
  if (!status) status = JoinRowStarts(stage, lengths, starts);
  if (!status) status = JoinEntries(stage, sizeof(PetscInt), own->column, received_columns, all->column);
  PetscCall(PetscFree2(sent_columns, received_columns));
  PetscCall(PetscFree2(lengths, starts));
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageNumeric_Exchange(Stage *stage)
{
  const SellHipCsrView *own = &stage->input[0]->matrix, *outgoing = &stage->input[1]->matrix;
  const Exchange       *exchange = stage->data;
  const Side           *sent = &exchange->sent, *received = &exchange->received;

  PetscFunctionBegin;
  SellHipCall(SellHipDownload(sent->value, outgoing->value, (size_t)outgoing->entries * sizeof(PetscScalar)));
  PetscCall(Transfer(exchange, PETSC_TRUE, MPIU_SCALAR, sent, sent->value, received, received->value));
  SellHipCall(JoinEntries(stage, sizeof(PetscScalar), own->value, received->value, stage->matrix.value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StageDestroy_Exchange(Stage *stage)
{
  Exchange *exchange = stage->data;

  PetscFunctionBegin;
  SellHipRelease((void *)stage->matrix.row_start);
  SellHipRelease((void *)stage->matrix.column);
  SellHipRelease((void *)stage->matrix.value);
  PetscCall(SideDestroy(&exchange->sent));
  PetscCall(SideDestroy(&exchange->received));
  PetscCall(PetscFree(exchange->requests));
  PetscCall(PetscCommDestroy(&exchange->comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Adds the stages that pick the outgoing rows from the `count` of `rows`, and the exchange, which takes over `plan`.
   The caller fills in `picked`. */
static PetscErrorCode AddExchange(Chain *chain, const Exchange *plan, const Stage *rows, PetscInt count,
                                  PetscInt **picked, Stage **stage)
{
  static const StageOps ops = {StageSymbolic_Exchange, StageNumeric_Exchange, StageDestroy_Exchange};
  Stage                *picker, *outgoing;

  PetscFunctionBegin;
  PetscCall(ChainAddSelector(chain, SideRows(&plan->sent), count, SideRows(&plan->sent), NULL, picked, &picker));
  PetscCall(ChainAddProduct(chain, PETSC_FALSE, picker, rows, &outgoing));
  PetscCall(ChainAdd(chain, &ops, sizeof(Exchange), rows, outgoing, stage));
  *(Exchange *)(*stage)->data = *plan;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainAddGhostRows(Chain *chain, const Stage *operand, const Stage *rows, Stage **stage)
{
  const Mat matrix      = StageGetOperand(operand);
  Exchange  plan        = {0};
  PetscInt *shared_rows = NULL, *picked = NULL;

  PetscFunctionBegin;
  PetscCall(FindPeers(matrix, &plan, &plan.received, &plan.sent, &shared_rows));
  plan.peers_before = PeersBelow(&plan.received, plan.rank);
  PetscCall(AddExchange(chain, &plan, rows, matrix->cmap->n, &picked, stage));
  PetscCall(PetscArraycpy(picked, shared_rows, SideRows(&plan.sent)));
  PetscCall(PetscFree(shared_rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Row i sums row `first_own` + i and the rows that arrived for it, which are numbered from `first_arrival`. */
static PetscErrorCode AddSummer(Chain *chain, PetscInt rows, PetscInt first_own, PetscInt first_arrival,
                                PetscInt arrivals, const PetscInt destination[], Stage **stage)
{
  PetscInt *row_start = NULL, *column = NULL;

  PetscFunctionBegin;
  PetscCall(ChainAddSelector(chain, rows, first_arrival + arrivals, rows + arrivals, &row_start, &column, stage));
  for (PetscInt i = 0; i <= rows; i++) row_start[i] = i < rows;
  for (PetscInt k = 0; k < arrivals; k++) row_start[destination[k]]++;
  for (PetscInt i = 0; i < rows; i++) row_start[i + 1] += row_start[i];
  /* Each row_start is now its row's end. Filling backwards brings it down to the start. */
  for (PetscInt k = arrivals - 1; k >= 0; k--) column[--row_start[destination[k]]] = first_arrival + k;
  for (PetscInt i = 0; i < rows; i++) column[--row_start[i]] = first_own + i;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChainAddOwnerSum(Chain *chain, const Stage *operand, const Stage *rows, Stage **stage)
{
  const Mat      matrix      = StageGetOperand(operand);
  const PetscInt owned       = matrix->cmap->n;
  Exchange       plan        = {0};
  PetscInt      *shared_rows = NULL, *picked = NULL, count, below;
  Stage         *all = NULL, *summer = NULL;

  PetscFunctionBegin;
  PetscCall(FindPeers(matrix, &plan, &plan.sent, &plan.received, &shared_rows));
  count = owned + SideRows(&plan.sent);
  PetscCall(AddExchange(chain, &plan, rows, count, &picked, &all));
  below = plan.sent.first_row[PeersBelow(&plan.sent, plan.rank)];
  for (PetscInt i = 0; i < count - owned; i++) picked[i] = i < below ? i : owned + i;
  PetscCall(AddSummer(chain, owned, below, count, SideRows(&plan.received), shared_rows, &summer));
  PetscCall(PetscFree(shared_rows));
  PetscCall(ChainAddProduct(chain, PETSC_FALSE, summer, all, stage));
  PetscFunctionReturn(PETSC_SUCCESS);
}
