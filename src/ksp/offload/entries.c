#include "ksp/offload/entries.h"

#include "comm/patience.h"
#include "device/bulk.h"
#include "ksp/attach.h"
#include "ksp/offload/blocked.h"
#include "ksp/offload/packet.h"
#include "mat/impls/sell/changes.h"
#include "mat/impls/sell/convert.h"
#include "mat/product/pattern.h"
#include "sys/hash.h"
#include "sys/prefault.h"

typedef enum { SAME, NEW_VALUES, NEW_PATTERN } Difference;

/* Of this rank's part of the source, when it was last copied. */
static const char hashes_key[] = "SellHipHashes";

/* The source as AIJ. */
typedef struct {
  PetscInt count;
  Mat     *aij;
  Blocks  *blocks;
} Pieces;

static PetscErrorCode CreatePieces(const OffloadSource *source, Pieces *pieces)
{
  PetscFunctionBegin;
  pieces->count = source->whole ? 1 : source->block_count;
  PetscCall(PetscCalloc2(pieces->count, &pieces->aij, pieces->count, &pieces->blocks));
  for (PetscInt i = 0; i < pieces->count; i++) {
    const Mat A = source->whole ? source->whole : source->blocks[i];
    PetscBool is_aij;

    pieces->aij[i] = A;
    PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)A, &is_aij, MATSEQAIJ, MATMPIAIJ, ""));
    if (is_aij) PetscCall(PetscObjectReference((PetscObject)A));
    else PetscCall(MatConvert_AIJ_SellHip(A, MATSELLHIP, MAT_INITIAL_MATRIX, &pieces->aij[i]));
    PetscCall(MatMendSymmetricBlocks(A, pieces->aij[i]));
    PetscCall(MatGetBlocks_RMerge(pieces->aij[i], &pieces->blocks[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyPieces(Pieces *pieces)
{
  PetscFunctionBegin;
  for (PetscInt i = 0; i < pieces->count; i++) PetscCall(MatDestroy(&pieces->aij[i]));
  PetscCall(PetscFree2(pieces->aij, pieces->blocks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static Hashes Hash(const OffloadSource *source, const Pieces *pieces)
{
  const Mat A      = source->whole;
  Hashes    hashes = {0};

  if (A && A->bsizes) hashes.pattern = SellHipHash(0, A->bsizes, (size_t)A->nblocks * sizeof(*A->bsizes));
  for (PetscInt i = 0; i < pieces->count; i++) hashes = BlocksHash(hashes, &pieces->blocks[i]);
  return hashes;
}

static PetscErrorCode Compare(Mat copy, Hashes hashes, int *difference)
{
  const Hashes *old = SellHipAttached(copy, hashes_key);

  PetscFunctionBegin;
  *difference = old->pattern != hashes.pattern ? NEW_PATTERN : old->values != hashes.values ? NEW_VALUES : SAME;
  PetscCall(SellHipReducePatiently(difference, 1, MPI_INT, MPI_MAX, PetscObjectComm((PetscObject)copy)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static uint64_t CopyShare(const void *data, int64_t first, int64_t end)
{
  PetscScalar *const *arrays = data;

  if (end > first) memcpy(arrays[1] + first, arrays[0] + first, (size_t)(end - first) * sizeof(**arrays));
  return 0;
}

static PetscErrorCode CopyValues(const Blocks *from, const Blocks *to)
{
  PetscFunctionBegin;
  for (int i = OWN; i <= GHOST && to->block[i]; i++) {
    PetscScalar *arrays[] = {(PetscScalar *)from->host[i].value, NULL};

    PetscCall(MatSeqAIJGetArrayWrite(to->block[i], &arrays[1]));
    (void)SellHipBulkSum(CopyShare, arrays, to->host[i].entries);
    PetscCall(MatSeqAIJRestoreArrayWrite(to->block[i], &arrays[1]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An assembly would count the patterns of an MPIAIJ anew, and solvers would take that for a change. */
static PetscErrorCode Refill(const OffloadSource *source, const Pieces *pieces, Mat copy)
{
  const PetscObjectState pattern_state = copy->nonzerostate;
  Blocks                 blocks        = {0};

  PetscFunctionBegin;
  PetscCall(MatGetBlocks_RMerge(copy, &blocks));
  if (source->gather) PetscCall(OffloadGatherValues(source, pieces->count, pieces->blocks, copy));
  else PetscCall(CopyValues(pieces->blocks, &blocks));
  PetscCall(MatSellHipVouchForPattern(copy));
  for (int i = OWN; i <= GHOST && blocks.block[i]; i++) PetscCall(MatSellHipVouchForPattern(blocks.block[i]));
  PetscCall(MatAssembleLocally(copy));
  copy->nonzerostate = pattern_state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CopyVariableBlockSizes(const SellHipGather *gather, Mat A, Mat copy)
{
  PetscInt count = A->nblocks, *sizes = A->bsizes, all = 0;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(&count, &all, 1, MPIU_INT, MPI_MAX, PetscObjectComm((PetscObject)A)));
  if (!all) PetscFunctionReturn(PETSC_SUCCESS);
  if (gather) PetscCall(SellHipGatherIntegers(gather, A->nblocks, A->bsizes, &count, &sizes));
  PetscCall(MatSetVariableBlockSizes(copy, count, sizes));
  if (gather) PetscCall(PetscFree(sizes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(const OffloadSource *source, const Pieces *pieces, Mat *fresh)
{
  PetscFunctionBegin;
  if (source->gather) PetscCall(OffloadGatherMatrix(source, pieces->count, pieces->blocks, fresh));
  else if (pieces->aij[0] == source->whole)
    PetscCall(MatConvert_AIJ_SellHip(source->whole, MATSELLHIP, MAT_INITIAL_MATRIX, fresh));
  else PetscCall(PetscObjectReference((PetscObject)(*fresh = pieces->aij[0])));
  if (source->whole) PetscCall(CopyVariableBlockSizes(source->gather, source->whole, *fresh));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CopyEntries(const OffloadSource *source, Mat copy, Mat *fresh)
{
  int    difference = NEW_PATTERN;
  Pieces pieces     = {0};
  Hashes hashes, *kept = NULL;

  PetscFunctionBegin;
  *fresh = NULL;
  PetscCall(CreatePieces(source, &pieces));
  hashes = Hash(source, &pieces);
  if (copy) PetscCall(Compare(copy, hashes, &difference));
  if (difference == NEW_VALUES) PetscCall(Refill(source, &pieces, copy));
  if (difference == NEW_PATTERN) PetscCall(Create(source, &pieces, fresh));
  PetscCall(SellHipAttach(*fresh ? *fresh : copy, hashes_key, sizeof(*kept), &kept));
  *kept = hashes;
  PetscCall(DestroyPieces(&pieces));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadCopyEntries(const OffloadSource *source, Mat copy, Mat *fresh)
{
  PetscErrorCode error;

  PetscFunctionBegin;
  SellHipPrefaultBegin();
  error = CopyEntries(source, copy, fresh);
  SellHipPrefaultEnd();
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
