#include "amg.h"

static PetscReal Conductance(PetscInt a, PetscInt b)
{
  Random random = {(uint64_t)(PetscMin(a, b) + 1000) * 7919 + (uint64_t)PetscAbsInt(a - b)};

  (void)RandomBelow(&random, 2);
  return 1 + (PetscReal)RandomBelow(&random, 1000) / 1000;
}

static PetscScalar Turn(PetscReal angle)
{
#if defined(PETSC_USE_COMPLEX)
  return PetscCMPLX(PetscCosReal(angle), PetscSinReal(angle));
#else
  (void)angle;
  return 1;
#endif
}

/* A node's unknowns are tied by the block with 1 on its diagonal and 1/8 elsewhere. */
static PetscErrorCode SetBlockRow(Stencil s, PetscInt row, PetscInt node, PetscScalar value, Mat A)
{
  PetscFunctionBeginUser;
  for (PetscInt c = 0; c < s.block_size; c++)
    PetscCall(MatSetValue(A, row, node * s.block_size + c, c == row % s.block_size ? value : value / 8, INSERT_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetStencil(Stencil s, Mat A)
{
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    const PetscInt node     = row / s.block_size;
    PetscReal      diagonal = s.shift;

    for (int step = 0; step < 9; step++) {
      const int       dx = step % 3 - 1, dy = step / 3 - 1;
      const PetscInt  x = node % s.side + dx, y = node / s.side + dy, other = x + s.side * y;
      const PetscReal size =
          Conductance(node, other) / (dx && dy ? 4 : 1) / (dy ? 1 + s.anisotropy : 1) + (dx < 0 && !dy ? s.wind : 0);

      if (!dx && !dy) continue;
      diagonal += size;
      if (0 <= x && x < s.side && 0 <= y && y < s.side)
        PetscCall(SetBlockRow(s, row, other, -size * Turn(s.phase * (PetscReal)(dx + dy)), A));
    }
    PetscCall(SetBlockRow(s, row, node, diagonal, A));
  }
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateStencilMatrix(MPI_Comm comm, Stencil s, MatType type, Mat *A)
{
  const PetscInt rows = s.side * s.side * s.block_size;

  PetscFunctionBeginUser;
  PetscCall(MatCreate(comm, A));
  PetscCall(MatSetSizes(*A, PETSC_DECIDE, PETSC_DECIDE, rows, rows));
  PetscCall(MatSetBlockSize(*A, s.block_size));
  PetscCall(MatSetType(*A, type));
  PetscCall(MatSeqAIJSetPreallocation(*A, 9 * s.block_size, NULL));
  PetscCall(MatMPIAIJSetPreallocation(*A, 9 * s.block_size, NULL, 9 * s.block_size, NULL));
  PetscCall(SetStencil(s, *A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AttachRigidBodyModes(Stencil s, Mat A)
{
  MatNullSpace modes;
  PetscInt     first, end;
  Vec          places;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, NULL, &places));
  PetscCall(VecGetOwnershipRange(places, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    const PetscInt place = row % 2 ? row / 2 / s.side : row / 2 % s.side;

    PetscCall(VecSetValue(places, row, (PetscReal)place, INSERT_VALUES));
  }
  PetscCall(VecAssemblyBegin(places));
  PetscCall(VecAssemblyEnd(places));
  PetscCall(MatNullSpaceCreateRigidBody(places, &modes));
  PetscCall(MatSetNearNullSpace(A, modes));
  PetscCall(MatNullSpaceDestroy(&modes));
  PetscCall(VecDestroy(&places));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateAmg(Mat A, const char options[], KSP *ksp)
{
  char all[1024];

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(
      all, sizeof(all),
      "-ksp_type cg -ksp_rtol 1e-8 -ksp_max_it 200 -ksp_norm_type unpreconditioned -pc_type sellhipamg %s", options));
  PetscCall(CreateSolver(A, all, ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SolveAndCheck(KSP ksp, PetscInt *iterations)
{
  Mat      A;
  Vec      b, x, product;
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(KSPGetOperators(ksp, &A, NULL));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecDuplicate(b, &product));
  PetscCall(VecGetOwnershipRange(b, &first, &end));
  for (PetscInt row = first; row < end; row++) PetscCall(VecSetValue(b, row, Conductance(row, 0) - 1.3, INSERT_VALUES));
  PetscCall(VecAssemblyBegin(b));
  PetscCall(VecAssemblyEnd(b));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPGetIterationNumber(ksp, iterations));
  PetscCall(MatMult(A, x, product));
  PetscCall(ExpectNear(product, b, 2e-8, "A x"));
  PetscCall(VecDestroy(&product));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateTable(PetscInt rows, PetscInt columns, Table *table)
{
  *table = (Table){.rows = rows, .columns = columns};
  return PetscCalloc1((size_t)rows * columns, &table->value);
}

PetscErrorCode TableOfMatrix(Mat A, Table *table)
{
  PetscInt rows, columns, first, end;

  PetscFunctionBeginUser;
  PetscCall(MatGetSize(A, &rows, &columns));
  PetscCall(CreateTable(rows, columns, table));
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt i = first; i < end; i++) {
    const PetscInt    *column;
    const PetscScalar *value;
    PetscInt           count;

    PetscCall(MatGetRow(A, i, &count, &column, &value));
    for (PetscInt k = 0; k < count; k++) At(*table, i, column[k]) = value[k];
    PetscCall(MatRestoreRow(A, i, &count, &column, &value));
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, table->value, (int)(rows * columns), MPIU_SCALAR, MPIU_SUM,
                             PetscObjectComm((PetscObject)A)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MultiplyTables(Table A, PetscBool is_adjoint, Table B, Table *C)
{
  PetscFunctionBeginUser;
  PetscCall(CreateTable(is_adjoint ? A.columns : A.rows, B.columns, C));
  for (PetscInt i = 0; i < C->rows; i++) {
    for (PetscInt k = 0; k < B.rows; k++) {
      const PetscScalar a = is_adjoint ? PetscConj(At(A, k, i)) : At(A, i, k);

      for (PetscInt j = 0; j < B.columns && a != 0; j++) At(*C, i, j) += a * At(B, k, j);
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SolveTables(Table A, Table B)
{
  for (PetscInt p = 0; p < A.rows; p++) {
    for (PetscInt i = 0; i < A.rows; i++) {
      const PetscScalar factor = i == p ? 0 : At(A, i, p) / At(A, p, p);

      for (PetscInt j = p; j < A.columns && factor != 0; j++) At(A, i, j) -= factor * At(A, p, j);
      for (PetscInt j = 0; j < B.columns && factor != 0; j++) At(B, i, j) -= factor * At(B, p, j);
    }
  }
  for (PetscInt i = 0; i < B.rows; i++)
    for (PetscInt j = 0; j < B.columns; j++) At(B, i, j) /= At(A, i, i);
}

PetscErrorCode ExpectSameTable(Table actual, Table expected, PetscReal tolerance, const char what[])
{
  PetscReal largest = 0;

  PetscFunctionBeginUser;
  Expect(actual.rows == expected.rows && actual.columns == expected.columns, "%s has the wrong size", what);
  for (PetscInt k = 0; k < actual.rows * actual.columns; k++)
    largest = PetscMax(largest, PetscAbsScalar(expected.value[k]));
  for (PetscInt k = 0; k < actual.rows * actual.columns; k++)
    Expect(PetscAbsScalar(actual.value[k] - expected.value[k]) <= tolerance * largest,
           "%s has %g at (%" PetscInt_FMT ", %" PetscInt_FMT "), not %g", what, (double)PetscRealPart(actual.value[k]),
           k / actual.columns, k % actual.columns, (double)PetscRealPart(expected.value[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GetLevels(KSP ksp, Levels *levels)
{
  PetscErrorCode (*get)(PC, PetscInt, Mat *, Mat *);
  PC pc;

  PetscFunctionBeginUser;
  *levels = (Levels){0};
  PetscCall(KSPSetUp(ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetUp(pc));
  PetscCall(PetscObjectQueryFunction((PetscObject)pc, "PCSellHipAMGGetLevel_C", &get));
  Expect(get, "The PC is not sellhipamg");
  for (PetscBool has_next = PETSC_TRUE; has_next; levels->count++) {
    Mat A, P;

    PetscCall(get(pc, levels->count, &A, &P));
    PetscCall(TableOfMatrix(A, &levels->A[levels->count]));
    has_next = (PetscBool)(P != NULL);
    if (P) PetscCall(TableOfMatrix(P, &levels->P[levels->count]));
    PetscCall(MatDestroy(&A));
    PetscCall(MatDestroy(&P));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DestroyLevels(Levels *levels)
{
  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < levels->count; i++) {
    PetscCall(PetscFree(levels->A[i].value));
    PetscCall(PetscFree(levels->P[i].value));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
