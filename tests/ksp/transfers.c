static const char help[] = "After set-up, an iteration moves only scalars and halos.\n";

#include "problems.h"

#include <petscdmda.h>

enum { FEW = 2, MORE = 5, SCALARS_PER_RANK = 12 };

/* The entries that one product with A sends or receives, over all ranks. */
static PetscErrorCode CountHalo(Mat A, PetscInt64 *entries)
{
  PetscBool parallel;
  PetscInt  ghosts = 0, rows, aij_rows;
  Mat       aij;

  PetscFunctionBeginUser;
  PetscCall(MatMAIJGetAIJ(A, &aij)); /* which is A, unless that is a DMDA's interpolation */
  PetscCall(MatGetSize(A, &rows, NULL));
  PetscCall(MatGetSize(aij, &aij_rows, NULL));
  PetscCall(PetscObjectBaseTypeCompare((PetscObject)aij, MATMPIAIJ, &parallel));
  if (parallel) PetscCall(MatGetGhosts(aij, &ghosts, NULL));
  *entries = 2 * (PetscInt64)ghosts * (rows / aij_rows);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, entries, 1, MPIU_INT64, MPI_SUM, PETSC_COMM_WORLD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On each level a V-cycle has three products in its smoothers, one for the residual, and one each way between levels.
   On several ranks, a redundant coarsest solve takes a vector to the host and brings one back. */
static PetscErrorCode CountCycle(PC pc, PetscInt64 *entries)
{
  PetscInt    levels, coarsest_rows;
  PetscMPIInt ranks;
  PetscBool   is_algebraic;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCGAMG, &is_algebraic));
  PetscCall(PCMGGetLevels(pc, &levels));
  Expect(levels >= 3, "There are only %" PetscInt_FMT " levels", levels);
  *entries = 0;
  for (PetscInt level = 1; level < levels; level++) {
    KSP        smoother;
    Mat        A, P;
    PetscInt64 operator_halo, interpolation_halo;

    PetscCall(PCMGGetSmoother(pc, level, &smoother));
    PetscCall(KSPGetOperators(smoother, &A, NULL));
    PetscCall(PCMGGetInterpolation(pc, level, &P));
    PetscCall(CountHalo(A, &operator_halo));
    PetscCall(CountHalo(P, &interpolation_halo));
    *entries += 4 * operator_halo + 2 * interpolation_halo;
    if (level > 1 || ranks == 1 || is_algebraic) continue;
    PetscCall(MatGetSize(P, NULL, &coarsest_rows));
    *entries += 2 * (PetscInt64)coarsest_rows;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The scalars that a solve moves either way, over all ranks. */
static PetscErrorCode MeasureSolve(KSP ksp, Vec b, Vec x, PetscInt iterations, PetscInt64 *entries)
{
  const PetscInt64 before = Counter(SELLHIP_COUNTER_UPLOAD_BYTES) + Counter(SELLHIP_COUNTER_DOWNLOAD_BYTES);
  PetscInt         done;

  PetscFunctionBeginUser;
  PetscCall(KSPSetTolerances(ksp, 1e-30, PETSC_DEFAULT, PETSC_DEFAULT, iterations));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPGetIterationNumber(ksp, &done));
  Expect(done == iterations, "The solve stopped after %" PetscInt_FMT " iterations", done);
  *entries = (Counter(SELLHIP_COUNTER_UPLOAD_BYTES) + Counter(SELLHIP_COUNTER_DOWNLOAD_BYTES) - before) /
             (PetscInt64)sizeof(PetscScalar);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, entries, 1, MPIU_INT64, MPI_SUM, PETSC_COMM_WORLD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `grid` gives PCMG its levels, or is NULL. */
static PetscErrorCode CheckSolver(Mat A, DM grid, const char options[])
{
  PetscInt64  with_set_up, few, more, halo, cycle = 0, allowed;
  PetscMPIInt ranks;
  PetscBool   has_cycle;
  PetscInt    rows;
  Vec         b, x;
  KSP         ksp;
  PC          pc;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(MatGetSize(A, &rows, NULL));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(FillExact(b, 1));
  PetscCall(CreateSolver(A, options, &ksp));
  if (grid) {
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetDM(pc, grid));
  }
  PetscCall(MeasureSolve(ksp, b, x, MORE, &with_set_up));
  PetscCall(MeasureSolve(ksp, b, x, FEW, &few));
  PetscCall(MeasureSolve(ksp, b, x, MORE, &more));

  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)pc, &has_cycle, PCMG, PCGAMG, ""));
  if (has_cycle) PetscCall(CountCycle(pc, &cycle));
  PetscCall(CountHalo(A, &halo));
  allowed = halo + cycle + (PetscInt64)ranks * SCALARS_PER_RANK;
  Expect(with_set_up > more + rows, "%s: the set-up moved nothing to the device", options);
  Expect(more - few <= (MORE - FEW) * allowed, "%s: an iteration moves %g scalars, and may move %" PetscInt64_FMT,
         options, (double)(more - few) / (MORE - FEW), allowed);
  Expect(few <= (FEW + 1) * allowed, "%s: a solve moves %" PetscInt64_FMT " scalars", options, few);
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckTransfers(GridProblem problem, const char options[])
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMatrix(PETSC_COMM_WORLD, problem, MATSELLHIP, &A));
  PetscCall(CheckSolver(A, NULL, options));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With two unknowns a point, for which a DMDA would interpolate by a MATMAIJ on the host. */
