#include "ksp/offload/packet.h"

#include "mat/impls/sell/install.h"
#include "mat/product/pattern.h"

/* The entries of the worker's ghost block, with global indices. One worker has none, and several have few. */
typedef struct {
  PetscInt     count, *row, *column;
  PetscScalar *value;
} Ghosts;

/* A rank's rows of the worker's diagonal block, and the rest. `length` and `column` are NULL if only values are sent. */
typedef struct {
  PetscInt     first_column, end_column; /* of that block */
  PetscInt     rows, entries, *length, *column;
  PetscScalar *value;
  Ghosts       ghosts;
} Packet;

/* Where a piece's diagonal block lies in the gathered matrix. */
typedef struct {
  PetscInt row, column;
} Corner;

static void AppendOwn(Packet *packet, const SellHipCsrView *own, Corner corner, PetscInt first_row, PetscInt end_row)
{
  const PetscInt first = own->row_start[first_row], count = own->row_start[end_row] - first;
  const PetscInt shift = corner.column - packet->first_column, place = packet->entries;

  if (!count) return;
  memcpy(packet->value + place, own->value + first, (size_t)count * sizeof(*own->value));
  if (packet->column)
    for (PetscInt k = 0; k < count; k++) packet->column[place + k] = own->column[first + k] + shift;
  packet->entries += count;
}

/* Those of a row that lie on one side of the piece's diagonal block. */
static void AppendGhosts(Packet *packet, const Blocks *piece, Corner corner, PetscInt row, bool on_left)
{
  const SellHipCsrView *block  = &piece->host[GHOST];
  Ghosts *const         ghosts = &packet->ghosts;

  for (PetscInt k = block->row_start[row]; k < block->row_start[row + 1]; k++) {
    const PetscInt column = piece->ghost_column[block->column[k]];

    if ((column < corner.column) != on_left) continue;
    if (packet->first_column <= column && column < packet->end_column) {
      if (packet->length) packet->length[packet->rows + row]++;
      if (packet->column) packet->column[packet->entries] = column - packet->first_column;
      packet->value[packet->entries++] = block->value[k];
    } else {
      ghosts->row[ghosts->count]     = corner.row + row;
      ghosts->column[ghosts->count]  = column;
      ghosts->value[ghosts->count++] = block->value[k];
    }
  }
}

/* Most rows have no ghosts, and are copied in long stretches. */
static void AppendPiece(Packet *packet, const Blocks *piece, Corner corner)
{
  const SellHipCsrView *own = &piece->host[OWN], *ghosts = &piece->host[GHOST];
  PetscInt              done = 0;

  for (PetscInt row = 0; row < own->rows && packet->length; row++)
    packet->length[packet->rows + row] = own->row_start[row + 1] - own->row_start[row];
  for (PetscInt row = 0; row < own->rows && ghosts->entries; row++) {
    if (ghosts->row_start[row] == ghosts->row_start[row + 1]) continue;
    AppendOwn(packet, own, corner, done, row);
    AppendGhosts(packet, piece, corner, row, true);
    AppendOwn(packet, own, corner, row, done = row + 1);
    AppendGhosts(packet, piece, corner, row, false);
  }
  AppendOwn(packet, own, corner, done, own->rows);
  packet->rows += own->rows;
}

static PetscInt64 CountRows(PetscInt count, const Blocks pieces[])
{
  PetscInt64 rows = 0;

  for (PetscInt i = 0; i < count; i++) rows += pieces[i].host[OWN].rows;
  return rows;
}

