static const char help[] = "With no options, sellhipamg solves the kinds of problem that break other multigrids.\n"
                           "  -side N       points along a side of the grid\n"
                           "  -only TEXT    just the cases whose name has it\n"
                           "  -empty_ranks  the first rank and the last have no rows\n"
                           "  -verbose      print each one's iterations\n";

#include "matrices.h"

#include <petscksp.h>

#include <string.h>

enum { MOST_ITERATIONS = 40, PATCH = 4 };

static const PetscReal tolerance = 1e-8, penalty = 1e30;

static PetscInt   side = 192;
static PetscReal *noise; /* from 0 to 1: two for each unknown of the largest problem */
static PetscBool  has_empty_ranks, is_verbose;
static char       only[64];
static int        failures;

/* A is an aij matrix, by which solutions are judged. */
typedef struct {
  Mat       A;
  Vec       b;
  KSPType   method;
  PetscBool is_judged_by_diagonal; /* the residual and b are divided by it */
} Problem;

static PetscErrorCode CreateProblem(PetscInt rows, PetscInt block_size, Problem *problem)
{
  PetscInt     own = PETSC_DECIDE, first, end, blocks = rows / block_size;
  PetscScalar *b;

  PetscFunctionBeginUser;
  if (has_empty_ranks) {
    const PetscInt inner = PetscGlobalSize - 2, place = PetscGlobalRank - 1;

    own = place < 0 || place == inner ? 0 : (blocks + place) / inner;
  } else PetscCall(PetscSplitOwnership(PETSC_COMM_WORLD, &own, &blocks));
  *problem = (Problem){.method = KSPCG};
  PetscCall(MatCreate(PETSC_COMM_WORLD, &problem->A));
  PetscCall(MatSetSizes(problem->A, own * block_size, own * block_size, rows, rows));
  PetscCall(MatSetBlockSize(problem->A, block_size));
  PetscCall(MatSetType(problem->A, MATAIJ));
  PetscCall(MatSeqAIJSetPreallocation(problem->A, 9 * block_size, NULL));
  PetscCall(MatMPIAIJSetPreallocation(problem->A, 9 * block_size, NULL, 9 * block_size, NULL));
  PetscCall(MatSetOption(problem->A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscCall(MatCreateVecs(problem->A, NULL, &problem->b));
  PetscCall(VecGetOwnershipRange(problem->b, &first, &end));
  PetscCall(VecGetArrayWrite(problem->b, &b));
  for (PetscInt row = first; row < end; row++) b[row - first] = noise[2 * row] - 0.3;
  PetscCall(VecRestoreArrayWrite(problem->b, &b));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyProblem(Problem *problem)
{
  PetscFunctionBeginUser;
  PetscCall(MatDestroy(&problem->A));
  PetscCall(VecDestroy(&problem->b));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscReal Noise(PetscInt unknown)
{
  return noise[2 * unknown + 1];
}

static PetscBool IsInside(PetscInt x, PetscInt y)
{
  return (PetscBool)(x >= 0 && x < side && y >= 0 && y < side);
}

/* The coupling of a point to its neighbour at (x + dx, y + dy), which has the opposite sign in the matrix. Each row sums
   to zero, but for its neighbours beyond the grid. */
typedef PetscReal Coupling(PetscInt x, PetscInt y, int dx, int dy);

static PetscReal Isotropic(PetscInt x, PetscInt y, int dx, int dy)
{
  (void)x, (void)y;
  return !dx || !dy;
}

static PetscReal Insulated(PetscInt x, PetscInt y, int dx, int dy)
{
  return IsInside(x + dx, y + dy) * Isotropic(x, y, dx, dy);
}

static PetscReal AlongX(PetscInt x, PetscInt y, int dx, int dy)
{
  return (dx ? 1 : 1e-3) * Isotropic(x, y, dx, dy);
}

static PetscReal AlongY(PetscInt x, PetscInt y, int dx, int dy)
{
  return AlongX(x, y, dy, dx);
}

static PetscReal BilinearAlongX(PetscInt x, PetscInt y, int dx, int dy)
{
  static const PetscReal stiffness[] = {-1, 2, -1}, mass[] = {1.0 / 6, 4.0 / 6, 1.0 / 6};

  (void)x, (void)y;
  return -stiffness[dx + 1] * mass[dy + 1] - 1e-3 * mass[dx + 1] * stiffness[dy + 1];
}

static PetscReal Conductivity(PetscInt x, PetscInt y)
{
  return PetscPowReal(10, 6 * Noise(x / PATCH + side * (y / PATCH)));
}

static PetscReal Jumping(PetscInt x, PetscInt y, int dx, int dy)
{
  const PetscReal here = Conductivity(x, y), there = IsInside(x + dx, y + dy) ? Conductivity(x + dx, y + dy) : here;

  return 2 * (here * there) / (here + there) * Isotropic(x, y, dx, dy);
}

/* Upwinded, with a cell Peclet number of 100 at the grid's edge. */
static PetscReal Rotating(PetscInt x, PetscInt y, int dx, int dy)
{
  const PetscReal u = 100 * (2 * (y + 0.5) / side - 1), v = -100 * (2 * (x + 0.5) / side - 1);

  return (1 + PetscMax(-u * dx - v * dy, 0)) * Isotropic(x, y, dx, dy);
}

/* Sets the grid's rows, which are the matrix's first. */
static PetscErrorCode SetGrid(Coupling *coupling, Mat A)
{
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first; row < PetscMin(end, side * side); row++) {
    const PetscInt x = row % side, y = row / side;
    PetscReal      diagonal = 0;

    for (int step = 0; step < 9; step++) {
      const int       dx = step % 3 - 1, dy = step / 3 - 1;
      const PetscReal weight = dx || dy ? coupling(x, y, dx, dy) : 0;

      diagonal += weight;
      if (weight != 0 && IsInside(x + dx, y + dy))
        PetscCall(MatSetValue(A, row, row + dx + side * dy, -weight, INSERT_VALUES));
    }
    PetscCall(MatSetValue(A, row, row, diagonal, INSERT_VALUES));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateGrid(Coupling *coupling, Problem *problem)
{
  PetscFunctionBeginUser;
  PetscCall(CreateProblem(side * side, 1, problem));
  PetscCall(SetGrid(coupling, problem->A));
  PetscCall(Assemble(problem->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscBool IsOnBoundary(PetscInt row)
{
  const PetscInt x = row % side, y = row / side;

  return (PetscBool)(!IsInside(x - 1, y - 1) || !IsInside(x + 1, y + 1));
}

static PetscBool IsAmongSeventyPercent(PetscInt row)
{
  return (PetscBool)(Noise(row) < 0.7);
}

static PetscBool IsAtWallOfTruss(PetscInt row)
{
  return (PetscBool)(row / 2 % side == 0);
}

/* `zero` is MatZeroRows() or MatZeroRowsColumns(). */
static PetscErrorCode FixRows(Mat A, PetscBool (*is_fixed)(PetscInt),
                              PetscErrorCode (*zero)(Mat, PetscInt, const PetscInt[], PetscScalar, Vec, Vec))
{
  PetscInt first, end, count = 0, *rows;

  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  PetscCall(PetscMalloc1(end - first, &rows));
  for (PetscInt row = first; row < end; row++)
    if (is_fixed(row)) rows[count++] = row;
  PetscCall(zero(A, count, rows, 1, NULL, NULL));
  PetscCall(PetscFree(rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateVector(Mat A, PetscReal (*entry)(PetscInt), Vec *vector)
{
  PetscScalar *array;
  PetscInt     first, end;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, NULL, vector));
  PetscCall(VecGetOwnershipRange(*vector, &first, &end));
  PetscCall(VecGetArrayWrite(*vector, &array));
  for (PetscInt row = first; row < end; row++) array[row - first] = entry(row);
  PetscCall(VecRestoreArrayWrite(*vector, &array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscReal Unit(PetscInt row)
{
  return PetscPowReal(10, 6 * Noise(row) - 3);
}

static PetscReal Penalty(PetscInt row)
{
  return IsOnBoundary(row) ? penalty : 1;
}

static PetscReal TrussCoordinate(PetscInt row)
{
  const PetscInt joint = row / 2, coordinate = row % 2 ? joint / side : joint % side;

  return (PetscReal)coordinate;
}

static PetscErrorCode CreateDiagonal(PetscInt rows, Problem *problem)
{
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(CreateProblem(rows, 1, problem));
  PetscCall(MatGetOwnershipRange(problem->A, &first, &end));
  for (PetscInt row = first; row < end; row++) PetscCall(MatSetValue(problem->A, row, row, Unit(row), INSERT_VALUES));
  PetscCall(Assemble(problem->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MakeDiagonal(Problem *problem)
{
  return CreateDiagonal(side * side, problem);
}

static PetscErrorCode MakeOneRow(Problem *problem)
{
  return CreateDiagonal(1, problem);
}

static PetscErrorCode WeakenCouplings(Problem *problem)
{
  return MatShift(problem->A, 1e6);
}

static PetscErrorCode Negate(Problem *problem)
{
  return MatScale(problem->A, -1);
}

static PetscErrorCode MakeCouplingsPositive(Problem *problem)
{
  PetscFunctionBeginUser;
  PetscCall(Negate(problem));
  PetscCall(MatShift(problem->A, 9));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode IsolateRows(Problem *problem)
{
  return FixRows(problem->A, IsAmongSeventyPercent, MatZeroRowsColumns);
}

static PetscErrorCode FixBoundaryRows(Problem *problem)
{
  problem->method = KSPGMRES;
  return FixRows(problem->A, IsOnBoundary, MatZeroRows);
}

static PetscErrorCode PenaliseBoundary(Problem *problem)
{
  Vec factor, diagonal;

  PetscFunctionBeginUser;
  problem->is_judged_by_diagonal = PETSC_TRUE;
  PetscCall(CreateVector(problem->A, Penalty, &factor));
  PetscCall(VecPointwiseMult(problem->b, problem->b, factor));
  PetscCall(VecDuplicate(factor, &diagonal));
  PetscCall(MatGetDiagonal(problem->A, diagonal));
  PetscCall(VecPointwiseMax(diagonal, diagonal, factor));
  PetscCall(MatDiagonalSet(problem->A, diagonal, INSERT_VALUES));
  PetscCall(VecDestroy(&diagonal));
  PetscCall(VecDestroy(&factor));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MakeConsistent(Problem *problem)
{
  PetscScalar sum;

  PetscFunctionBeginUser;
  PetscCall(VecSum(problem->b, &sum));
  PetscCall(VecShift(problem->b, -sum / (PetscReal)(side * side)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AttachNullSpace(Problem *problem)
{
  MatNullSpace constants;

  PetscFunctionBeginUser;
  PetscCall(MakeConsistent(problem));
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
  PetscCall(MatSetNullSpace(problem->A, constants));
  PetscCall(MatNullSpaceDestroy(&constants));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChangeUnits(Problem *problem)
{
  Vec units;

  PetscFunctionBeginUser;
  problem->method                = KSPGMRES;
  problem->is_judged_by_diagonal = PETSC_TRUE;
  PetscCall(CreateVector(problem->A, Unit, &units));
  PetscCall(MatDiagonalScale(problem->A, units, NULL));
  PetscCall(VecPointwiseMult(problem->b, problem->b, units));
  PetscCall(VecDestroy(&units));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UseGmres(Problem *problem)
{
  problem->method = KSPGMRES;
  return PETSC_SUCCESS;
}

/* The last unknown is tied to all the others. */
static PetscErrorCode MakeDenseRowAndColumn(Problem *problem)
{
  const PetscInt  last = side * side;
  const PetscReal tie  = 1e-4;
  PetscInt        first, end;

  PetscFunctionBeginUser;
  PetscCall(CreateProblem(last + 1, 1, problem));
  PetscCall(MatGetOwnershipRange(problem->A, &first, &end));
  {
    PetscInt *inside, *outside;

    PetscCall(PetscMalloc2(end - first, &inside, end - first, &outside));
    for (PetscInt row = first; row < end; row++) {
      inside[row - first]  = PetscMin(row == last ? last + 1 : 6, end - first);
      outside[row - first] = PetscMin(row == last ? last + 1 : 6, last + 1 - (end - first));
    }
    PetscCall(MatXAIJSetPreallocation(problem->A, 1, inside, outside, NULL, NULL));
    PetscCall(PetscFree2(inside, outside));
  }
  PetscCall(SetGrid(Isotropic, problem->A));
  for (PetscInt row = first; row < end; row++) {
    if (row < last) PetscCall(MatSetValue(problem->A, row, last, -tie, INSERT_VALUES));
    for (PetscInt column = 0; row == last && column <= last; column++)
      PetscCall(MatSetValue(problem->A, row, column, column < last ? -tie : tie * last, INSERT_VALUES));
  }
  PetscCall(Assemble(problem->A));
  PetscCall(MatShift(problem->A, tie));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A bar joins each joint to its eight neighbours. */
static PetscErrorCode MakeTruss(Problem *problem)
{
  MatNullSpace modes;
  PetscInt     first, end;
  Vec          coordinates;

  PetscFunctionBeginUser;
  PetscCall(CreateProblem(2 * side * side, 2, problem));
  PetscCall(MatGetOwnershipRange(problem->A, &first, &end));
  for (PetscInt joint = first / 2; joint < end / 2; joint++) {
    for (int step = 0; step < 9; step++) {
      const int         dx = step % 3 - 1, dy = step / 3 - 1;
      const PetscInt    ends[] = {joint, joint + dx + side * dy};
      const PetscReal   k = dx && dy ? PetscSqrtReal(0.125) : 1, xx = k * dx * dx, xy = k * dx * dy, yy = k * dy * dy;
      const PetscScalar blocks[] = {xx, xy, -xx, -xy, xy, yy, -xy, -yy};

      if ((dx || dy) && IsInside(joint % side + dx, joint / side + dy))
        PetscCall(MatSetValuesBlocked(problem->A, 1, &joint, 2, ends, blocks, ADD_VALUES));
    }
  }
  PetscCall(Assemble(problem->A));
  PetscCall(FixRows(problem->A, IsAtWallOfTruss, MatZeroRowsColumns));
  PetscCall(CreateVector(problem->A, TrussCoordinate, &coordinates));
  PetscCall(MatNullSpaceCreateRigidBody(coordinates, &modes));
  PetscCall(MatSetNearNullSpace(problem->A, modes));
  PetscCall(MatNullSpaceDestroy(&modes));
  PetscCall(VecDestroy(&coordinates));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* sellhip's copy of a problem, and its solver. */
typedef struct {
  const Problem *problem;
  Mat            A;
  Vec            b, x, host_x, host_residual, weight;
  KSP            ksp;
  PetscReal      b_norm, residual;
} Solver;

static PetscErrorCode JudgeSolution(Solver *solver, Vec x)
{
  PetscFunctionBeginUser;
  PetscCall(VecCopy(x, solver->host_x));
  PetscCall(MatResidual(solver->problem->A, solver->problem->b, solver->host_x, solver->host_residual));
  PetscCall(VecPointwiseDivide(solver->host_residual, solver->host_residual, solver->weight));
  PetscCall(VecNorm(solver->host_residual, NORM_2, &solver->residual));
  solver->residual /= solver->b_norm;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StopByTrueResidual(KSP ksp, PetscInt iteration, PetscReal estimate, KSPConvergedReason *reason,
                                         void *context)
{
  Solver *solver = context;
  Vec     x;

  PetscFunctionBeginUser;
  (void)iteration, (void)estimate;
  PetscCall(KSPBuildSolution(ksp, NULL, &x));
  PetscCall(JudgeSolution(solver, x));
  *reason = solver->residual <= tolerance ? KSP_CONVERGED_RTOL : KSP_CONVERGED_ITERATING;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateSolver(const Problem *problem, Solver *solver)
{
  MatNullSpace space;
  PC           pc;

  PetscFunctionBeginUser;
  *solver = (Solver){.problem = problem};
  PetscCall(MatConvert(problem->A, MATSELLHIP, MAT_INITIAL_MATRIX, &solver->A));
  PetscCall(MatGetNullSpace(problem->A, &space));
  PetscCall(MatSetNullSpace(solver->A, space));
  PetscCall(MatGetNearNullSpace(problem->A, &space));
  PetscCall(MatSetNearNullSpace(solver->A, space));
  PetscCall(MatCreateVecs(solver->A, &solver->x, &solver->b));
  PetscCall(VecCopy(problem->b, solver->b));

  PetscCall(MatCreateVecs(problem->A, &solver->host_x, &solver->host_residual));
  PetscCall(VecDuplicate(problem->b, &solver->weight));
  if (problem->is_judged_by_diagonal) PetscCall(MatGetDiagonal(problem->A, solver->weight));
  else PetscCall(VecSet(solver->weight, 1));
  PetscCall(VecPointwiseDivide(solver->host_residual, problem->b, solver->weight));
  PetscCall(VecNorm(solver->host_residual, NORM_2, &solver->b_norm));

  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver->ksp));
  PetscCall(KSPSetType(solver->ksp, problem->method));
  PetscCall(KSPSetTolerances(solver->ksp, tolerance, PETSC_DEFAULT, PETSC_DEFAULT, MOST_ITERATIONS));
  PetscCall(KSPSetConvergenceTest(solver->ksp, StopByTrueResidual, solver, NULL));
  PetscCall(KSPGetPC(solver->ksp, &pc));
  PetscCall(PCSetType(pc, "sellhipamg"));
  PetscCall(KSPSetOperators(solver->ksp, solver->A, solver->A));
  PetscCall(KSPSetFromOptions(solver->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroySolver(Solver *solver)
{
  PetscFunctionBeginUser;
  PetscCall(KSPDestroy(&solver->ksp));
  PetscCall(MatDestroy(&solver->A));
  PetscCall(VecDestroy(&solver->b));
  PetscCall(VecDestroy(&solver->x));
  PetscCall(VecDestroy(&solver->host_x));
  PetscCall(VecDestroy(&solver->host_residual));
  PetscCall(VecDestroy(&solver->weight));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double SumOverRanks(SellHipCounter counter)
{
  double sum = (double)Counter(counter);

  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD);
  return sum;
}

/* x = M b, by kernels of ours. */
static PetscErrorCode Precondition(const Solver *solver)
{
  PetscBool is_ours;
  double    launches;
  PC        pc;

  PetscFunctionBeginUser;
  PetscCall(KSPSetUp(solver->ksp));
  PetscCall(KSPGetPC(solver->ksp, &pc));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, "sellhipamg", &is_ours));
  launches = SumOverRanks(SELLHIP_COUNTER_LAUNCHES);
  PetscCall(PCApply(pc, solver->b, solver->x));
  Expect(is_ours && SumOverRanks(SELLHIP_COUNTER_LAUNCHES) > launches, "sellhipamg did not run");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A failure leaves the other cases to run, since a change to a multigrid trades one against another. */
static PetscErrorCode Solve(const char name[], Solver *solver, PetscInt *iterations)
{
  KSPConvergedReason reason;
  PetscBool          is_right;

  PetscFunctionBeginUser;
  PetscCall(KSPSolve(solver->ksp, solver->b, solver->x));
  PetscCall(KSPGetIterationNumber(solver->ksp, iterations));
  PetscCall(KSPGetConvergedReason(solver->ksp, &reason));
  PetscCall(JudgeSolution(solver, solver->x));
  is_right = (PetscBool)(reason > 0 && solver->residual <= tolerance && *iterations <= MOST_ITERATIONS);
  failures += !is_right;
  if (is_verbose || !is_right)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%-8s%s%s: %" PetscInt_FMT " iterations, residual %.1e, %s\n",
                          is_right ? "" : "FAILED", name, has_empty_ranks ? ", with empty ranks" : "", *iterations,
                          (double)solver->residual, KSPConvergedReasons[reason]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  const char *name;
  Coupling   *coupling;              /* NULL if `make` starts from nothing */
  PetscErrorCode (*make)(Problem *); /* NULL for the grid as it is */
} Case;

typedef struct {
  PetscInt iterations; /* 0 if it has not run */
  double   peak_bytes;
} Outcome;

enum { LAPLACIAN, NEGATIVE, DENSE };

static const Case cases[] = {
    [LAPLACIAN] = {"Laplacian", Isotropic, NULL},
    [NEGATIVE]  = {"Laplacian, negative", Isotropic, Negate},
    [DENSE]     = {"Laplacian, dense row and column", NULL, MakeDenseRowAndColumn},
    {"diagonal", NULL, MakeDiagonal},
    {"one row", NULL, MakeOneRow},
    {"weak couplings", Isotropic, WeakenCouplings},
    {"positive couplings", Isotropic, MakeCouplingsPositive},
    {"isolated rows", Isotropic, IsolateRows},
    {"unsymmetric pattern", Isotropic, FixBoundaryRows},
    {"penalties", Isotropic, PenaliseBoundary},
    {"singular", Insulated, MakeConsistent},
    {"singular, null space", Insulated, AttachNullSpace},
    {"anisotropy", AlongX, NULL},
    {"anisotropy, finite elements", BilinearAlongX, NULL},
    {"jumps", Jumping, NULL},
    {"units", Isotropic, ChangeUnits},
    {"convection", Rotating, UseGmres},
    {"truss", NULL, MakeTruss},
};

static PetscErrorCode TestCase(const Case *tested, Outcome *outcome)
{
  Problem problem = {0};
  Solver  solver;

  PetscFunctionBeginUser;
  if (tested->coupling) PetscCall(CreateGrid(tested->coupling, &problem));
  if (tested->make) PetscCall(tested->make(&problem));
  PetscCall(SellHipResetPeakBytes());
  PetscCall(CreateSolver(&problem, &solver));
  PetscCall(Precondition(&solver));
  PetscCall(Solve(tested->name, &solver, &outcome->iterations));
  outcome->peak_bytes = SumOverRanks(SELLHIP_COUNTER_PEAK_BYTES);
  PetscCall(DestroySolver(&solver));
  PetscCall(DestroyProblem(&problem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestCases(void)
{
  Outcome        outcomes[PETSC_STATIC_ARRAY_LENGTH(cases)] = {0};
  const Outcome *plain                                      = &outcomes[LAPLACIAN];

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(cases); i++)
    if (strstr(cases[i].name, only)) PetscCall(TestCase(&cases[i], &outcomes[i]));
  if (!plain->iterations) PetscFunctionReturn(PETSC_SUCCESS);
  Expect(outcomes[NEGATIVE].iterations == plain->iterations,
         "-L takes %" PetscInt_FMT " iterations, and L %" PetscInt_FMT, outcomes[NEGATIVE].iterations,
         plain->iterations);
  Expect(outcomes[DENSE].peak_bytes <= 3 * plain->peak_bytes, "A dense row and column take %.1f times the memory",
         outcomes[DENSE].peak_bytes / plain->peak_bytes);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestSameBits(const Solver *solver)
{
  PetscBool is_same;
  Solver    twin;

  PetscFunctionBeginUser;
  PetscCall(CreateSolver(solver->problem, &twin));
  PetscCall(Precondition(solver));
  PetscCall(Precondition(&twin));
  PetscCall(VecEqual(solver->x, twin.x, &is_same));
  Expect(is_same, "Two set-ups give different bits");
  PetscCall(DestroySolver(&twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first set-up after new values may keep more than the very first. */
static PetscErrorCode TestSteadyMemory(const Solver *solver)
{
  double steady = 0;

  PetscFunctionBeginUser;
  for (int i = 0; i < 10; i++) {
    PetscCall(MatScale(solver->A, i % 2 ? 0.5 : 2));
    PetscCall(KSPSetOperators(solver->ksp, solver->A, solver->A));
    PetscCall(Precondition(solver));
    if (i == 1) steady = SumOverRanks(SELLHIP_COUNTER_BYTES_IN_USE);
  }
  Expect(SumOverRanks(SELLHIP_COUNTER_BYTES_IN_USE) <= steady, "The memory grows with each set-up");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestNewValues(const char name[], Coupling *coupling, Solver *solver)
{
  PetscInt iterations;

  PetscFunctionBeginUser;
  PetscCall(SetGrid(coupling, solver->problem->A));
  PetscCall(Assemble(solver->problem->A));
  PetscCall(SetGrid(coupling, solver->A));
  PetscCall(Assemble(solver->A));
  PetscCall(KSPSetOperators(solver->ksp, solver->A, solver->A));
  PetscCall(Solve(name, solver, &iterations));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestRepeatedSetUps(void)
{
  Problem problem;
  Solver  solver;

  PetscFunctionBeginUser;
  PetscCall(CreateGrid(Isotropic, &problem));
  PetscCall(CreateSolver(&problem, &solver));
  PetscCall(TestSameBits(&solver));
  PetscCall(TestSteadyMemory(&solver));
  PetscCall(TestNewValues("again, with anisotropy", AlongX, &solver));
  PetscCall(TestNewValues("again, with the anisotropy turned", AlongY, &solver));
  PetscCall(TestNewValues("again, with jumps", Jumping, &solver));
  PetscCall(DestroySolver(&solver));
  PetscCall(DestroyProblem(&problem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  Random random = {1};

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-side", &side, NULL));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-only", only, sizeof(only), NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-verbose", &is_verbose, NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-empty_ranks", &has_empty_ranks, NULL));
  Expect(!has_empty_ranks || PetscGlobalSize > 2, "-empty_ranks needs 3 ranks or more");
  PetscCall(PetscMalloc1(4 * side * side, &noise));
  for (PetscInt i = 0; i < 4 * side * side; i++) noise[i] = (PetscReal)RandomBelow(&random, 1 << 20) / (1 << 20);
  PetscCall(TestCases());
  if (strstr("again", only)) PetscCall(TestRepeatedSetUps());
  Expect(!failures, "%d cases failed", failures);
  PetscCall(PetscFree(noise));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  testset:
    requires: double !complex
    output_file: ../empty.out
    test:
      suffix: on_cpu
      nsize: {{1 3}}
    test:
      suffix: on_gpu
      nsize: {{1 3}}
    test:
      suffix: small_on_emulator
      nsize: {{1 3}}
      args: -side 24
    test:
      suffix: empty_ranks
      nsize: 4
      args: -empty_ranks -side 16

TEST*/
