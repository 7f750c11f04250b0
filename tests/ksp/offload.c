static const char help[] =
    "With -sellhip, a solver of plain PETSc objects runs on the device and gives their answer.\n";

#include "matrices.h"
#include "problems.h"

#include <petscdmda.h>

#define SWITCH "-sellhip -sellhip_min_entries 0 -sellhip_gather none "

enum { SIDE = 17 };

static const GridProblem symmetric = {6, 2, 0}, windy = {6, 2, 0.5};

typedef PetscErrorCode Change(System *system);

/* The first has the switch. */
typedef struct {
  System      system[2];
  const char *options;
} Pair;

static PetscErrorCode Solve(Pair *pair, PetscErrorCode (*solve)(KSP, Vec, Vec), PetscBool is_on_device)
{
  PetscInt iterations[2];
  char     all[512];

  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) {
    const System    *system   = &pair->system[i];
    const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);
    Mat              A;
    Vec              x;

    snprintf(all, sizeof(all), "%s%s", i ? "" : SWITCH, pair->options);
    PetscCall(ReplaceOptions(all));
    PetscCall(solve(system->ksp, system->b, system->x));
    PetscCall(KSPGetIterationNumber(system->ksp, &iterations[i]));
    PetscCall(KSPGetOperators(system->ksp, &A, NULL));
    PetscCall(KSPGetSolution(system->ksp, &x));
    Expect(A == system->A && x == system->x, "%s: the solver has kept a stand-in", all);
    Expect((Counter(SELLHIP_COUNTER_LAUNCHES) - launches >= iterations[i]) == (is_on_device && !i),
           "%s: it ran in the wrong place", all);
  }
  Expect(iterations[0] == iterations[1], "%s: %d iterations, and without the switch %d", pair->options,
         (int)iterations[0], (int)iterations[1]);
  PetscCall(ExpectNear(pair->system[0].x, pair->system[1].x, 1e-9, pair->options));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(Pair *pair, Change *change)
{
  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) PetscCall(change(&pair->system[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `prepare` may be NULL. */
static PetscErrorCode CreatePair(GridProblem problem, Change *prepare, const char options[], Pair *pair)
{
  PetscFunctionBeginUser;
  pair->options = options;
  for (int i = 0; i < 2; i++) {
    System *const system = &pair->system[i];

    PetscCall(CreateSystem(PETSC_COMM_WORLD, problem, MATAIJ, "", system));
    PetscCall(KSPDestroy(&system->ksp));
    if (prepare) PetscCall(prepare(system));
    PetscCall(CreateSolver(system->A, options, &system->ksp));
    PetscCall(KSPSetTolerances(system->ksp, 1e-3, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Shift(System *system)
{
  return MatShift(system->A, 1);
}

static PetscErrorCode AddEntry(System *system)
{
  PetscFunctionBeginUser;
  PetscCall(MatSetOption(system->A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  if (PetscGlobalRank == 0) PetscCall(MatSetValue(system->A, 0, 71, 0.25, INSERT_VALUES));
  PetscCall(Assemble(system->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* As a program does that keeps the array it gave to PETSc. */
static PetscErrorCode ChangeUnannounced(System *system)
{
  const PetscScalar *values;
  Mat                own;

  PetscFunctionBeginUser;
  PetscCall(MatGetDiagonalBlock(system->A, &own));
  PetscCall(MatSeqAIJGetArrayRead(own, &values));
  if (PetscGlobalRank == 0) ((PetscScalar *)values)[0] *= 2;
  PetscCall(MatSeqAIJRestoreArrayRead(own, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Guess(System *system)
{
  PetscFunctionBeginUser;
  PetscCall(FillExact(system->x, 2));
  PetscCall(KSPSetInitialGuessNonzero(system->ksp, PETSC_TRUE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KeepPreconditioner(System *system)
{
  return KSPSetReusePreconditioner(system->ksp, PETSC_TRUE);
}

/* An inner solver sets up again for a change that PETSc has missed, and then has other iterates than without. */
static PetscErrorCode TestLife(const char options[], PetscBool has_inner_solvers)
{
  Pair pair;

  PetscFunctionBeginUser;
  PetscCall(CreatePair(windy, NULL, options, &pair));
  PetscCall(Solve(&pair, KSPSolve, PETSC_TRUE));
  PetscCall(Apply(&pair, Shift));
  PetscCall(Solve(&pair, KSPSolveTranspose, PETSC_TRUE));
  PetscCall(Apply(&pair, AddEntry));
  PetscCall(Apply(&pair, Guess));
  PetscCall(Solve(&pair, KSPSolve, PETSC_TRUE));
  if (!has_inner_solvers) {
    PetscCall(Apply(&pair, ChangeUnannounced));
    PetscCall(Solve(&pair, KSPSolve, PETSC_TRUE));
    PetscCall(Apply(&pair, KeepPreconditioner));
    PetscCall(Apply(&pair, Shift));
    PetscCall(Solve(&pair, KSPSolve, PETSC_TRUE));
  }
  PetscCall(Apply(&pair, DestroySystem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UseBaij(System *system)
{
  return MatConvert(system->A, MATBAIJ, MAT_INPLACE_MATRIX, &system->A);
}

static PetscErrorCode UseSbaij(System *system)
{
  PetscFunctionBeginUser;
  PetscCall(MatSetOption(system->A, MAT_SYMMETRIC, PETSC_TRUE));
  PetscCall(MatConvert(system->A, MATSBAIJ, MAT_INPLACE_MATRIX, &system->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UseNest(System *system)
{
  Mat blocks[] = {system->A, NULL, NULL, NULL};
  Vec parts[]  = {system->b, system->x};

  PetscFunctionBeginUser;
  PetscCall(MatDuplicate(blocks[0], MAT_COPY_VALUES, &blocks[3]));
  PetscCall(MatCreateNest(PETSC_COMM_WORLD, 2, NULL, 2, NULL, blocks, &system->A));
  PetscCall(FillExact(parts[1], 3));
  PetscCall(VecConcatenate(2, parts, &system->b, NULL));
  PetscCall(VecDuplicate(system->b, &system->x));
  for (int i = 0; i < 2; i++) {
    PetscCall(MatDestroy(&blocks[3 * i]));
    PetscCall(VecDestroy(&parts[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UseShell(System *system)
{
  Mat A = system->A;

  PetscFunctionBeginUser;
  PetscCall(MatCreateTranspose(A, &system->A));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AttachNullSpace(System *system)
{
  MatNullSpace constants;

  PetscFunctionBeginUser;
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
  PetscCall(MatSetNullSpace(system->A, constants));
  PetscCall(MatNullSpaceDestroy(&constants));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `cause`, unless NULL, is why it must stay on the host. */
static PetscErrorCode TestKind(Change *prepare, const char options[], const char cause[])
{
  PetscBool says;
  Pair      pair;

  PetscFunctionBeginUser;
  PetscCall(CreatePair(symmetric, prepare, options, &pair));
  PetscCall(Solve(&pair, KSPSolve, (PetscBool)!cause));
  PetscCall(ViewSays(pair.system[0].ksp, cause ? cause : "the solver runs on the device", &says));
  Expect(says, "%s: the view does not say where it ran", options);
  if (!cause) PetscCall(Apply(&pair, Shift));
  if (!cause) PetscCall(Solve(&pair, KSPSolve, PETSC_TRUE));
  PetscCall(Apply(&pair, DestroySystem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckIterate(KSP ksp, PetscInt iteration, PetscReal norm, void *context)
{
  const System *system = context;
  PetscReal     true_norm;
  Vec           x, residual;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(system->b, &residual));
  PetscCall(KSPBuildSolution(ksp, NULL, &x));
  PetscCall(MatResidual(system->A, system->b, x, residual));
  PetscCall(VecNorm(residual, NORM_2, &true_norm));
  PetscCall(VecDestroy(&residual));
  Expect(PetscAbsReal(true_norm - norm) <= 1e-6 * norm, "Iterate %d has another residual", (int)iteration);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* b goes up and x comes down, whether the switch or the matrix's type brings the solver to the device. */
static PetscErrorCode TestTraffic(MatType type, const char options[])
{
  PetscInt64 up, down, vector;
  PetscInt   n;
  System     system;
  DM         grid;
  PC         pc;

  PetscFunctionBeginUser;
  PetscCall(CreateSystem(PETSC_COMM_WORLD, (GridProblem){SIDE, 1, 0}, type, options, &system));
  PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_STAR, SIDE, SIDE, 1, 1, 1,
                         1, NULL, NULL, &grid));
  PetscCall(DMSetUp(grid));
  PetscCall(KSPGetPC(system.ksp, &pc));
  PetscCall(PCSetDM(pc, grid));
  PetscCall(DMDestroy(&grid));
  PetscCall(VecGetLocalSize(system.b, &n));
  PetscCall(VecSetType(system.b, VECSTANDARD));
  PetscCall(VecSetType(system.x, VECSTANDARD));
  PetscCall(FillExact(system.b, 1));
  PetscCall(KSPSolve(system.ksp, system.b, system.x));
  vector = n * (PetscInt64)sizeof(PetscScalar);
  up     = Counter(SELLHIP_COUNTER_UPLOAD_BYTES);
  down   = Counter(SELLHIP_COUNTER_DOWNLOAD_BYTES);
  PetscCall(KSPSolve(system.ksp, system.b, system.x));
  up   = Counter(SELLHIP_COUNTER_UPLOAD_BYTES) - up;
  down = Counter(SELLHIP_COUNTER_DOWNLOAD_BYTES) - down;
  Expect(up / vector == 1 && down / vector == 1, "%s: %d bytes go up and %d down", options, (int)up, (int)down);
  PetscCall(KSPMonitorSet(system.ksp, CheckIterate, &system, NULL));
  PetscCall(KSPSolve(system.ksp, system.b, system.x));
  PetscCall(DestroySystem(&system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestBadOption(const char options[], const char allowed[])
{
  System system;

  PetscFunctionBeginUser;
  PetscCall(CreateSystem(PETSC_COMM_WORLD, symmetric, MATAIJ, options, &system));
  ExpectError(KSPSetUp(system.ksp), "-sellhip_", allowed);
  PetscCall(DestroySystem(&system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestFullDevice(void)
{
  System system;

  PetscFunctionBeginUser;
  PetscCall(TestKind(NULL, "-pc_type jacobi", "does not fit the device"));
  PetscCall(CreateSystem(PETSC_COMM_WORLD, symmetric, MATAIJ, "-ksp_sellhip", &system));
  ExpectError(KSPSetUp(system.ksp), "does not fit", "drop -ksp_sellhip");
  PetscCall(DestroySystem(&system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestAll(void)
{
  PetscFunctionBeginUser;
  PetscCall(TestLife("", (PetscBool)(PetscGlobalSize > 1)));
  PetscCall(TestLife("-ksp_type bcgs -pc_type jacobi", PETSC_FALSE));
  PetscCall(TestLife("-pc_type fieldsplit -fieldsplit_pc_type jacobi", PETSC_TRUE));
  PetscCall(TestKind(UseBaij, "-pc_type jacobi", NULL));
  PetscCall(TestKind(UseSbaij, "-ksp_type cg -pc_type jacobi", NULL));
  PetscCall(TestKind(UseNest, "-pc_type fieldsplit -fieldsplit_pc_type jacobi", NULL));
  PetscCall(TestKind(AttachNullSpace, "-ksp_type chebyshev -pc_type jacobi -ksp_max_it 12", NULL));
  PetscCall(TestKind(NULL, "-pc_type jacobi -ksp_sellhip 0", "type: jacobi"));
  PetscCall(TestKind(UseShell, "-pc_type jacobi", "no assembled AIJ"));
  PetscCall(TestKind(NULL, "-pc_type redundant", "lives on the host"));
  PetscCall(TestKind(NULL, "-pc_type jacobi -ksp_max_it 3", "too few iterations"));
  PetscCall(TestKind(NULL, "-pc_type jacobi -sellhip_min_entries 1000", "too small"));
  PetscCall(TestBadOption("-sellhip_gather some", "auto or none"));
  PetscCall(TestBadOption("-sellhip_min_entries -2", "0 or more"));
  if (PetscGlobalSize > 1 || DeviceIs("cpu")) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(TestTraffic(MATAIJ, "-ksp_sellhip -ksp_type cg -pc_type icc -ksp_norm_type unpreconditioned"));
  PetscCall(TestTraffic(MATAIJ,
                        "-ksp_sellhip -ksp_pc_side right -ksp_rtol 1e-3 -pc_type mg -pc_mg_levels 3 -pc_mg_galerkin"));
  PetscCall(TestTraffic(MATSELLHIP, "-ksp_pc_side right -pc_type jacobi -ksp_rtol 1e-2"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscBool is_full;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(PetscOptionsHasName(NULL, NULL, "-sellhip_memory_limit", &is_full));
  PetscCall(is_full ? TestFullDevice() : TestAll());
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  testset:
    requires: double
    output_file: ../empty.out
    test:
      nsize: {{1 2}}
    test:
      suffix: full
      args: -sellhip_memory_limit 0.001

TEST*/
