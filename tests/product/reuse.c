static const char help[] = "A product is an ordinary matrix, and its reuse follows whatever has happened since.\n";

#include "products.h"

enum { SIZE = 30 };

typedef PetscErrorCode Edit(Mat C);

static PetscErrorCode InsertCorner(Mat C)
{
  PetscInt first;

  PetscFunctionBeginUser;
  PetscCall(MatSetOption(C, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscCall(MatGetOwnershipRange(C, &first, NULL));
  if (first == 0) PetscCall(MatSetValue(C, 0, SIZE - 1, 0, ADD_VALUES));
  PetscCall(Assemble(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddOther(Mat C)
{
  Mat other;

  PetscFunctionBeginUser;
  PetscCall(CreateRandom(SIZE, SIZE, 3, 5, &other));
  PetscCall(MatAXPY(C, 0.5, other, DIFFERENT_NONZERO_PATTERN));
  PetscCall(MatDestroy(&other));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RemoveRow(Mat C)
{
  return MatZeroRows(C, 1, (PetscInt[]){3}, 1, NULL, NULL);
}

static PetscErrorCode TransposeInPlace(Mat C)
{
  return MatTranspose(C, MAT_INPLACE_MATRIX, &C);
}

static PetscErrorCode Square(Mat A, MatReuse reuse, Mat *C)
{
  return MatMatMult(A, A, reuse, PETSC_DEFAULT, C);
}

static PetscErrorCode ExpectSquare(Mat A, Mat C, Edit *edit, const char what[])
{
  Mat expected;

  PetscFunctionBeginUser;
  PetscCall(MultiplyByPetsc(MATPRODUCT_AB, (Mat[]){A, A, NULL}, &expected));
  if (edit) PetscCall(edit(expected));
  PetscCall(ExpectSameMatrix(C, expected, what));
  PetscCall(ExpectSameProducts(C, expected, what));
  PetscCall(MatDestroy(&expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckEdits(Mat A, const char refusal[])
{
  Edit *const edits[] = {InsertCorner, AddOther, RemoveRow, TransposeInPlace};

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(edits); i++) {
    Mat C;

    PetscCall(Square(A, MAT_INITIAL_MATRIX, &C));
    PetscCall(edits[i](C));
    if (edits[i] == InsertCorner) {
      PetscCall(SetRandomValues(A, 1));
      PetscCall(Square(A, MAT_REUSE_MATRIX, &C));
    }
    if (edits[i] == RemoveRow) ExpectError(Square(A, MAT_REUSE_MATRIX, &C), refusal);
    PetscCall(MatProductClear(C));
    PetscCall(ExpectSquare(A, C, edits[i], "An edited product"));
    PetscCall(MatDestroy(&C));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A refused reuse leaves C as it was, and ready for a right one. */
static PetscErrorCode CheckGrownOperand(Mat A, const char refusal[])
{
  Mat grown, C;

  PetscFunctionBeginUser;
  PetscCall(MatDuplicate(A, MAT_COPY_VALUES, &grown));
  PetscCall(Square(grown, MAT_INITIAL_MATRIX, &C));
  PetscCall(InsertCorner(grown));
  ExpectError(Square(grown, MAT_REUSE_MATRIX, &C), refusal);
  PetscCall(ExpectSquare(A, C, NULL, "After a refused reuse"));
  PetscCall(MatScale(A, 2));
  PetscCall(Square(A, MAT_REUSE_MATRIX, &C));
  PetscCall(ExpectSquare(A, C, NULL, "A right reuse after a refused one"));
  PetscCall(MatDestroy(&grown));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc then runs the symbolic pass again, on a C that has entries and a type. */
static PetscErrorCode CheckOperandOfOtherType(Mat A)
{
  Mat plain, C;

  PetscFunctionBeginUser;
  PetscCall(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &plain));
  PetscCall(Square(A, MAT_INITIAL_MATRIX, &C));
  PetscCall(ExpectSquare(A, C, NULL, "Before the change of type"));
  PetscCall(MatScale(A, 0.5));
  PetscCall(MatScale(plain, 0.5));
  PetscCall(MatMatMult(A, plain, MAT_REUSE_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(ExpectSquare(A, C, NULL, "An operand of another type"));
  PetscCall(MatDestroy(&plain));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* These changes leave some of PETSc's counters alone. */
static PetscErrorCode CheckQuietChanges(Mat original)
{
  Mat A, C;

  PetscFunctionBeginUser;
  PetscCall(MatDuplicate(original, MAT_COPY_VALUES, &A));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
  PetscCall(MatStoreValues(A));
  PetscCall(Square(A, MAT_INITIAL_MATRIX, &C));
  PetscCall(MatAXPY(A, 1, original, SAME_NONZERO_PATTERN));
  PetscCall(Square(A, MAT_REUSE_MATRIX, &C));
  PetscCall(ExpectSquare(A, C, NULL, "After MatAXPY"));
  PetscCall(MatRetrieveValues(A));
  PetscCall(Square(A, MAT_REUSE_MATRIX, &C));
  PetscCall(ExpectSquare(original, C, NULL, "After MatRetrieveValues"));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The diagonal, and an entry `shift` to its right, wrapping round. */
static PetscErrorCode SetShiftedByCoo(Mat A, PetscInt shift)
{
  PetscInt    rows[2 * SIZE], columns[2 * SIZE], first, end, count = 0;
  PetscScalar values[2 * SIZE];

  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  for (; count < 2 * (end - first); count++) {
    rows[count]    = first + count / 2;
    columns[count] = (rows[count] + count % 2 * shift) % SIZE;
    values[count]  = count + 1;
  }
  PetscCall(MatSetPreallocationCOO(A, count, rows, columns));
  PetscCall(MatSetValuesCOO(A, values, INSERT_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* As many entries as before, in other places. */
static PetscErrorCode CheckNewCooPattern(void)
{
  Mat A, C;

  PetscFunctionBeginUser;
  PetscCall(CreateMatrix(MATSELLHIP, PETSC_DECIDE, PETSC_DECIDE, SIZE, SIZE, 2, &A));
  PetscCall(SetShiftedByCoo(A, 1));
  PetscCall(Square(A, MAT_INITIAL_MATRIX, &C));
  PetscCall(SetShiftedByCoo(A, 1));
  PetscCall(Square(A, MAT_REUSE_MATRIX, &C));
  PetscCall(ExpectSquare(A, C, NULL, "After the same COO pattern"));
  PetscCall(SetShiftedByCoo(A, 3));
  ExpectError(Square(A, MAT_REUSE_MATRIX, &C), "MAT_INITIAL_MATRIX");
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The same inside a MAIJ matrix, which itself shows no sign of it. */
static PetscErrorCode CheckNewPatternInMaij(void)
{
  PetscInt rows;
  Mat      inner, outer, left, C;

  PetscFunctionBeginUser;
  PetscCall(CreateMatrix(MATAIJ, PETSC_DECIDE, PETSC_DECIDE, SIZE, SIZE, 2, &inner));
  PetscCall(SetShiftedByCoo(inner, 1));
  PetscCall(MatGetLocalSize(inner, &rows, NULL));
  PetscCall(CreateTridiagonal(MATSELLHIP, 2 * rows, 2 * SIZE, &left));
  PetscCall(MatCreateMAIJ(inner, 2, &outer));
  PetscCall(MatMatMult(left, outer, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(SetShiftedByCoo(inner, 3));
  ExpectError(MatMatMult(left, outer, MAT_REUSE_MATRIX, PETSC_DEFAULT, &C), "MAT_INITIAL_MATRIX");
  PetscCall(MatDestroy(&inner));
  PetscCall(MatDestroy(&outer));
  PetscCall(MatDestroy(&left));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckTransfersOfReuse(Mat A)
{
  PetscInt64 uploads, downloads, allocations;
  Mat        C;

  PetscFunctionBeginUser;
  PetscCall(Square(A, MAT_INITIAL_MATRIX, &C));
  uploads     = Counter(SELLHIP_COUNTER_UPLOADS);
  downloads   = Counter(SELLHIP_COUNTER_DOWNLOADS);
  allocations = Counter(SELLHIP_COUNTER_ALLOCATIONS);
  PetscCall(Square(A, MAT_REUSE_MATRIX, &C));
  Expect(Counter(SELLHIP_COUNTER_UPLOADS) == uploads, "An unchanged operand was uploaded again");
  Expect(Counter(SELLHIP_COUNTER_DOWNLOADS) == downloads + !DeviceIs("cpu"), "More than C's values came back");
  Expect(Counter(SELLHIP_COUNTER_ALLOCATIONS) == allocations, "Reuse allocated memory");
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The host's threads must come to the hash that the device found. */
static PetscErrorCode CheckAssemblyKeepsMirror(Mat A)
{
  PetscInt64 launches = 0;
  Vec        x, y;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(VecSet(x, 1));
  for (int i = 0; i < 2; i++) {
    PetscCall(Assemble(A));
    launches = Counter(SELLHIP_COUNTER_LAUNCHES);
    PetscCall(MatMult(A, x, y));
  }
  Expect(Counter(SELLHIP_COUNTER_LAUNCHES) - launches <= 3, "A large matrix was laid out again in the same pattern");
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Large enough for threads to copy it both ways. */
static PetscErrorCode CheckLarge(void)
{
  enum { N = 1500 };
  Mat column, identity, C, copy, expected;

  PetscFunctionBeginUser;
  PetscCall(CreateMatrix(MATSELLHIP, N, 1, N, 1, 1, &column));
  PetscCall(CreateMatrix(MATSELLHIP, N, N, N, N, 1, &identity));
  for (PetscInt i = 0; i < N; i++) {
    PetscCall(MatSetValue(column, i, 0, i + 1, INSERT_VALUES));
    PetscCall(MatSetValue(identity, i, i, 1, INSERT_VALUES));
  }
  PetscCall(Assemble(column));
  PetscCall(Assemble(identity));
  for (int i = 0; i < 2; i++) {
    PetscCall(MatScale(column, 2));
    PetscCall(MatMatTransposeMult(column, column, i ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
    if (i == 0) PetscCall(MatMatMult(identity, C, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &copy));
  }
  PetscCall(MatScale(copy, 4));
  PetscCall(MultiplyByPetsc(MATPRODUCT_ABt, (Mat[]){column, column, NULL}, &expected));
  PetscCall(ExpectSameMatrix(C, expected, "A large product"));
  PetscCall(ExpectSameMatrix(copy, expected, "A large operand"));
  PetscCall(CheckAssemblyKeepsMirror(copy));
  PetscCall(MatDestroy(&column));
  PetscCall(MatDestroy(&identity));
  PetscCall(MatDestroy(&C));
  PetscCall(MatDestroy(&copy));
  PetscCall(MatDestroy(&expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckForcedDiagonal(void)
{
  Mat A, products[2];

  PetscFunctionBeginUser;
  PetscCall(CreateRandom(SIZE, SIZE, 2, 3, &A));
  for (int i = 0; i < 2; i++) {
    PetscCall(MatProductCreate(A, A, NULL, &products[i]));
    PetscCall(MatSetOption(products[i], MAT_FORCE_DIAGONAL_ENTRIES, PETSC_TRUE));
    PetscCall(MatProductSetType(products[i], MATPRODUCT_AB));
    if (i) PetscCall(MatProductSetAlgorithm(products[i], MATPRODUCTALGORITHMRMERGE));
    PetscCall(MatProductSetFromOptions(products[i]));
    PetscCall(MatProductSymbolic(products[i]));
    PetscCall(MatProductNumeric(products[i]));
  }
  PetscCall(ExpectAlgorithm(products[1], MATPRODUCTALGORITHMRMERGE, "A product with a forced diagonal"));
  PetscCall(ExpectSameMatrix(products[1], products[0], "A forced diagonal"));
  for (int i = 0; i < 2; i++) PetscCall(MatDestroy(&products[i]));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscMPIInt rank, ranks;
  const char *refusal;
  Mat         A;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  refusal = rank ? "another rank" : "MAT_INITIAL_MATRIX";
  PetscCall(CreateTridiagonal(MATSELLHIP, PETSC_DECIDE, SIZE, &A));
  PetscCall(CheckEdits(A, refusal));
  PetscCall(CheckGrownOperand(A, refusal));
  PetscCall(CheckOperandOfOtherType(A));
  PetscCall(CheckQuietChanges(A));
  PetscCall(CheckNewCooPattern());
  if (ranks == 1) PetscCall(CheckNewPatternInMaij()); /* a parallel MAIJ keeps blocks that COO destroys */
  if (ranks == 1) PetscCall(CheckTransfersOfReuse(A));
  if (ranks == 1) PetscCall(CheckLarge());
  PetscCall(CheckForcedDiagonal());
  PetscCall(MatDestroy(&A));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 2}}
    args: -sellhip_copy_threads 2
    output_file: ../empty.out

TEST*/
