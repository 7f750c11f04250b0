#include "ksp/offload/blocked.h"

#include "mat/product/blocks.h"
#include "mat/product/pattern.h"
#include "sys/hash.h"

#include <petsc/private/matimpl.h>

/* There is no read-only access, and 3.26 counts this one as a change. */
static PetscErrorCode HashArray(Mat A, PetscBool is_symmetric, uint64_t *hash)
{
  const PetscObjectState state = A->hdr.state;
  PetscScalar           *values;
  MatInfo                info;

  PetscFunctionBegin;
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  PetscCall((is_symmetric ? MatSeqSBAIJGetArray : MatSeqBAIJGetArray)(A, &values));
  *hash = SellHipHash(*hash, values, (size_t)info.nz_used * sizeof(*values));
  PetscCall((is_symmetric ? MatSeqSBAIJRestoreArray : MatSeqBAIJRestoreArray)(A, &values));
  A->hdr.state = state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Nothing else gives the ghost block of an MPISBAIJ. */
static PetscErrorCode HashRows(Mat A, uint64_t *hash)
{
  PetscFunctionBegin;
  PetscCall(MatGetRowUpperTriangular(A));
  for (PetscInt row = A->rmap->rstart; row < A->rmap->rend; row++) {
    const PetscScalar *values;
    PetscInt           count;

    PetscCall(MatGetRow(A, row, &count, NULL, &values));
    *hash = SellHipHash(*hash, values, (size_t)count * sizeof(*values));
    PetscCall(MatRestoreRow(A, row, &count, NULL, &values));
  }
  PetscCall(MatRestoreRowUpperTriangular(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatHashBlockedValues(Mat A, uint64_t *hash)
{
  const char *const type = ((PetscObject)A)->type_name;

  PetscFunctionBegin;
  *hash = 0;
  if (!strcmp(type, MATSEQBAIJ)) PetscCall(HashArray(A, PETSC_FALSE, hash));
  else if (!strcmp(type, MATSEQSBAIJ)) PetscCall(HashArray(A, PETSC_TRUE, hash));
  else if (!strcmp(type, MATMPISBAIJ)) PetscCall(HashRows(A, hash));
  else if (!strcmp(type, MATMPIBAIJ)) {
    Mat blocks[2];

    PetscCall(MatMPIBAIJGetSeqBAIJ(A, &blocks[0], &blocks[1], NULL));
    for (int i = 0; i < 2; i++) PetscCall(HashArray(blocks[i], PETSC_FALSE, hash));
  } else if (!strcmp(type, MATMPIMAIJ)) {
    Hashes hashes = {0};

    PetscCall(MatMAIJHash(A, &hashes));
    *hash = SellHipHash(0, &hashes, sizeof(hashes));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscBool MirrorUpperTriangle(PetscInt size, PetscScalar block[])
{
  PetscBool has_changed = PETSC_FALSE;

  for (PetscInt i = 0; i < size; i++)
    for (PetscInt j = 0; j < i; j++) {
      if (block[i * size + j] != block[j * size + i]) has_changed = PETSC_TRUE;
      block[i * size + j] = block[j * size + i];
    }
  return has_changed;
}

PetscErrorCode MatMendSymmetricBlocks(Mat A, Mat converted)
{
  const PetscInt size = PetscAbs(A->rmap->bs);
  PetscBool      is_symmetric;
  PetscScalar   *block;
  PetscInt      *rows;
  Mat            from, to;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &is_symmetric, MATSEQSBAIJ, MATMPISBAIJ, ""));
  if (!is_symmetric || size == 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetDiagonalBlock(A, &from));
  PetscCall(MatGetDiagonalBlock(converted, &to));
  PetscCall(PetscMalloc2(size, &rows, size * size, &block));
  for (PetscInt first = 0; first < A->rmap->n; first += size) {
    for (PetscInt i = 0; i < size; i++) rows[i] = first + i;
    PetscCall(MatGetValues(from, size, rows, size, rows, block));
    if (MirrorUpperTriangle(size, block)) PetscCall(MatSetValues(to, size, rows, size, rows, block, INSERT_VALUES));
  }
  PetscCall(PetscFree2(rows, block));
  if (!to->assembled) PetscCall(MatAssembleLocally(to));
  PetscFunctionReturn(PETSC_SUCCESS);
}
