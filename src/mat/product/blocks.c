#include "mat/product/blocks.h"

#include "mat/impls/sell/mpisellhip.h"
#include "mat/impls/sell/seqsellhip.h"
#include "sys/hash.h"

PetscErrorCode MatGetBlocks_RMerge(Mat A, Blocks *blocks)
{
  PetscBool is_parallel;

  PetscFunctionBegin;
  *blocks = (Blocks){.block = {A}};
  PetscCall(MatIsSellHip(A, &blocks->is_sellhip));
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)A, MATMPIAIJ, &is_parallel));
  if (is_parallel && blocks->is_sellhip) PetscCall(MatMPISellHipGetBlocks(A, NULL, NULL));
  if (is_parallel) PetscCall(MatMPIAIJGetSeqAIJ(A, &blocks->block[OWN], &blocks->block[GHOST], &blocks->ghost_column));
  for (int i = OWN; i <= GHOST && blocks->block[i]; i++)
    PetscCall(MatSeqAIJGetHostCsr(blocks->block[i], &blocks->host[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static uint64_t HashIntegers(uint64_t earlier, const PetscInt array[], PetscInt count)
{
  return SellHipHash(earlier, array, array ? (size_t)count * sizeof(*array) : 0);
}

Hashes BlocksHash(Hashes earlier, const Blocks *blocks)
{
  Hashes hashes = earlier;

  hashes.pattern = HashIntegers(hashes.pattern, &blocks->host[OWN].columns, 1);
  hashes.pattern = HashIntegers(hashes.pattern, blocks->ghost_column, blocks->host[GHOST].columns);
  for (const SellHipCsrView *csr = blocks->host; csr <= &blocks->host[GHOST]; csr++) {
    hashes.pattern = HashIntegers(hashes.pattern, csr->row_start, csr->rows + 1);
    hashes.pattern = HashIntegers(hashes.pattern, csr->column, csr->entries);
    hashes.values = SellHipHash(hashes.values, csr->value, csr->value ? (size_t)csr->entries * sizeof(*csr->value) : 0);
  }
  return hashes;
}

PetscErrorCode MatMAIJHash(Mat A, Hashes *hashes)
{
  Blocks blocks = {0};
  Mat    inner;

  PetscFunctionBegin;
  PetscCall(MatMAIJGetAIJ(A, &inner));
  PetscCall(MatGetBlocks_RMerge(inner, &blocks));
  *hashes = BlocksHash((Hashes){0}, &blocks);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A wrapper shows nothing of changes to the matrix inside it. A new COO pattern gives an MPI matrix new blocks, and may
   leave its nonzero state as it was. */
PetscErrorCode MatRenewStamp(Mat A, Stamp *stamp, PetscBool *has_changed)
{
  const Stamp old   = *stamp;
  Mat         inner = A, block;
  PetscBool   is_maij, is_transpose, is_parallel = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &is_maij, MATSEQMAIJ, MATMPIMAIJ, ""));
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATTRANSPOSEVIRTUAL, &is_transpose));
  if (is_maij) PetscCall(MatMAIJGetAIJ(A, &inner));
  if (is_transpose) PetscCall(MatTransposeGetMat(A, &inner));
  block = inner;
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)inner, MATMPIAIJ, &is_parallel));
  if (is_parallel) PetscCall(MatMPIAIJGetSeqAIJ(inner, &block, NULL, NULL));
  *stamp = (Stamp){((PetscObject)A)->id, ((PetscObject)block)->id, inner->nonzerostate};
  *has_changed =
      (PetscBool)(stamp->id != old.id || stamp->block_id != old.block_id || stamp->nonzerostate != old.nonzerostate);
  PetscFunctionReturn(PETSC_SUCCESS);
}
