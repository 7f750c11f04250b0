static const char help[] =
    "Random changes between aij and sellhip, at any stage of a matrix's life, keep what a twin keeps that stays aij.\n"
    "  -seeds N: the number of lives for each origin of a matrix\n";

#include "matrices.h"

#include <petsc/private/matimpl.h>
#include <petscdmda.h>
#include <string.h>

enum { N = 12, STEPS = 10, COO_COUNT = 9 };

typedef enum {
  NEW,
  HASHED,
  PREALLOCATED,
  COO,
  GRID,
  SUBMATRICES,
  SUBMATRIX,
  REDUNDANT,
  PRODUCT,
  BLOCK,
  ORIGINS
} Origin;

/* The subject and its twin each have one, with the same random numbers. */
typedef struct {
  Origin    origin;
  PetscBool is_subject;
  Random    random;
  Mat       A, source, *parts;
  IS        rows;
} Life;

static MatType ChooseType(Life *life)
{
  return RandomBelow(&life->random, 2) && life->is_subject ? MATSELLHIP : MATAIJ;
}

/* Makes A from its source, or gives it the source's values again. */
static PetscErrorCode Derive(Life *life, MatReuse reuse)
{
  const Mat source = life->source;

  PetscFunctionBeginUser;
  if (life->origin == SUBMATRICES) {
    PetscCall(MatCreateSubMatrices(source, 1, &life->rows, &life->rows, reuse, &life->parts));
    life->A = life->parts[0];
  }
  if (life->origin == SUBMATRIX) PetscCall(MatCreateSubMatrix(source, life->rows, life->rows, reuse, &life->A));
  if (life->origin == REDUNDANT)
    PetscCall(MatCreateRedundantMatrix(source, PetscGlobalSize, MPI_COMM_NULL, reuse, &life->A));
  if (life->origin == PRODUCT) PetscCall(MatMatMult(source, source, reuse, PETSC_DEFAULT, &life->A));
  if (life->origin == BLOCK) PetscCall(MatGetDiagonalBlock(source, &life->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Begin(Life *life)
{
  const MatType type = ChooseType(life);
  PetscInt      rows[COO_COUNT], columns[COO_COUNT], first, end;
  DM            grid;

  PetscFunctionBeginUser;
  if (life->origin > GRID) {
    PetscCall(CreateTridiagonal(type, PETSC_DECIDE, N, &life->source));
    PetscCall(MatGetOwnershipRange(life->source, &first, &end));
    if (life->origin == SUBMATRIX) PetscCall(ISCreateStride(PETSC_COMM_WORLD, end - first - 1, first, 1, &life->rows));
    else PetscCall(ISCreateStride(PETSC_COMM_SELF, N - RandomBelow(&life->random, 2), 0, 1, &life->rows));
    PetscCall(Derive(life, MAT_INITIAL_MATRIX));
  } else if (life->origin == GRID) {
    PetscCall(DMDACreate1d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, N, 1, 1, NULL, &grid));
    PetscCall(DMSetMatType(grid, type));
    PetscCall(DMSetUp(grid));
    PetscCall(DMCreateMatrix(grid, &life->A));
    PetscCall(DMDestroy(&grid));
  } else {
    PetscCall(MatCreate(PETSC_COMM_WORLD, &life->A));
    PetscCall(MatSetSizes(life->A, PETSC_DECIDE, PETSC_DECIDE, N, N));
    PetscCall(MatSetType(life->A, type));
  }
  if (life->origin == HASHED) PetscCall(MatSetUp(life->A));
  if (life->origin == PREALLOCATED) {
    PetscCall(MatSeqAIJSetPreallocation(life->A, 3, NULL));
    PetscCall(MatMPIAIJSetPreallocation(life->A, 3, NULL, 2, NULL));
  }
  if (life->origin == COO) {
    for (int i = 0; i < COO_COUNT; i++) {
      rows[i]    = (RandomBelow(&life->random, N) + PetscGlobalRank) % N;
      columns[i] = RandomBelow(&life->random, N);
    }
    PetscCall(MatSetPreallocationCOO(life->A, COO_COUNT, rows, columns));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode End(Life *life)
{
  PetscFunctionBeginUser;
  if (life->origin == SUBMATRICES)
    PetscCall((RandomBelow(&life->random, 2) ? MatDestroySubMatrices : MatDestroyMatrices)(1, &life->parts));
  else if (life->origin != BLOCK) PetscCall(MatDestroy(&life->A));
  PetscCall(ISDestroy(&life->rows));
  PetscCall(MatDestroy(&life->source));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChangeType(Life *life)
{
  const MatType  type = ChooseType(life);
  const PetscInt way  = RandomBelow(&life->random, 4);
  MatType        name;

  PetscFunctionBeginUser;
  if (way == 0 && life->A->assembled) PetscCall(MatConvert(life->A, type, MAT_INPLACE_MATRIX, &life->A));
  else if (way == 1) PetscCall(SetMatOptions(life->A, "-mat_type %s", type));
  else if (way == 2 && life->A->rmap->size == 1 && !strcmp(type, MATAIJ))
    PetscCall(MatSeqAIJSetType(life->A, MATSEQAIJ));
  else PetscCall(MatSetType(life->A, type));
  PetscCall(MatGetType(life->A, &name));
  Expect(!strstr(name, MATSELLHIP) == !strstr(type, MATSELLHIP), "Asking for %s gave %s", type, name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* In the way that suits the origin. Entries that are set one by one may lie on other ranks, and are not assembled. */
static PetscErrorCode ChangeValues(Life *life)
{
  const PetscInt rows[]    = {RandomBelow(&life->random, N / 2), N - 1 - RandomBelow(&life->random, N / 2)};
  const PetscInt columns[] = {RandomBelow(&life->random, N / 2), N - 1 - RandomBelow(&life->random, N / 2)};
  PetscScalar    values[COO_COUNT];

  PetscFunctionBeginUser;
  for (int i = 0; i < COO_COUNT; i++) values[i] = RandomExactScalar(&life->random);
  if (life->origin > GRID) {
    PetscCall(MatScale(life->source, 2));
    PetscCall(Derive(life, MAT_REUSE_MATRIX));
  } else if (life->origin == COO) PetscCall(MatSetValuesCOO(life->A, values, ADD_VALUES));
  else {
    PetscCall(MatSetUp(life->A));
    PetscCall(MatSetOption(life->A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    PetscCall(MatSetValues(life->A, 2, rows, 2, columns, values, ADD_VALUES));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChangeSetting(Life *life)
{
  const MatOption options[] = {MAT_ROW_ORIENTED, MAT_IGNORE_ZERO_ENTRIES, MAT_KEEP_NONZERO_PATTERN};
  const PetscInt  choice    = RandomBelow(&life->random, 5);
  const PetscBool value     = (PetscBool)RandomBelow(&life->random, 2);
  MatNullSpace    space;

  PetscFunctionBeginUser;
  if (life->origin == SUBMATRICES) PetscFunctionReturn(PETSC_SUCCESS); /* MatDestroySubMatrices() leaks null spaces */
  if (choice >= 3) {
    PetscCall(MatNullSpaceCreate(PetscObjectComm((PetscObject)life->A), PETSC_TRUE, 0, NULL, &space));
    PetscCall((choice == 3 ? MatSetNullSpace : MatSetNearNullSpace)(life->A, space));
    PetscCall(MatNullSpaceDestroy(&space));
  } else if (life->origin <= GRID && life->A->preallocated) PetscCall(MatSetOption(life->A, options[choice], value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Finish(Life *life, MatAssemblyType mode)
{
  PetscFunctionBeginUser;
  if (life->origin > GRID || life->origin == COO) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatSetUp(life->A));
  PetscCall(MatAssemblyBegin(life->A, mode));
  PetscCall(MatAssemblyEnd(life->A, mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Step(Life *life)
{
  const PetscInt choice = RandomBelow(&life->random, 10);

  PetscFunctionBeginUser;
  if (choice < 4) PetscCall(ChangeType(life));
  else if (choice < 7) PetscCall(ChangeValues(life));
  else if (choice < 9) PetscCall(ChangeSetting(life));
  else PetscCall(Finish(life, RandomBelow(&life->random, 2) ? MAT_FINAL_ASSEMBLY : MAT_FLUSH_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectSameEntries(Mat A, Mat twin, const char what[])
{
  PetscBool equal;
  MatType   name;

  PetscFunctionBeginUser;
  PetscCall(MatGetType(A, &name));
  if (strstr(name, MATSELLHIP) && A->rmap->size == 1) PetscCall(ExpectSameProducts(A, twin, what));
  PetscCall(MatMultEqual(A, twin, 1, &equal));
  Expect(equal, "%s: the entries differ", what);
  PetscCall(MatMultTransposeEqual(A, twin, 1, &equal));
  Expect(equal, "%s: the transposes differ", what);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Compare(const Life lives[2], const char what[])
{
  const Mat A = lives[0].A, twin = lives[1].A;
  PetscBool is_plain;
  MatInfo   info[2];

  PetscFunctionBeginUser;
  Expect(A->preallocated == twin->preallocated && A->assembled == twin->assembled && A->insertmode == twin->insertmode,
         "%s: the stages differ", what);
  Expect(!A->nullsp == !twin->nullsp && !A->nearnullsp == !twin->nearnullsp, "%s: the null spaces differ", what);
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &is_plain, MATSEQAIJ, MATMPIAIJ, ""));
  Expect(!is_plain || !A->spptr, "%s: a context is left", what);
  /* A product has the methods of its algorithm. */
  Expect(!is_plain || lives->origin == PRODUCT || !memcmp(A->ops, twin->ops, sizeof(*A->ops)), "%s: the methods differ",
         what);
  if (!A->assembled) PetscFunctionReturn(PETSC_SUCCESS);
  Expect(is_plain || A->ops->mult != twin->ops->mult, "%s: our methods are gone", what);
  for (int i = 0; i < 2; i++) PetscCall(MatGetInfo(lives[i].A, MAT_LOCAL, &info[i]));
  Expect(info[0].nz_used == info[1].nz_used, "%s: the patterns differ", what);
  Expect(lives->origin > GRID || info[0].mallocs == info[1].mallocs, "%s: the preallocations differ", what);
  PetscCall(ExpectSameEntries(A, twin, what));
  if (lives->source) PetscCall(ExpectSameEntries(lives[0].source, lives[1].source, what));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An assembled AIJ keeps its entries when it becomes one of PETSc's own subclasses. */
static PetscErrorCode BecomeSubclass(Life *life)
{
  const PetscInt way = RandomBelow(&life->random, 3);

  PetscFunctionBeginUser;
  if (way == 0 && life->A->rmap->size == 1) PetscCall(MatSeqAIJSetType(life->A, MATSEQAIJPERM));
  else if (way == 1) PetscCall(MatConvert(life->A, MATAIJPERM, MAT_INPLACE_MATRIX, &life->A));
  else PetscCall(MatSetType(life->A, MATAIJPERM));
  PetscCall(MatScale(life->A, 2));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Live(Origin origin, PetscInt seed)
{
  const Random random   = {(uint64_t)(seed * ORIGINS + origin + 1)};
  Life         lives[2] = {{.origin = origin, .is_subject = PETSC_TRUE, .random = random},
                           {.origin = origin, .random = random}};
  char         what[64];

  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) PetscCall(Begin(&lives[i]));
  for (int step = 0; step < STEPS; step++) {
    PetscCall(PetscSNPrintf(what, sizeof(what), "Origin %d, seed %d, step %d", (int)origin, (int)seed, step));
    for (int i = 0; i < 2; i++) PetscCall(Step(&lives[i]));
    PetscCall(Compare(lives, what));
  }
  if (seed % 4) { /* the others end at whatever stage they are */
    for (int i = 0; i < 2; i++) PetscCall(Finish(&lives[i], MAT_FINAL_ASSEMBLY));
    PetscCall(Compare(lives, what));
  }
  if (seed % 4 == 1 && origin <= GRID && origin != COO) {
    for (int i = 0; i < 2; i++) PetscCall(BecomeSubclass(&lives[i]));
    PetscCall(ExpectSameEntries(lives[0].A, lives[1].A, what));
    Expect(!memcmp(lives[0].A->ops, lives[1].A->ops, sizeof(struct _MatOps)), "%s: aijperm's methods differ", what);
  }
  for (int i = 0; i < 2; i++) PetscCall(End(&lives[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestFactors(void)
{
  MatFactorInfo info;
  Mat           A, F;
  IS            rows, columns;
  Vec           x, b, expected;

  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(MATSELLHIP, PETSC_DECIDE, N, &A));
  PetscCall(MatGetFactor(A, MATSOLVERPETSC, MAT_FACTOR_LU, &F));
  ExpectError(MatSetType(F, MATSELLHIP), "factor");
  PetscCall(MatDestroy(&F));

  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecDuplicate(x, &expected));
  PetscCall(FillExact(expected, 1));
  PetscCall(MatMult(A, expected, b));
  PetscCall(MatFactorInfoInitialize(&info));
  info.fill = 1;
  PetscCall(MatGetOrdering(A, MATORDERINGNATURAL, &rows, &columns));
  PetscCall(MatILUFactor(A, rows, columns, &info));
  PetscCall(MatSetType(A, MATAIJ));
  ExpectError(MatSetType(A, MATSELLHIP), "factor");
  PetscCall(MatSolve(A, b, x));
  PetscCall(ExpectClose(x, expected, "A factor in place"));
  PetscCall(ISDestroy(&rows));
  PetscCall(ISDestroy(&columns));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&expected));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* What was set aside for a return to AIJ is freed by another type. */
static PetscErrorCode TestMemoryIsFreed(MatType type)
{
  PetscLogDouble before, after;
  Mat            A;

  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_SELF, &A));
  PetscCall(MatSetSizes(A, 1000, 1000, 1000, 1000));
  PetscCall(MatSetType(A, type));
  PetscCall(PetscMallocGetCurrentUsage(&before));
  PetscCall(MatSeqAIJSetPreallocation(A, 100, NULL));
  PetscCall(MatSetType(A, MATBAIJ));
  PetscCall(PetscMallocGetCurrentUsage(&after));
  Expect(before > 0 && after - before < 1e5, "A %s that became baij holds %g bytes more", type, after - before);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscInt seeds = 16;

  PetscCall(StartTest(&argc, &argv, help));
  if (DeviceIs("emulator")) seeds = 4; /* its products take most of the time */
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-seeds", &seeds, NULL));
  for (PetscInt seed = 0; seed < seeds; seed++)
    for (Origin origin = NEW; origin < ORIGINS; origin++) PetscCall(Live(origin, seed));
  if (PetscGlobalSize == 1) PetscCall(TestFactors());
  PetscCall(TestMemoryIsFreed(MATAIJ));
  PetscCall(TestMemoryIsFreed(MATSELLHIP));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 2}}
    args: -malloc_debug -malloc_dump
    output_file: ../empty.out

TEST*/
