/* The kinds of problem that break other multigrids, on a square grid. */
#pragma once

#include "matrices.h"

#include <petscksp.h>

enum { PATCH = 4 };

static const PetscReal penalty = 1e30;

static PetscInt   side = 192;
static PetscReal *noise; /* from 0 to 1: two for each unknown of the largest problem */
static PetscBool  has_empty_ranks;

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

/* Turned by 15 degrees. */
static PetscReal BilinearAslant(PetscInt x, PetscInt y, int dx, int dy)
{
  const PetscReal c = PetscCosReal(PETSC_PI / 12), s = PetscSinReal(PETSC_PI / 12);

  return c * c * BilinearAlongX(x, y, dx, dy) + s * s * BilinearAlongX(x, y, dy, dx) + 0.999 * c * s * dx * dy / 2;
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

static PetscReal RareUnit(PetscInt row)
{
  return Noise(row) < 0.01 ? 1e3 : 1;
}

static PetscReal Sign(PetscInt row)
{
  return (row % side + row / side) % 2 ? -1 : 1;
}

static PetscReal Magnitude(PetscInt row)
{
  return PetscPowReal(10, 2 * Noise(row) - 1);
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

static PetscErrorCode ScaleRows(PetscReal (*unit)(PetscInt), Problem *problem)
{
  Vec units;

  PetscFunctionBeginUser;
  problem->method                = KSPGMRES;
  problem->is_judged_by_diagonal = PETSC_TRUE;
  PetscCall(CreateVector(problem->A, unit, &units));
  PetscCall(MatDiagonalScale(problem->A, units, NULL));
  PetscCall(VecPointwiseMult(problem->b, problem->b, units));
  PetscCall(VecDestroy(&units));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChangeUnits(Problem *problem)
{
  return ScaleRows(Unit, problem);
}

static PetscErrorCode ChangeFewUnits(Problem *problem)
{
  return ScaleRows(RareUnit, problem);
}

static PetscErrorCode AlternateSigns(Problem *problem)
{
  Vec signs;

  PetscFunctionBeginUser;
  PetscCall(CreateVector(problem->A, Sign, &signs));
  PetscCall(MatDiagonalScale(problem->A, signs, signs));
  PetscCall(VecDestroy(&signs));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* D A D, with the near-null vector D^-1 1. */
static PetscErrorCode GiveRoughMode(Problem *problem)
{
  MatNullSpace space;
  Vec          mode;

  PetscFunctionBeginUser;
  PetscCall(CreateVector(problem->A, Magnitude, &mode));
  PetscCall(MatDiagonalScale(problem->A, mode, mode));
  PetscCall(VecReciprocal(mode));
  PetscCall(VecNormalize(mode, NULL));
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, &mode, &space));
  PetscCall(MatSetNearNullSpace(problem->A, space));
  PetscCall(MatNullSpaceDestroy(&space));
  PetscCall(VecDestroy(&mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first field diffuses along x. The second is carried by a flow, and driven by the first. */
static PetscErrorCode MakeTwoFields(Problem *problem)
{
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(CreateProblem(2 * side * side, 2, problem));
  problem->method = KSPGMRES;
  PetscCall(MatGetOwnershipRange(problem->A, &first, &end));
  for (PetscInt point = first / 2; point < end / 2; point++) {
    for (int step = 0; step < 9; step++) {
      const int       dx = step % 3 - 1, dy = step / 3 - 1;
      const PetscInt  x = point % side, y = point / side, ends[] = {point, point + dx + side * dy};
      const PetscReal u = AlongX(x, y, dx, dy), v = Rotating(x, y, dx, dy);

      if (!dx == !dy) continue;
      PetscCall(MatSetValuesBlocked(problem->A, 1, &point, 1, ends, (PetscScalar[]){u, 0, u, v}, ADD_VALUES));
      if (IsInside(x + dx, y + dy))
        PetscCall(MatSetValuesBlocked(problem->A, 1, &point, 1, ends + 1, (PetscScalar[]){-u, 0, -u, -v}, ADD_VALUES));
    }
  }
  PetscCall(Assemble(problem->A));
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
static PetscErrorCode CreateTruss(PetscBool floats, Problem *problem)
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
  if (!floats) PetscCall(FixRows(problem->A, IsAtWallOfTruss, MatZeroRowsColumns));
  PetscCall(CreateVector(problem->A, TrussCoordinate, &coordinates));
  PetscCall(MatNullSpaceCreateRigidBody(coordinates, &modes));
  PetscCall(MatSetNearNullSpace(problem->A, modes));
  if (floats) PetscCall(MatNullSpaceRemove(modes, problem->b));
  PetscCall(MatNullSpaceDestroy(&modes));
  PetscCall(VecDestroy(&coordinates));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MakeTruss(Problem *problem)
{
  return CreateTruss(PETSC_FALSE, problem);
}

static PetscErrorCode MakeFloatingTruss(Problem *problem)
{
  return CreateTruss(PETSC_TRUE, problem);
}

typedef struct {
  const char *name;
  Coupling   *coupling;              /* NULL if `make` starts from nothing */
  PetscErrorCode (*make)(Problem *); /* NULL for the grid as it is */
} Case;

enum { LAPLACIAN, NEGATIVE, DENSE };

static const Case cases[] = {
    [LAPLACIAN] = {"Laplacian", Isotropic, NULL},
    [NEGATIVE]  = {"Laplacian, negative", Isotropic, Negate},
    [DENSE]     = {"Laplacian, dense row and column", NULL, MakeDenseRowAndColumn},
    {"diagonal", NULL, MakeDiagonal},
    {"one row", NULL, MakeOneRow},
    {"weak couplings", Isotropic, WeakenCouplings},
    {"positive couplings", Isotropic, MakeCouplingsPositive},
    {"alternating signs", AlongX, AlternateSigns},
    {"isolated rows", Isotropic, IsolateRows},
    {"unsymmetric pattern", Isotropic, FixBoundaryRows},
    {"penalties", Isotropic, PenaliseBoundary},
    {"singular", Insulated, MakeConsistent},
    {"singular, null space", Insulated, AttachNullSpace},
    {"anisotropy", AlongX, NULL},
    {"anisotropy, finite elements", BilinearAlongX, NULL},
    {"anisotropy, aslant", BilinearAslant, NULL},
    {"jumps", Jumping, NULL},
    {"units", Isotropic, ChangeUnits},
    {"units, of a few rows", Isotropic, ChangeFewUnits},
    {"rough mode", Isotropic, GiveRoughMode},
    {"convection", Rotating, UseGmres},
    {"two fields", NULL, MakeTwoFields},
    {"truss", NULL, MakeTruss},
    {"truss, floating", NULL, MakeFloatingTruss},
};