static PetscErrorCode CheckGeometricMultigrid(void)
{
  VecType vec_type;
  DM      grid;
  Mat     A;

  PetscFunctionBeginUser;
  PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_STAR, 21, 21, PETSC_DECIDE,
                         PETSC_DECIDE, 2, 1, NULL, NULL, &grid));
  PetscCall(DMSetMatType(grid, MATSELLHIP));
  PetscCall(DMSetUp(grid));
  PetscCall(DMCreateMatrix(grid, &A));
  PetscCall(MatGetVecType(A, &vec_type)); /* ours, unless PETSc has GPU vectors of its own */
  PetscCall(DMSetVecType(grid, vec_type));
  PetscCall(MatSetRandom(A, NULL));
  PetscCall(MatShift(A, 5));
  PetscCall(CheckSolver(A, grid, "-pc_type mg -pc_mg_levels 3 -pc_mg_galerkin -mg_levels_pc_type pbjacobi"));
  PetscCall(MatDestroy(&A));
  PetscCall(DMDestroy(&grid));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The grid has host vectors, as one has that PETSc derives for a field. */
static PetscErrorCode CheckFieldOfGrid(GridProblem problem)
{
  DM  grid;
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMatrix(PETSC_COMM_WORLD, problem, MATSELLHIP, &A));
  PetscCall(MatSetVecType(A, VECSELLHIP));
  PetscCall(DMDACreate1d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, problem.side * problem.side, 1, 1, NULL, &grid));
  PetscCall(DMSetUp(grid));
  PetscCall(CheckSolver(A, grid, "-ksp_type cg -pc_type gamg"));
  PetscCall(DMDestroy(&grid));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  const GridProblem symmetric = {.side = 30, .block_size = 1}, windy = {30, 1, 0.5}, coupled = {18, 3, 0.5};
  PetscMPIInt       ranks;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(CheckTransfers(symmetric, "-ksp_type cg -pc_type jacobi"));
  PetscCall(CheckTransfers(symmetric, "-ksp_type chebyshev -pc_type jacobi"));
  PetscCall(CheckTransfers(coupled, "-pc_type pbjacobi"));
  PetscCall(CheckTransfers(windy, "")); /* GMRES and ILU, inside block Jacobi on several ranks */
  PetscCall(CheckTransfers(windy, "-pc_type bjacobi -sub_pc_factor_mat_ordering_type rcm"));
  PetscCall(CheckTransfers(symmetric, ranks == 1 ? "-ksp_type cg -pc_type icc" : "-ksp_type cg -sub_pc_type icc"));
  PetscCall(CheckTransfers(symmetric, "-ksp_type cg -pc_type gamg"));
  PetscCall(CheckTransfers(coupled, "-pc_type sor -pc_sor_omega 1.2"));
  PetscCall(CheckTransfers(symmetric, "-ksp_type cg -pc_type sor -pc_sor_sellhip_ordering multicolor"));
  PetscCall(CheckTransfers(windy, "-pc_type bjacobi -pc_bjacobi_local_blocks 4 -sub_pc_factor_levels 1"));
  PetscCall(CheckGeometricMultigrid());
  PetscCall(CheckFieldOfGrid(symmetric));
  if (ranks == 1) PetscCall(CheckTransfers(windy, "-pc_type asm -pc_asm_local_blocks 3"));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    suffix: on_device
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
