#include "ksp/offload/packet.h"

#include "mat/impls/sell/install.h"
#include "mat/product/pattern.h"

/* Rows of one block. The ghosts' columns are global. */
typedef struct {
  PetscInt     rows, entries, *length, *column;
  PetscScalar *value;
} Part;

typedef struct {
  PetscInt first_column, end_column; /* of the worker's diagonal block */
  Part     part[2];
} Packet;

static inline void Append(Packet *packet, PetscInt column, PetscScalar value)
{
  const bool  is_own = packet->first_column <= column && column < packet->end_column;
  Part *const part   = &packet->part[is_own ? OWN : GHOST];

  part->length[part->rows]++;
  part->column[part->entries]  = is_own ? column - packet->first_column : column;
  part->value[part->entries++] = value;
}

static void AppendGhosts(Packet *packet, const Blocks *piece, PetscInt row, PetscInt first, PetscInt end)
{
  const SellHipCsrView *ghosts = &piece->host[GHOST];

  if (!ghosts->entries) return;
  for (PetscInt k = ghosts->row_start[row]; k < ghosts->row_start[row + 1]; k++) {
    const PetscInt column = piece->ghost_column[ghosts->column[k]];

    if (first <= column && column < end) Append(packet, column, ghosts->value[k]);
  }
}

static void AppendPiece(Packet *packet, const Blocks *piece, PetscInt first_column)
{
  const SellHipCsrView *own = &piece->host[OWN];

  for (PetscInt row = 0; row < own->rows; row++) {
    AppendGhosts(packet, piece, row, 0, first_column);
    for (PetscInt k = own->row_start[row]; k < own->row_start[row + 1]; k++)
      Append(packet, first_column + own->column[k], own->value[k]);
    AppendGhosts(packet, piece, row, first_column, PETSC_MAX_INT);
    packet->part[OWN].rows++;
    packet->part[GHOST].rows++;
  }
}