/* `rows` is NULL for the values alone. */
static PetscErrorCode Pack(const OffloadSource *source, PetscInt count, const Blocks pieces[],
                           const SellHipShares *rows, Packet *packet)
{
  Ghosts *const ghosts      = &packet->ghosts;
  Corner        corner      = {0};
  PetscInt64    entries     = 0;
  PetscInt      most_ghosts = 0;

  PetscFunctionBegin;
  *packet = (Packet){0};
  if (source->whole) {
    SellHipGatherRange(source->gather, source->whole->cmap, &packet->first_column, &packet->end_column);
    corner      = (Corner){source->whole->rmap->rstart, source->whole->cmap->rstart};
    most_ghosts = pieces->host[GHOST].entries;
  } else if (rows) corner.column = (PetscInt)rows->before;
  for (PetscInt i = 0; i < count; i++) entries += pieces[i].host[OWN].entries;
  if (rows) PetscCall(PetscMalloc1(CountRows(count, pieces), &packet->length));
  if (rows) PetscCall(PetscMalloc1(entries + most_ghosts, &packet->column));
  PetscCall(PetscMalloc1(entries + most_ghosts, &packet->value));
  PetscCall(PetscMalloc3(most_ghosts, &ghosts->row, most_ghosts, &ghosts->column, most_ghosts, &ghosts->value));
  for (PetscInt i = 0; i < count; corner.column += pieces[i++].host[OWN].rows) AppendPiece(packet, &pieces[i], corner);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FreePacket(Packet *packet)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(packet->length));
  PetscCall(PetscFree(packet->column));
  PetscCall(PetscFree(packet->value));
  PetscCall(PetscFree3(packet->ghosts.row, packet->ghosts.column, packet->ghosts.value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The worker's take the place of this rank's. */
static PetscErrorCode GatherGhosts(const OffloadSource *source, Ghosts *ghosts)
{
  const SellHipGather *gather = source->gather;
  Ghosts               sent   = *ghosts;
  SellHipShares        shares = {0};

  PetscFunctionBegin;
  if (!source->whole || gather->workers == 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipGatherCount(gather, sent.count, &shares));
  PetscCall(PetscIntCast(shares.received, &ghosts->count));
  PetscCall(PetscMalloc3(ghosts->count, &ghosts->row, ghosts->count, &ghosts->column, ghosts->count, &ghosts->value));
  PetscCall(SellHipGatherItems(gather, &shares, MPIU_INT, sent.row, ghosts->row));
  PetscCall(SellHipGatherItems(gather, &shares, MPIU_INT, sent.column, ghosts->column));
  PetscCall(SellHipGatherItems(gather, &shares, MPIU_SCALAR, sent.value, ghosts->value));
  PetscCall(PetscFree3(sent.row, sent.column, sent.value));
  PetscCall(PetscFree(shares.start));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddGhosts(const Ghosts *ghosts, Mat A)
{
  PetscFunctionBegin;
  for (PetscInt first = 0, end = 0; first < ghosts->count; first = end) {
    while (end < ghosts->count && ghosts->row[end] == ghosts->row[first]) end++;
    PetscCall(MatSetValues(A, 1, ghosts->row + first, end - first, ghosts->column + first, ghosts->value + first,
                           ADD_VALUES));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateEmpty(const OffloadSource *source, PetscInt rows, Mat *A)
{
  const PetscInt columns = source->whole ? SellHipGatherSize(source->gather, source->whole->cmap) : rows;

  PetscFunctionBegin;
  PetscCall(MatCreate(source->gather->comm, A));
  PetscCall(MatSetSizes(*A, rows, columns, PETSC_DETERMINE, PETSC_DETERMINE));
  if (source->whole) PetscCall(MatSetBlockSizesFromMats(*A, source->whole, source->whole));
  PetscCall(MatSetType(*A, MATMPIAIJ));
  PetscCall(PetscLayoutSetUp((*A)->rmap));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Gives the arrays of the diagonal block, which are yet to be filled. */
static PetscErrorCode Preallocate(const SellHipGather *gather, const SellHipShares *rows, const Packet *packet, Mat A,
                                  PetscInt **column, PetscScalar **value)
{
  const Ghosts *ghosts = &packet->ghosts;
  PetscInt     *length = NULL, *ghost_length = NULL;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(rows->received, &length));
  PetscCall(SellHipGatherItems(gather, rows, MPIU_INT, packet->length, length));
  if (ghosts->count) PetscCall(PetscCalloc1(rows->received, &ghost_length));
  for (PetscInt k = 0; k < ghosts->count; k++) ghost_length[ghosts->row[k] - A->rmap->rstart]++;
  PetscCall(MatMPIAIJAllocateRows(A, length, ghost_length, column, value));
  PetscCall(PetscFree(length));
  PetscCall(PetscFree(ghost_length));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadGatherMatrix(const OffloadSource *source, PetscInt count, const Blocks pieces[], Mat *gathered)
{
  const SellHipGather *gather = source->gather;
  SellHipShares        rows = {0}, entries = {0};
  Packet               packet    = {0};
  PetscInt             row_count = 0, *column = NULL;
  PetscScalar         *value = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipGatherCount(gather, CountRows(count, pieces), &rows));
  PetscCall(PetscIntCast(rows.received, &row_count));
  PetscCall(CreateEmpty(source, row_count, gathered));
  PetscCall(Pack(source, count, pieces, &rows, &packet));
  PetscCall(GatherGhosts(source, &packet.ghosts));
  PetscCall(SellHipGatherCount(gather, packet.entries, &entries));
  PetscCall(Preallocate(gather, &rows, &packet, *gathered, &column, &value));
  PetscCall(SellHipGatherItems(gather, &entries, MPIU_INT, packet.column, column));
  PetscCall(SellHipGatherItems(gather, &entries, MPIU_SCALAR, packet.value, value));
  PetscCall(AddGhosts(&packet.ghosts, *gathered));
  PetscCall(FreePacket(&packet));
  PetscCall(PetscFree(rows.start));
  PetscCall(PetscFree(entries.start));
  if (!source->has_inodes) PetscCall(MatSetOption(*gathered, MAT_USE_INODES, PETSC_FALSE));
  PetscCall(MatAssembleLocally(*gathered));
  PetscCall(MatSellHipInstall(*gathered));
  /* PETSc's own GPU vectors would open the GPU on every rank. */
  PetscCall(MatSetVecType(*gathered, VECSELLHIP));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadGatherValues(const OffloadSource *source, PetscInt count, const Blocks pieces[], Mat gathered)
{
  SellHipShares entries = {0};
  Packet        packet  = {0};
  PetscScalar  *value;
  Mat           block[2];

  PetscFunctionBegin;
  PetscCall(Pack(source, count, pieces, NULL, &packet));
  PetscCall(GatherGhosts(source, &packet.ghosts));
  PetscCall(SellHipGatherCount(source->gather, packet.entries, &entries));
  PetscCall(MatMPIAIJGetSeqAIJ(gathered, &block[OWN], &block[GHOST], NULL));
  PetscCall(MatSeqAIJGetArrayWrite(block[OWN], &value));
  PetscCall(SellHipGatherItems(source->gather, &entries, MPIU_SCALAR, packet.value, value));
  PetscCall(MatSeqAIJRestoreArrayWrite(block[OWN], &value));
  PetscCall(MatZeroEntries(block[GHOST]));
  PetscCall(AddGhosts(&packet.ghosts, gathered));
  PetscCall(FreePacket(&packet));
  PetscCall(PetscFree(entries.start));
  PetscFunctionReturn(PETSC_SUCCESS);
}
