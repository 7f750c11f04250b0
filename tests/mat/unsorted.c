static const char help[] =
    "A file whose rows are unsorted, or repeat columns, gives the products, factors and diagonal of the "
    "sorted matrix. So do ghost columns in any order.\n";

#include "dense.h"
#include "products.h"

#include <petscksp.h>

#include <unistd.h>

enum { N = 40, WIDTH = 5 };

static const PetscInt offsets[WIDTH] = {7, -1, 0, -7, 1};

static PetscScalar Value(PetscInt row, PetscInt column)
{
  return row == column ? 8 : -(PetscReal)(1 + (row + column) % 3) / 4;
}

static PetscErrorCode CreateSorted(Mat *A)
{
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(CreateMatrix(MATAIJ, PETSC_DECIDE, PETSC_DECIDE, N, N, WIDTH, A));
  PetscCall(MatGetOwnershipRange(*A, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    for (int k = 0; k < WIDTH; k++) {
      const PetscInt column = (row + N + offsets[k]) % N;

      PetscCall(MatSetValue(*A, row, column, Value(row, column), INSERT_VALUES));
    }
  }
  PetscCall(Assemble(*A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With `repeats`, the first entry of each row is stored as two halves. */
static PetscErrorCode LoadUnsorted(MatType type, PetscBool repeats, Mat *A)
{
  const PetscInt length = WIDTH + (repeats ? 1 : 0), header[] = {MAT_FILE_CLASSID, N, N, N * length};
  PetscInt       lengths[N], columns[N * (WIDTH + 1)];
  PetscScalar    values[N * (WIDTH + 1)];
  PetscViewer    file;
  char           name[64];

  PetscFunctionBeginUser;
  for (PetscInt row = 0; row < N; row++) {
    lengths[row] = length;
    for (PetscInt k = 0; k < length; k++) {
      const PetscInt column = (row + N + offsets[k % WIDTH]) % N;

      columns[row * length + k] = column;
      values[row * length + k]  = Value(row, column) / (repeats && k % WIDTH == 0 ? 2 : 1);
    }
  }
  PetscCall(PetscSNPrintf(name, sizeof(name), "unsorted-%d.bin", (int)getpid()));
  PetscCall(PetscViewerCreate(PETSC_COMM_SELF, &file));
  PetscCall(PetscViewerSetType(file, PETSCVIEWERBINARY));
  PetscCall(PetscViewerBinarySetSkipInfo(file, PETSC_TRUE));
  PetscCall(PetscViewerFileSetMode(file, FILE_MODE_WRITE));
  PetscCall(PetscViewerFileSetName(file, name));
  PetscCall(PetscViewerBinaryWrite(file, header, 4, PETSC_INT));
  PetscCall(PetscViewerBinaryWrite(file, lengths, N, PETSC_INT));
  PetscCall(PetscViewerBinaryWrite(file, columns, N * length, PETSC_INT));
  PetscCall(PetscViewerBinaryWrite(file, values, N * length, PETSC_SCALAR));
  PetscCall(PetscViewerDestroy(&file));

  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_SELF, name, FILE_MODE_READ, &file));
  PetscCall(MatCreate(PETSC_COMM_SELF, A));
  PetscCall(MatSetType(*A, type));
  PetscCall(MatLoad(*A, file));
  PetscCall(PetscViewerDestroy(&file));
  Expect(remove(name) == 0, "%s cannot be removed", name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The off-diagonal block numbers its columns from the last to the first. */
static PetscErrorCode CreateWithReversedGhosts(Mat sorted, Mat *A)
{
  const PetscInt *ghost;
  PetscInt        rows, ghosts, *reversed;
  Mat             own, ghost_block, blocks[2];
  IS              all_rows, backwards;

  PetscFunctionBeginUser;
  PetscCall(MatMPIAIJGetSeqAIJ(sorted, &own, &ghost_block, &ghost));
  PetscCall(MatGetSize(ghost_block, &rows, &ghosts));
  PetscCall(PetscMalloc1(ghosts, &reversed));
  for (PetscInt i = 0; i < ghosts; i++) reversed[i] = ghost[ghosts - 1 - i];
  PetscCall(ISCreateStride(PETSC_COMM_SELF, rows, 0, 1, &all_rows));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, ghosts, ghosts - 1, -1, &backwards));
  PetscCall(MatCreateSubMatrix(own, all_rows, all_rows, MAT_INITIAL_MATRIX, &blocks[0]));
  PetscCall(MatCreateSubMatrix(ghost_block, all_rows, backwards, MAT_INITIAL_MATRIX, &blocks[1]));
  for (int i = 0; i < 2; i++) PetscCall(MatSetBlockSizes(blocks[i], 1, 1));
#if PETSC_VERSION_GE(3, 23, 0)
  PetscCall(MatCreateMPIAIJWithSeqAIJ(PETSC_COMM_WORLD, N, N, blocks[0], blocks[1], reversed, A));
#else
  PetscCall(MatCreateMPIAIJWithSeqAIJ(PETSC_COMM_WORLD, blocks[0], blocks[1], reversed, A));
  PetscCall(PetscFree(reversed));
#endif
  PetscCall(MatConvert(*A, MATSELLHIP, MAT_INPLACE_MATRIX, A));
  PetscCall(ISDestroy(&all_rows));
  PetscCall(ISDestroy(&backwards));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckProducts(Mat A, Mat sorted, const char what[])
{
  PetscFunctionBeginUser;
  for (MatProductType type = MATPRODUCT_AB; type <= MATPRODUCT_ABC; type++) {
    Mat C = NULL, expected;

    for (int pass = 0; pass < 2; pass++) {
      PetscCall(Multiply(type, (Mat[]){A, A, A}, pass ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX, &C));
      PetscCall(ExpectAlgorithm(C, MATPRODUCTALGORITHMRMERGE, what));
      PetscCall(MultiplyByPetsc(type, (Mat[]){sorted, sorted, sorted}, &expected));
      PetscCall(ExpectSameMatrix(C, expected, what));
      PetscCall(MatDestroy(&expected));
      PetscCall(MatScale(A, pass ? 0.5 : 2));
      PetscCall(MatScale(sorted, pass ? 0.5 : 2));
    }
    PetscCall(MatDestroy(&C));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Applies the preconditioner of A after new values to two columns, in place where aij can. */
static PetscErrorCode Precondition(Mat A, MatSolverType solver, PCType type, PetscInt levels, Mat *X)
{
  Mat factor;
  PC  pc;

  PetscFunctionBeginUser;
  PetscCall(PCCreate(PETSC_COMM_SELF, &pc));
  PetscCall(PCSetType(pc, type));
  PetscCall(PCFactorSetMatSolverType(pc, solver));
  PetscCall(PCFactorSetLevels(pc, levels));
  PetscCall(PCSetOperators(pc, A, A));
  for (int pass = 0; pass < 2; pass++) {
    PetscCall(MatScale(A, pass ? 0.5 : 2));
    PetscCall(PCSetUp(pc));
  }
  PetscCall(PCFactorGetMatrix(pc, &factor));
  PetscCall(CreateDense(MATDENSE, PETSC_DECIDE, PETSC_DECIDE, N, 2, 1, X));
  if (!strcmp(type, PCILU)) PetscCall(MatMatSolve(factor, *X, *X));
  else {
    Mat B = *X;

    PetscCall(MatDuplicate(B, MAT_DO_NOT_COPY_VALUES, X));
    PetscCall(MatMatSolve(factor, B, *X));
    PetscCall(MatDestroy(&B));
  }
  PetscCall(PCDestroy(&pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckFactors(Mat A, Mat sorted, const char what[])
{
  PetscFunctionBeginUser;
  for (int i = 0; i < 4; i++) {
    const PCType type = i % 2 ? PCICC : PCILU;
    Mat          X = NULL, expected = NULL;
    PetscReal    difference;

    PetscCall(Precondition(A, MATSOLVERSELLHIP, type, i / 2, &X));
    PetscCall(Precondition(sorted, MATSOLVERPETSC, type, i / 2, &expected));
    PetscCall(MatAXPY(X, -1, expected, SAME_NONZERO_PATTERN));
    PetscCall(MatNorm(X, NORM_INFINITY, &difference));
    Expect(difference < PETSC_SMALL, "%s: %s(%d) is off by %g", what, type, i / 2, (double)difference);
    PetscCall(MatDestroy(&expected));
    PetscCall(MatDestroy(&X));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckVectors(Mat A, Mat sorted, const char what[])
{
  Vec diagonal, expected;

  PetscFunctionBeginUser;
  PetscCall(ExpectSameProducts(A, sorted, what));
  PetscCall(MatCreateVecs(A, &diagonal, NULL));
  PetscCall(MatCreateVecs(sorted, &expected, NULL));
  PetscCall(MatGetDiagonal(A, diagonal));
  PetscCall(MatGetDiagonal(sorted, expected));
  PetscCall(ExpectClose(diagonal, expected, what));
  PetscCall(VecDestroy(&expected));
  PetscCall(VecDestroy(&diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  Mat sorted = NULL, A = NULL;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(CreateSorted(&sorted));
  if (PetscGlobalSize > 1 && PetscDefined(USE_DEBUG))
    PetscCall(Skip("a debugging PETSc refuses reversed ghosts; the run on one rank passed"));
  for (int i = 0; i < (PetscGlobalSize == 1 ? 4 : PetscDefined(USE_DEBUG) ? 0 : 2); i++) {
    const PetscBool repeats = (PetscBool)(i / 2), mirror_first = (PetscBool)(i % 2);
    const char     *what = PetscGlobalSize > 1 ? "Reversed ghosts" : repeats ? "Repeated columns" : "Unsorted rows";

    PetscCall(PetscGlobalSize > 1 ? CreateWithReversedGhosts(sorted, &A) : LoadUnsorted(MATSELLHIP, repeats, &A));
    if (mirror_first) PetscCall(CheckVectors(A, sorted, what));
    PetscCall(CheckProducts(A, sorted, what));
    if (PetscGlobalSize == 1) PetscCall(CheckFactors(A, sorted, what));
    PetscCall(CheckVectors(A, sorted, what));
    PetscCall(MatDestroy(&A));
  }
  if (PetscGlobalSize == 1) {
    PetscCall(LoadUnsorted(MATAIJ, PETSC_TRUE, &A));
    PetscCall(CheckFactors(A, sorted, "Plain aij"));
    PetscCall(MatDestroy(&A));
  }
  PetscCall(MatDestroy(&sorted));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