static PetscErrorCode AllocatePart(PetscInt64 rows, PetscInt64 entries, Part *part)
{
  PetscFunctionBegin;
  PetscCall(PetscCalloc1(rows, &part->length));
  PetscCall(PetscMalloc2(entries, &part->column, entries, &part->value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FreePart(Part *part)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(part->length));
  PetscCall(PetscFree2(part->column, part->value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Pack(const OffloadSource *source, PetscInt count, const Blocks pieces[], Packet *packet)
{
  PetscInt64 rows = 0, own = 0, ghosts = 0, column = 0;

  PetscFunctionBegin;
  *packet = (Packet){.end_column = PETSC_MAX_INT};
  for (PetscInt i = 0; i < count; i++) {
    rows += pieces[i].host[OWN].rows;
    own += pieces[i].host[OWN].entries;
    ghosts += pieces[i].host[GHOST].entries;
  }
  if (source->whole) {
    SellHipGatherRange(source->gather, source->whole->cmap, &packet->first_column, &packet->end_column);
    column = source->whole->cmap->rstart;
  } else PetscCall(SellHipGatherCount(source->gather, rows, &column, NULL));
  PetscCall(AllocatePart(rows, own + ghosts, &packet->part[OWN]));
  PetscCall(AllocatePart(rows, ghosts, &packet->part[GHOST]));
  for (PetscInt i = 0; i < count; column += pieces[i++].host[OWN].rows)
    AppendPiece(packet, &pieces[i], (PetscInt)column);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GatherPart(const SellHipGather *gather, const Part *sent, Part *received)
{
  PetscInt64 rows = 0, entries = 0;

  PetscFunctionBegin;
  PetscCall(SellHipGatherCount(gather, sent->rows, NULL, &rows));
  PetscCall(SellHipGatherCount(gather, sent->entries, NULL, &entries));
  PetscCall(PetscIntCast(rows, &received->rows));
  PetscCall(AllocatePart(rows, entries, received));
  PetscCall(SellHipGatherItems(gather, MPIU_INT, sent->rows, sent->length, received->length));
  PetscCall(SellHipGatherItems(gather, MPIU_INT, sent->entries, sent->column, received->column));
  PetscCall(SellHipGatherItems(gather, MPIU_SCALAR, sent->entries, sent->value, received->value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddGhosts(const Part *ghosts, Mat A)
{
  PetscFunctionBegin;
  for (PetscInt row = 0, k = 0; row < ghosts->rows; k += ghosts->length[row++]) {
    const PetscInt global = A->rmap->rstart + row;

    if (ghosts->length[row])
      PetscCall(MatSetValues(A, 1, &global, ghosts->length[row], ghosts->column + k, ghosts->value + k, ADD_VALUES));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FreeAll(Packet *packet, Part *ghosts)
{
  PetscFunctionBegin;
  PetscCall(FreePart(&packet->part[OWN]));
  PetscCall(FreePart(&packet->part[GHOST]));
  PetscCall(FreePart(ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadGatherMatrix(const OffloadSource *source, PetscInt count, const Blocks pieces[], Mat *gathered)
{
  const SellHipGather *gather = source->gather;
  Packet               packet = {0};
  const Part          *own    = &packet.part[OWN];
  Part                 ghosts = {0};
  PetscInt             rows = 0, *length = NULL, *column = NULL;
  PetscScalar         *value = NULL;

  PetscFunctionBegin;
  PetscCall(Pack(source, count, pieces, &packet));
  PetscCall(GatherPart(gather, &packet.part[GHOST], &ghosts));
  PetscCall(SellHipGatherIntegers(gather, own->rows, own->length, &rows, &length));
  PetscCall(MatCreate(gather->comm, gathered));
  PetscCall(MatSetSizes(*gathered, rows, source->whole ? SellHipGatherSize(gather, source->whole->cmap) : rows,
                        PETSC_DETERMINE, PETSC_DETERMINE));
  if (source->whole) PetscCall(MatSetBlockSizesFromMats(*gathered, source->whole, source->whole));
  PetscCall(MatSetType(*gathered, MATMPIAIJ));
  PetscCall(MatMPIAIJAllocateRows(*gathered, length, ghosts.length, &column, &value));
  PetscCall(SellHipGatherItems(gather, MPIU_INT, own->entries, own->column, column));
  PetscCall(SellHipGatherItems(gather, MPIU_SCALAR, own->entries, own->value, value));
  PetscCall(AddGhosts(&ghosts, *gathered));
  PetscCall(PetscFree(length));
  PetscCall(FreeAll(&packet, &ghosts));
  PetscCall(MatAssembleLocally(*gathered));
  PetscCall(MatSellHipInstall(*gathered));
  /* PETSc's own GPU vectors would open the GPU on every rank. */
  PetscCall(MatSetVecType(*gathered, VECSELLHIP));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadGatherValues(const OffloadSource *source, PetscInt count, const Blocks pieces[], Mat gathered)
{
  Packet       packet = {0};
  Part         ghosts = {0};
  PetscScalar *value;
  Mat          block[2];

  PetscFunctionBegin;
  PetscCall(Pack(source, count, pieces, &packet));
  PetscCall(GatherPart(source->gather, &packet.part[GHOST], &ghosts));
  PetscCall(MatMPIAIJGetSeqAIJ(gathered, &block[OWN], &block[GHOST], NULL));
  PetscCall(MatSeqAIJGetArrayWrite(block[OWN], &value));
  PetscCall(SellHipGatherItems(source->gather, MPIU_SCALAR, packet.part[OWN].entries, packet.part[OWN].value, value));
  PetscCall(MatSeqAIJRestoreArrayWrite(block[OWN], &value));
  PetscCall(MatZeroEntries(block[GHOST]));
  PetscCall(AddGhosts(&ghosts, gathered));
  PetscCall(FreeAll(&packet, &ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}
