static const char help[] =
    "ILU(0) and ICC(0) factors against PETSc's, on every shape of schedule and every ordering.\n";

#include "problems.h"

typedef enum { ONE_BY_ONE, CHAIN, WIDE_LEVELS, ARROW, LONG_ROWS, UPPER_ONLY, RAGGED, SHAPES } Shape;

static const char *const shape_names[] = {"1 x 1",     "chain",      "wide levels", "arrow",
                                          "long rows", "upper only", "ragged"};
static const PetscInt    shape_rows[]  = {1, 70, 700, 90, 75, 9, 260};

static bool IsStored(Shape shape, PetscInt i, PetscInt j, Random *random)
{
  const PetscInt distance = PetscAbsInt(i - j), last = shape_rows[shape] - 1;

  switch (shape) {
  case WIDE_LEVELS:
    return distance == 300;
  case ARROW:
    return distance == 2 || i == 0 || j == 0 || i == last || j == last;
  case LONG_ROWS:
    return RandomBelow(random, 16) > 0;
  case UPPER_ONLY:
    return j > i;
  case RAGGED: /* and not symmetric in pattern; ICC reads one triangle */
    return RandomBelow(random, 100) < i % 7;
  default:
    return distance == 1;
  }
}

/* Its diagonal is real, and outweighs both its row and its column. */
static PetscErrorCode CreateShape(Shape shape, bool real, Mat *A)
{
  const PetscInt n      = shape_rows[shape];
  Random         random = {shape};
  PetscReal     *weight;

  PetscFunctionBeginUser;
  PetscCall(PetscCalloc1(n, &weight));
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, n, n, PetscMin(n, 90), NULL, A));
  for (PetscInt i = 0; i < n; i++) {
    for (PetscInt j = 0; j < n; j++) {
      if (i == j || !IsStored(shape, i, j, &random)) continue;
      const PetscScalar value = RandomExactScalar(&random);

      PetscCall(MatSetValue(*A, i, j, real ? PetscRealPart(value) : value, INSERT_VALUES));
      weight[i] += PetscAbsScalar(value);
      weight[j] += PetscAbsScalar(value);
    }
  }
  for (PetscInt i = 0; i < n; i++) PetscCall(MatSetValue(*A, i, i, weight[i] + 2, INSERT_VALUES));
  PetscCall(MatAssemblyBegin(*A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*A, MAT_FINAL_ASSEMBLY));
  PetscCall(PetscFree(weight));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Refactor(Mat F, Mat A)
{
  MatFactorType type;
  MatFactorInfo info;

  PetscFunctionBeginUser;
  PetscCall(MatFactorInfoInitialize(&info));
  PetscCall(MatGetFactorType(F, &type));
  PetscCall((type == MAT_FACTOR_ILU ? MatLUFactorNumeric : MatCholeskyFactorNumeric)(F, A, &info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Factor(Mat A, MatSolverType solver, MatFactorType type, IS rows, IS columns, Mat *F)
{
  const MatFactorInfo info = {.fill = 1};

  PetscFunctionBeginUser;
  PetscCall(MatGetFactor(A, solver, type, F));
  if (type == MAT_FACTOR_ILU) PetscCall(MatILUFactorSymbolic(*F, A, rows, columns, &info));
  else PetscCall(MatICCFactorSymbolic(*F, A, rows, &info));
  PetscCall(Refactor(*F, A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveAndAdd(Mat F, Vec b, Vec x)
{
  return MatSolveAdd(F, b, b, x);
}

/* b is the second of two right-hand sides. */
static PetscErrorCode SolveForBlock(Mat F, PetscBool in_place, Vec b, Vec x)
{
  Mat      B, X;
  Vec      column;
  PetscInt n;

  PetscFunctionBeginUser;
  PetscCall(VecGetSize(b, &n));
  PetscCall(MatCreateSeqDense(PETSC_COMM_SELF, n, 2, NULL, &B));
  PetscCall(MatDuplicate(B, MAT_DO_NOT_COPY_VALUES, &X));
  PetscCall(MatDenseGetColumnVecWrite(B, 1, &column));
  PetscCall(VecCopy(b, column));
  PetscCall(MatDenseRestoreColumnVecWrite(B, 1, &column));
  PetscCall(MatMatSolve(F, B, in_place ? B : X));
  PetscCall(MatGetColumnVector(in_place ? B : X, x, 1));
  PetscCall(MatDestroy(&B));
  PetscCall(MatDestroy(&X));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveBlockApart(Mat F, Vec b, Vec x)
{
  return SolveForBlock(F, PETSC_FALSE, b, x);
}

static PetscErrorCode SolveBlockInPlace(Mat F, Vec b, Vec x)
{
  return SolveForBlock(F, PETSC_TRUE, b, x);
}

static PetscErrorCode ExpectSameSolves(Mat F, Mat twin, bool halves, const char what[])
{
  PetscErrorCode (*const solves[])(Mat, Vec, Vec) = {
      MatSolve, MatSolveTranspose, SolveAndAdd, SolveBlockApart, SolveBlockInPlace, MatForwardSolve, MatBackwardSolve};
  PetscBool     same_bits;
  MatFactorType type;
  Vec           b, x, twin_b, expected;

  PetscFunctionBeginUser;
  PetscCall(MatGetFactorType(F, &type));
  PetscCall(MatCreateVecs(F, &x, &b));
  PetscCall(MatCreateVecs(twin, &expected, &twin_b));
  PetscCall(FillExact(b, 1));
  PetscCall(FillExact(twin_b, 1));
  for (int i = 0; i < (halves ? 7 : 5); i++) {
    const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);

    /* On the cpu device the factor is PETSc's, whose ICC refuses this. */
    if (solves[i] == SolveBlockInPlace && type == MAT_FACTOR_ICC && DeviceIs("cpu")) continue;
    PetscCall(solves[i](F, b, x));
    Expect(DeviceIs("cpu") || Counter(SELLHIP_COUNTER_LAUNCHES) >= launches + 2, "%s: solve %d left the device", what,
           i);
    PetscCall(solves[i](F, b, expected));
    PetscCall(VecEqual(x, expected, &same_bits));
    Expect(same_bits, "%s: solve %d changes from run to run", what, i);
    PetscCall((solves[i] == SolveBlockInPlace ? MatSolve : solves[i])(twin, twin_b, expected));
    PetscCall(ExpectClose(x, expected, what));
  }
  if (type == MAT_FACTOR_ILU) {
    PetscCall(MatGetDiagonal(F, x));
    PetscCall(MatGetDiagonal(twin, expected));
    PetscCall(ExpectClose(x, expected, what));
  }
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&twin_b));
  PetscCall(VecDestroy(&expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckNewValues(Mat F, Mat A, Mat twin_factor, Mat twin, const char what[])
{
  PetscInt64 uploads, allocations;

  PetscFunctionBeginUser;
  PetscCall(MatShift(A, 3));
  PetscCall(MatShift(twin, 3));
  uploads     = Counter(SELLHIP_COUNTER_UPLOADS);
  allocations = Counter(SELLHIP_COUNTER_ALLOCATIONS);
  PetscCall(Refactor(F, A));
  Expect(Counter(SELLHIP_COUNTER_UPLOADS) - uploads == !DeviceIs("cpu"), "%s: new values are one upload", what);
  /* The values' way in and the pivots' way out. An analysis would take more. */
  Expect(Counter(SELLHIP_COUNTER_ALLOCATIONS) - allocations <= 2, "%s: new values were analysed", what);
  PetscCall(Refactor(twin_factor, twin));
  PetscCall(ExpectSameSolves(F, twin_factor, false, what));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckFactor(Mat original, MatFactorType type, IS rows, IS columns, bool halves, const char what[])
{
  Mat     A, twin, F, twin_factor;
  MatInfo info, twin_info;

  PetscFunctionBeginUser;
  PetscCall(MatDuplicate(original, MAT_COPY_VALUES, &twin));
  PetscCall(MatConvert(original, MATSELLHIP, MAT_INITIAL_MATRIX, &A));
  PetscCall(Factor(A, NULL, type, rows, columns, &F));
  PetscCall(Factor(twin, NULL, type, rows, columns, &twin_factor));
  PetscCall(ExpectSameSolves(F, twin_factor, halves, what));
  PetscCall(MatGetInfo(F, MAT_LOCAL, &info));
  PetscCall(MatGetInfo(twin_factor, MAT_LOCAL, &twin_info));
  Expect(info.nz_used == twin_info.nz_used, "%s: %g entries, not %g", what, info.nz_used, twin_info.nz_used);
  PetscCall(CheckNewValues(F, A, twin_factor, twin, what));
  PetscCall(MatDestroy(&F));
  PetscCall(MatDestroy(&twin_factor));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckShape(Shape shape, MatOrderingType ordering)
{
  Mat  A, real;
  IS   rows, columns;
  char what[64];

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(what, sizeof(what), "%s in %s order", shape_names[shape], ordering));
  PetscCall(CreateShape(shape, false, &A));
  PetscCall(CreateShape(shape, true, &real));
  PetscCall(MatGetOrdering(A, ordering, &rows, &columns));
  PetscCall(CheckFactor(A, MAT_FACTOR_ILU, rows, columns, false, what));
  PetscCall(CheckFactor(real, MAT_FACTOR_ICC, rows, rows, true, what));
  if (PetscDefined(USE_COMPLEX)) PetscCall(CheckFactor(A, MAT_FACTOR_ICC, rows, rows, false, what));
  PetscCall(ISDestroy(&rows));
  PetscCall(ISDestroy(&columns));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&real));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The rows of each 2 x 2 block are exchanged, and the orderings, which differ, put that right. */
static PetscErrorCode CheckDistinctOrderings(void)
{
  enum { ROWS = 50 };
  PetscInt exchange[ROWS], row_order[ROWS], column_order[ROWS];
  IS       is[3];
  Mat      grid, A;

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < ROWS; i++) {
    exchange[i]     = i ^ 1;
    column_order[i] = 7 * i % ROWS;
    row_order[i]    = column_order[i] ^ 1;
  }
  PetscCall(CreateGridMatrix(PETSC_COMM_SELF, (GridProblem){5, 2, 0.5}, MATAIJ, &grid));
  PetscCall(ISCreateGeneral(PETSC_COMM_SELF, ROWS, exchange, PETSC_COPY_VALUES, &is[0]));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, ROWS, 0, 1, &is[1]));
  PetscCall(MatPermute(grid, is[0], is[1], &A));
  PetscCall(CheckFactor(A, MAT_FACTOR_ILU, is[0], is[1], false, "reordered rows"));
  PetscCall(ISGeneralSetIndices(is[0], ROWS, row_order, PETSC_COPY_VALUES));
  PetscCall(ISCreateGeneral(PETSC_COMM_SELF, ROWS, column_order, PETSC_COPY_VALUES, &is[2]));
  PetscCall(CheckFactor(A, MAT_FACTOR_ILU, is[0], is[2], false, "distinct orderings"));
  for (int i = 0; i < 3; i++) PetscCall(ISDestroy(&is[i]));
  PetscCall(MatDestroy(&grid));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* As -pc_factor_nonzeros_along_diagonal does. PETSc's ILU(0) trusts the natural ordering's stale mark of being the
   identity, so its factor of the reordered matrix comes from copies of the indices. */
static PetscErrorCode CheckNonzerosAlongDiagonal(void)
{
  enum { SIDE = 6, ROWS = SIDE * SIDE };
  Mat A, F, twin_factor;
  IS  marked[2], unmarked[2];

  PetscFunctionBeginUser;
  PetscCall(CreateGridMatrix(PETSC_COMM_SELF, (GridProblem){SIDE, 1, 0.5}, MATSELLHIP, &A));
  for (PetscInt i = 3; i < ROWS - 3; i += 17) PetscCall(MatSetValue(A, i, i, 0, INSERT_VALUES));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatGetOrdering(A, MATORDERINGNATURAL, &marked[0], &marked[1]));
  PetscCall(MatReorderForNonzeroDiagonal(A, 1e-10, marked[0], marked[1]));
  for (int i = 0; i < 2; i++) {
    const PetscInt *indices;

    PetscCall(ISGetIndices(marked[i], &indices));
    PetscCall(ISCreateGeneral(PETSC_COMM_SELF, ROWS, indices, PETSC_COPY_VALUES, &unmarked[i]));
    PetscCall(ISRestoreIndices(marked[i], &indices));
  }
  PetscCall(Factor(A, NULL, MAT_FACTOR_ILU, marked[0], marked[1], &F));
  PetscCall(Factor(A, MATSOLVERPETSC, MAT_FACTOR_ILU, unmarked[0], unmarked[1], &twin_factor));
  PetscCall(ExpectSameSolves(F, twin_factor, false, "nonzeros along the diagonal"));
  for (int i = 0; i < 2; i++) {
    PetscCall(ISDestroy(&marked[i]));
    PetscCall(ISDestroy(&unmarked[i]));
  }
  PetscCall(MatDestroy(&F));
  PetscCall(MatDestroy(&twin_factor));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A transpose in place keeps the number of entries, and on some PETScs the nonzero state. */
static PetscErrorCode CheckUnannouncedPattern(void)
{
  Mat A, F, twin_factor;
  IS  rows, columns;

  PetscFunctionBeginUser;
  PetscCall(CreateShape(RAGGED, false, &A));
  PetscCall(MatGetOrdering(A, MATORDERINGNATURAL, &rows, &columns));
  PetscCall(Factor(A, MATSOLVERSELLHIP, MAT_FACTOR_ILU, rows, columns, &F));
  PetscCall(MatTranspose(A, MAT_INPLACE_MATRIX, &A));
  PetscCall(Refactor(F, A));
  PetscCall(Factor(A, MATSOLVERPETSC, MAT_FACTOR_ILU, rows, columns, &twin_factor));
  PetscCall(ExpectSameSolves(F, twin_factor, false, "another pattern"));
  PetscCall(ISDestroy(&rows));
  PetscCall(ISDestroy(&columns));
  PetscCall(MatDestroy(&F));
  PetscCall(MatDestroy(&twin_factor));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckBadOrderings(void)
{
  const PetscInt repeated[] = {0, 2, 2, 1};
  Mat            A, F;
  IS             is;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMatrix(PETSC_COMM_SELF, (GridProblem){2, 1, 0}, MATSELLHIP, &A));
  for (PetscInt size = 3; size <= 4; size++) {
    PetscCall(ISCreateGeneral(PETSC_COMM_SELF, size, repeated, PETSC_COPY_VALUES, &is));
    ExpectError(Factor(A, NULL, MAT_FACTOR_ILU, is, is, &F), size == 3 ? "has 4 rows" : "not a permutation");
    PetscCall(MatDestroy(&F));
    PetscCall(ISDestroy(&is));
  }
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each allocation fails in turn. FinishTest() finds what that leaks. */
static PetscErrorCode CheckFailedAllocations(void)
{
  Mat        A, F;
  IS         rows, columns;
  PetscInt64 allocations;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMatrix(PETSC_COMM_SELF, (GridProblem){4, 1, 0}, MATSELLHIP, &A));
  PetscCall(MatGetOrdering(A, MATORDERINGRCM, &rows, &columns));
  allocations = Counter(SELLHIP_COUNTER_ALLOCATIONS);
  PetscCall(Factor(A, NULL, MAT_FACTOR_ILU, rows, columns, &F));
  PetscCall(MatDestroy(&F));
  allocations = Counter(SELLHIP_COUNTER_ALLOCATIONS) - allocations;
  Expect(allocations > 0, "The factor is not on the device");
  for (PetscInt64 n = 1; n <= allocations; n++) {
    PetscCall(SellHipFailAllocation(n));
    ExpectError(Factor(A, NULL, MAT_FACTOR_ILU, rows, columns, &F), "Could not allocate");
    if (n == allocations) {
      Mat twin_factor;
      Vec b, x;

      PetscCall(Factor(A, MATSOLVERPETSC, MAT_FACTOR_ILU, rows, columns, &twin_factor));
      PetscCall(MatCreateVecs(A, &x, &b));
      ExpectError(MatSolve(F, b, x), "has failed");
      PetscCall(VecDestroy(&b));
      PetscCall(VecDestroy(&x));
      PetscCall(Refactor(F, A));
      PetscCall(ExpectSameSolves(F, twin_factor, false, "after a failure"));
      PetscCall(MatDestroy(&twin_factor));
    }
    PetscCall(MatDestroy(&F));
  }
  PetscCall(ISDestroy(&rows));
  PetscCall(ISDestroy(&columns));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  const MatOrderingType orderings[] = {MATORDERINGNATURAL, MATORDERINGRCM, MATORDERINGND,
                                       MATORDERINGQMD,     MATORDERING1WD, MATORDERINGROWLENGTH};

  PetscCall(StartTest(&argc, &argv, help));
  for (Shape shape = 0; shape < SHAPES; shape++)
    for (int i = 0; i < (shape == RAGGED ? 6 : 2); i++) PetscCall(CheckShape(shape, orderings[i]));
  PetscCall(CheckDistinctOrderings());
  if (!DeviceIs("cpu")) {
    PetscCall(CheckNonzerosAlongDiagonal());
    PetscCall(CheckUnannouncedPattern());
    PetscCall(CheckBadOrderings());
    PetscCall(CheckFailedAllocations());
  }
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    output_file: ../empty.out

TEST*/
