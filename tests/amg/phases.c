static const char help[] = "Each phase of sellhipamg agrees with a plain dense reference.\n";

#include "amg.h"

#define SMALL_LEVELS "-pc_sellhipamg_coarse_size 8 -pc_sellhipamg_precision full "
#define CLASSICAL    SMALL_LEVELS "-pc_sellhipamg_type classical "

enum { SIDE = 14, ROWS = SIDE * SIDE };

static const PetscReal tolerance = 1e-11;

static PetscErrorCode ExpectGalerkin(Mat A, const Levels *levels)
{
  Table finest;

  PetscFunctionBeginUser;
  Expect(levels->count > 1, "There is no coarse level");
  PetscCall(TableOfMatrix(A, &finest));
  PetscCall(ExpectSameTable(levels->A[0], finest, 0, "The finest level"));
  PetscCall(PetscFree(finest.value));
  for (PetscInt i = 1; i < levels->count; i++) {
    Table AP, PAP;

    PetscCall(MultiplyTables(levels->A[i - 1], PETSC_FALSE, levels->P[i - 1], &AP));
    PetscCall(MultiplyTables(levels->P[i - 1], PETSC_TRUE, AP, &PAP));
    PetscCall(ExpectSameTable(levels->A[i], PAP, tolerance, "A coarse matrix"));
    PetscCall(PetscFree(AP.value));
    PetscCall(PetscFree(PAP.value));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Build(Mat A, const char options[], Levels *levels)
{
  KSP ksp;

  PetscFunctionBeginUser;
  PetscCall(CreateAmg(A, options, &ksp));
  PetscCall(GetLevels(ksp, levels));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(ExpectGalerkin(A, levels));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The coupling's ratio to the diagonal if it is strong, and otherwise 0. */
static PetscReal Strong(Table A, PetscReal threshold, PetscInt i, PetscInt j)
{
  PetscReal largest = 0;

  if (i == j || At(A, i, j) == 0) return 0;
  for (PetscInt k = 0; k < A.rows; k++) largest = PetscMax(largest, -PetscRealPart(At(A, i, k)));
  return -PetscRealPart(At(A, i, j)) >= 0.9999 * threshold * largest ? -PetscRealPart(At(A, i, j) / At(A, i, i)) : 0;
}

/* With a shift, only a coarse point has a weight of 1. */
static PetscErrorCode FindCoarsePoints(Table P, PetscInt number[])
{
  PetscInt count = 0;

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < P.rows; i++) number[i] = count < P.columns && At(P, i, count) == 1 ? count++ : -1;
  Expect(count == P.columns, "The coarse points are not numbered in order");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void KeepLargest(PetscInt most, PetscInt count, PetscScalar row[])
{
  PetscScalar all = 0, kept = 0;
  PetscBool   is_kept[ROWS];

  for (PetscInt j = 0; j < count; j++) {
    PetscInt larger = 0;

    for (PetscInt k = 0; k < count; k++) larger += PetscAbsScalar(row[k]) > PetscAbsScalar(row[j]);
    is_kept[j] = (PetscBool)(larger < most);
    all += row[j];
    kept += is_kept[j] ? row[j] : 0;
  }
  for (PetscInt j = 0; j < count; j++) row[j] *= is_kept[j] ? all / kept : 0;
}

/* Extended+e, in its authors' terms: each strong fine neighbour is shared out among its coarse ones and the point. */
static void InterpolateRow(Table A, PetscReal threshold, const PetscInt number[], PetscInt i, PetscScalar row[])
{
  PetscReal diagonal = 0;

  for (PetscInt k = 0; k < ROWS; k++) {
    const PetscReal coupling  = Strong(A, threshold, i, k);
    PetscReal       to_coarse = 0, to_fine = 0, fine_count = 0;

    if (coupling == 0) diagonal += PetscRealPart(At(A, i, k) / At(A, i, i));
    else if (number[k] >= 0) row[number[k]] += coupling;
    if (coupling == 0 || number[k] >= 0) continue;
    for (PetscInt j = 0; j < ROWS; j++) {
      *(number[j] >= 0 ? &to_coarse : &to_fine) += Strong(A, threshold, k, j);
      fine_count += number[j] < 0 && Strong(A, threshold, k, j) > 0;
    }
    to_fine /= PetscMax(fine_count, 1);
    diagonal -= coupling * to_fine / (to_coarse + to_fine);
    for (PetscInt j = 0; j < ROWS; j++)
      if (number[j] >= 0) row[number[j]] += coupling * Strong(A, threshold, k, j) / (to_coarse + to_fine);
  }
  for (PetscInt j = 0; j < ROWS; j++)
    if (number[j] >= 0) row[number[j]] /= diagonal;
}

static PetscErrorCode TestClassical(Mat A, PetscReal threshold, PetscInt most)
{
  PetscInt number[ROWS];
  Levels   levels;
  Table    P;
  char     options[256];

  PetscFunctionBeginUser;
  snprintf(options, sizeof(options),
           CLASSICAL "-pc_sellhipamg_aggressive_levels 0 -pc_sellhipamg_threshold %g -pc_sellhipamg_truncation %d",
           (double)threshold, (int)most);
  PetscCall(Build(A, options, &levels));
  PetscCall(FindCoarsePoints(levels.P[0], number));
  PetscCall(CreateTable(ROWS, levels.P[0].columns, &P));
  for (PetscInt i = 0; i < ROWS; i++) {
    PetscInt used = 0, mutual = 0;

    for (PetscInt j = 0; j < ROWS; j++) {
      if (number[j] < 0 || Strong(levels.A[0], threshold, i, j) == 0) continue;
      used++;
      mutual += Strong(levels.A[0], threshold, j, i) > 0;
    }
    Expect(number[i] < 0 ? used : !mutual, "The coarse points are not a maximal independent set at %d", (int)i);
    if (number[i] >= 0) At(P, i, number[i]) = 1;
    else InterpolateRow(levels.A[0], threshold, number, i, &At(P, i, 0));
    KeepLargest(most, P.columns, &At(P, i, 0));
  }
  PetscCall(ExpectSameTable(levels.P[0], P, tolerance, "The interpolation"));
  PetscCall(PetscFree(P.value));
  PetscCall(DestroyLevels(&levels));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscInt Distance(PetscInt i, PetscInt j)
{
  return PetscMax(PetscAbsInt(i % SIDE - j % SIDE), PetscAbsInt(i / SIDE - j / SIDE));
}

static PetscErrorCode TestAggressive(Mat A)
{
  PetscInt number[ROWS];
  Levels   levels;

  PetscFunctionBeginUser;
  PetscCall(Build(A, CLASSICAL "-pc_sellhipamg_aggressive_levels 1 -pc_sellhipamg_threshold 0", &levels));
  PetscCall(FindCoarsePoints(levels.P[0], number));
  for (PetscInt i = 0; i < ROWS; i++) {
    PetscInt  near = 0;
    PetscReal sum  = 0;

    for (PetscInt j = 0; j < ROWS; j++) {
      if (number[j] < 0) continue;
      near += j != i && Distance(i, j) <= 2;
      sum += PetscRealPart(At(levels.P[0], i, number[j]));
      Expect(At(levels.P[0], i, number[j]) == 0 || Distance(i, j) <= 3, "Point %d interpolates from afar", (int)i);
    }
    Expect((number[i] < 0) == (near > 0), "The coarse points are not a maximal set at distance 2, at %d", (int)i);
    Expect(0 < sum && sum <= 1, "Row %d of the interpolation sums to %g", (int)i, (double)sum);
  }
  PetscCall(DestroyLevels(&levels));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscReal RowNorm(Table A, PetscInt i)
{
  PetscReal norm = 0;

  for (PetscInt j = 0; j < A.columns; j++) norm += PetscAbsScalar(At(A, i, j));
  return norm;
}

/* Turns P = (I - damping W A) T into T, where W holds the inverse row norms. */
static PetscErrorCode Unsmooth(Table A, PetscReal damping, Table P)
{
  Table smoother;

  PetscFunctionBeginUser;
  PetscCall(CreateTable(A.rows, A.rows, &smoother));
  for (PetscInt i = 0; i < A.rows; i++) {
    const PetscReal factor = damping / RowNorm(A, i);

    for (PetscInt j = 0; j < A.rows; j++) At(smoother, i, j) = (PetscReal)(i == j) - factor * At(A, i, j);
  }
  SolveTables(smoother, P);
  PetscCall(PetscFree(smoother.value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindRadius(Table A, PetscReal *radius)
{
  Table x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateTable(A.rows, 1, &x));
  for (PetscInt i = 0; i < A.rows; i++) x.value[i] = (PetscReal)(i * i % 7 - 3);
  for (int step = 0; step < 100; step++) {
    PetscReal before = 0, after = 0;

    PetscCall(MultiplyTables(A, PETSC_FALSE, x, &y));
    for (PetscInt i = 0; i < A.rows; i++) {
      before += PetscAbsScalar(x.value[i]);
      x.value[i] = y.value[i] / RowNorm(A, i);
      after += PetscAbsScalar(x.value[i]);
    }
    *radius = after / before;
    PetscCall(PetscFree(y.value));
  }
  PetscCall(PetscFree(x.value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With the constant as the only mode, P 1 = 1 - damping W A 1 tells the damping. */
static PetscErrorCode TestAggregates(Mat A, PetscInt node_size, PetscReal inverse_mode, PetscReal *damping)
{
  PetscScalar p = 0, a = 0;
  PetscReal   radius = 0;
  Levels      levels;
  Table       T;

  PetscFunctionBeginUser;
  PetscCall(Build(A, SMALL_LEVELS "-pc_sellhipamg_type aggregation -pc_sellhipamg_threshold 0", &levels));
  T = levels.P[0];
  for (PetscInt k = 0; k < T.rows * T.columns; k++) T.value[k] *= inverse_mode;
  for (PetscInt j = 0; j < T.columns; j++) p += At(T, 0, j);
  for (PetscInt j = 0; j < T.rows; j++) a += At(levels.A[0], 0, j);
  *damping = PetscRealPart((1 - p) / a) * RowNorm(levels.A[0], 0);
  PetscCall(FindRadius(levels.A[0], &radius));
  Expect(PetscAbsReal(*damping * radius - 1.45) < 0.15, "The damping is %g, for a radius of %g", (double)*damping,
         (double)radius);
  PetscCall(Unsmooth(levels.A[0], *damping, T));
  for (PetscInt i = 0; i < T.rows; i++) {
    PetscInt memberships = 0;

    for (PetscInt j = 0; j < T.columns; j++) {
      if (PetscAbsScalar(At(T, i, j)) < 1e-4) continue;
      memberships++;
      Expect(PetscAbsScalar(At(T, i - i % node_size, j) - 1) < 1e-4, "A node is not wholly in its aggregate");
      for (PetscInt k = 0; k < T.rows; k++)
        Expect(PetscAbsScalar(At(T, k, j)) < 1e-4 || Distance(i / node_size, k / node_size) <= 4,
               "An aggregate is too wide");
    }
    Expect(memberships == 1, "Row %d is in %d aggregates", (int)i, (int)memberships);
  }
  PetscCall(DestroyLevels(&levels));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestModes(void)
{
  const Stencil stencil = {SIDE, 2, .shift = 0.1, .phase = 0.02};
  MatNullSpace  constant;
  PetscReal     damping = 0;
  Levels        levels;
  Table         gram, identity, modes, coarse_modes, projected;
  Mat           A;
  Vec           ones;

  PetscFunctionBeginUser;
  PetscCall(CreateStencilMatrix(PETSC_COMM_WORLD, stencil, MATSELLHIP, &A));
  PetscCall(MatCreateVecs(A, &ones, NULL));
  PetscCall(VecSet(ones, 1));
  PetscCall(VecNormalize(ones, NULL));
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, &ones, &constant));
  PetscCall(MatSetNearNullSpace(A, constant));
  PetscCall(TestAggregates(A, 2, PetscSqrtReal(2 * ROWS), &damping));

  PetscCall(AttachRigidBodyModes(stencil, A));
  PetscCall(Build(A, SMALL_LEVELS, &levels));
  PetscCall(Unsmooth(levels.A[0], damping, levels.P[0]));
  PetscCall(MultiplyTables(levels.P[0], PETSC_TRUE, levels.P[0], &gram));
  PetscCall(CreateTable(gram.rows, gram.rows, &identity));
  for (PetscInt i = 0; i < gram.rows; i++) At(identity, i, i) = 1;
  PetscCall(ExpectSameTable(gram, identity, 1e-4, "The tentative prolongator's Gram matrix"));
  PetscCall(CreateTable(2 * ROWS, 3, &modes));
  for (PetscInt i = 0; i < 2 * ROWS; i++) {
    const PetscInt turned = i % 2 ? i / 2 % SIDE : -(i / 2 / SIDE);

    At(modes, i, i % 2) = 1;
    At(modes, i, 2)     = (PetscReal)turned;
  }
  PetscCall(MultiplyTables(levels.P[0], PETSC_TRUE, modes, &coarse_modes));
  PetscCall(MultiplyTables(levels.P[0], PETSC_FALSE, coarse_modes, &projected));
  PetscCall(ExpectSameTable(projected, modes, 1e-4, "The modes in the tentative prolongator's range"));

  PetscCall(PetscFree(gram.value));
  PetscCall(PetscFree(identity.value));
  PetscCall(PetscFree(modes.value));
  PetscCall(PetscFree(coarse_modes.value));
  PetscCall(PetscFree(projected.value));
  PetscCall(DestroyLevels(&levels));
  PetscCall(MatNullSpaceDestroy(&constant));
  PetscCall(VecDestroy(&ones));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindResidual(Table A, Table b, Table x, Table *residual)
{
  PetscFunctionBeginUser;
  PetscCall(MultiplyTables(A, PETSC_FALSE, x, residual));
  for (PetscInt i = 0; i < A.rows; i++) residual->value[i] = b.value[i] - residual->value[i];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Improves x by a cycle with two sweeps of l1-Jacobi each way. */
static PetscErrorCode Cycle(const Levels *levels, PetscInt depth, int visits, Table b, Table x)
{
  const Table A = levels->A[depth], P = levels->P[depth];
  Table       r, coarse_b, coarse_x;

  PetscFunctionBeginUser;
  if (depth == levels->count - 1) {
    PetscCall(CreateTable(A.rows, A.rows, &r));
    PetscCall(PetscArraycpy(r.value, A.value, A.rows * A.rows));
    PetscCall(PetscArraycpy(x.value, b.value, A.rows));
    SolveTables(r, x);
    PetscCall(PetscFree(r.value));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  for (int step = 0; step < 5; step++) {
    PetscCall(FindResidual(A, b, x, &r));
    if (step == 2) {
      PetscCall(MultiplyTables(P, PETSC_TRUE, r, &coarse_b));
      PetscCall(PetscFree(r.value));
      PetscCall(CreateTable(P.columns, 1, &coarse_x));
      for (int visit = 0; visit < visits; visit++) PetscCall(Cycle(levels, depth + 1, visits, coarse_b, coarse_x));
      PetscCall(MultiplyTables(P, PETSC_FALSE, coarse_x, &r));
      PetscCall(PetscFree(coarse_b.value));
      PetscCall(PetscFree(coarse_x.value));
    }
    for (PetscInt i = 0; i < A.rows; i++)
      x.value[i] +=
          r.value[i] * (step == 2 ? 1 : PetscMin(1, 1.5 * PetscAbsScalar(At(A, i, i)) / RowNorm(A, i)) / At(A, i, i));
    PetscCall(PetscFree(r.value));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The levels are those after new values, so this checks the numeric set-up too. */
static PetscErrorCode TestCycle(const char options[], int visits)
{
  Stencil  stencil = {SIDE, 1, .wind = 1, .phase = 0.1};
  PetscInt first, end;
  Levels   levels;
  Table    b, x;
  Mat      A;
  Vec      input, output, expected;
  KSP      ksp;
  PC       pc;
  char     all[512];

  PetscFunctionBeginUser;
  snprintf(all, sizeof(all),
           SMALL_LEVELS
           "-pc_sellhipamg_reuse interpolation -pc_sellhipamg_smoother l1jacobi -pc_sellhipamg_sweeps 2 %s",
           options);
  PetscCall(CreateStencilMatrix(PETSC_COMM_WORLD, stencil, MATAIJ, &A));
  PetscCall(CreateAmg(A, all, &ksp));
  PetscCall(KSPSetUp(ksp));
  stencil.wind = 0.5, stencil.shift = 0.25;
  PetscCall(SetStencil(stencil, A));
  PetscCall(GetLevels(ksp, &levels));
  PetscCall(ExpectGalerkin(A, &levels));
  Expect(levels.count > 2, "Two levels cannot tell the cycles apart");

  PetscCall(CreateTable(ROWS, 1, &b));
  PetscCall(CreateTable(ROWS, 1, &x));
  for (PetscInt i = 0; i < ROWS; i++) b.value[i] = (PetscReal)(i * i % 11 - 4);
  PetscCall(Cycle(&levels, 0, visits, b, x));
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  PetscCall(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, end - first, ROWS, b.value + first, &input));
  PetscCall(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, end - first, ROWS, x.value + first, &expected));
  PetscCall(VecDuplicate(input, &output));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCApply(pc, input, output));
  PetscCall(ExpectNear(output, expected, tolerance, options));

  PetscCall(VecDestroy(&input));
  PetscCall(VecDestroy(&output));
  PetscCall(VecDestroy(&expected));
  PetscCall(PetscFree(b.value));
  PetscCall(PetscFree(x.value));
  PetscCall(DestroyLevels(&levels));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscReal damping;
  Mat       A;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(CreateStencilMatrix(PETSC_COMM_WORLD, (Stencil){SIDE, 1, .shift = 0.1}, MATSELLHIP, &A));
  PetscCall(TestClassical(A, 0.25, 64));
  PetscCall(TestClassical(A, 0.7, 2));
  PetscCall(TestClassical(A, 0, 5));
  PetscCall(TestAggressive(A));
  PetscCall(TestAggregates(A, 1, 1, &damping));
  PetscCall(MatDestroy(&A));
  PetscCall(TestModes());
  PetscCall(TestCycle("-pc_sellhipamg_type classical", 1));
  PetscCall(TestCycle("-pc_sellhipamg_type aggregation -pc_sellhipamg_cycle w", 2));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    requires: double
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
