static const char help[] =
    "GAMG and Galerkin multigrid form their levels by rmerge, and converge as they do with aij.\n";

#include "products.h"

#include <petscdmda.h>
#include <petscksp.h>

/* A Laplacian for each of the DM's unknowns, with the ghosts beyond the boundary held at 0. */
static PetscErrorCode CreateLaplacian(DM dm, Mat *A)
{
  DMDALocalInfo grid;

  PetscFunctionBeginUser;
  PetscCall(DMCreateMatrix(dm, A));
  PetscCall(DMDAGetLocalInfo(dm, &grid));
  for (PetscInt n = 0; n < grid.xm * grid.ym * grid.dof; n++) {
    const MatStencil row = {
        .c = n % grid.dof, .i = grid.xs + n / grid.dof % grid.xm, .j = grid.ys + n / grid.dof / grid.xm};
    const PetscInt steps[][2] = {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}};

    for (int k = 0; k < 5; k++) {
      const MatStencil  column = {.c = row.c, .i = row.i + steps[k][0], .j = row.j + steps[k][1]};
      const PetscScalar value  = k ? -1 : 4;

      if (column.i >= 0 && column.i < grid.mx && column.j >= 0 && column.j < grid.my)
        PetscCall(MatSetValuesStencil(*A, 1, &row, 1, &column, &value, INSERT_VALUES));
    }
  }
  PetscCall(Assemble(*A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With several unknowns at a point, a DMDA's is a MAIJ, as it is for aij, and still multiplies on the device. */
static PetscErrorCode ExpectOurInterpolation(Mat P)
{
  PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);
  PetscBool  is_maij;
  Vec        x, y;

  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)P, &is_maij, MATSEQMAIJ, MATMPIMAIJ, ""));
  if (!is_maij) PetscCall(ExpectSellHip(P, "An interpolation"));
  PetscCall(MatCreateVecs(P, &x, &y));
  PetscCall(MatMult(P, x, y));
  launches = Counter(SELLHIP_COUNTER_LAUNCHES) - launches;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &launches, 1, MPIU_INT64, MPI_SUM, PETSC_COMM_WORLD));
  Expect(launches > 0, "An interpolation multiplies on the host");
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectOurLevels(PC pc)
{
  PetscInt levels;

  PetscFunctionBeginUser;
  PetscCall(PCMGGetLevels(pc, &levels));
  Expect(levels >= 3, "Only %" PetscInt_FMT " levels were made", levels);
  for (PetscInt level = 0; level < levels - 1; level++) {
    KSP smoother;
    Mat coarse, interpolation;

    PetscCall(PCMGGetSmoother(pc, level, &smoother));
    PetscCall(KSPGetOperators(smoother, NULL, &coarse));
    PetscCall(ExpectSellHip(coarse, "A coarse operator"));
    PetscCall(ExpectAlgorithm(coarse, MATPRODUCTALGORITHMRMERGE, "A coarse operator"));
    PetscCall(PCMGGetInterpolation(pc, level + 1, &interpolation));
    PetscCall(ExpectOurInterpolation(interpolation));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Solves twice, with new values the second time. */
static PetscErrorCode Solve(PCType pc_type, PetscInt dof, MatType type, PetscInt iterations[2], Vec *x)
{
  DM  dm;
  Mat A;
  Vec b;
  KSP ksp;
  PC  pc;

  PetscFunctionBeginUser;
  PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_STAR, 25, 25, PETSC_DECIDE,
                         PETSC_DECIDE, dof, 1, NULL, NULL, &dm));
  PetscCall(DMSetMatType(dm, type));
  PetscCall(DMSetUp(dm));
  PetscCall(CreateLaplacian(dm, &A));
  PetscCall(MatCreateVecs(A, x, &b));
  PetscCall(FillExact(b, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOptionsPrefix(ksp, pc_type[0] == 'm' ? "galerkin_" : NULL));
  if (pc_type[0] == 'm') {
    PetscCall(KSPSetDM(ksp, dm));
#if PETSC_VERSION_LT(3, 25, 0)
    PetscCall(KSPSetDMActive(ksp, PETSC_FALSE));
#else
    PetscCall(KSPSetDMActive(ksp, KSP_DMACTIVE_ALL, PETSC_FALSE));
#endif
  }
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetTolerances(ksp, 1e-9, PETSC_DEFAULT, PETSC_DEFAULT, 50));
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, pc_type));
  PetscCall(KSPSetFromOptions(ksp));
  for (int i = 0; i < 2; i++) {
    PetscCall(MatShift(A, 0.25 * i));
    PetscCall(KSPSolve(ksp, b, *x));
    PetscCall(KSPGetIterationNumber(ksp, &iterations[i]));
  }
  if (type[0] == 's') PetscCall(ExpectOurLevels(pc));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscCall(DMDestroy(&dm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(PCType pc_type, PetscInt dof)
{
  PetscInt actual[2] = {0}, expected[2] = {0};
  Vec      x, expected_x;

  PetscFunctionBeginUser;
  PetscCall(Solve(pc_type, dof, MATAIJ, expected, &expected_x));
  PetscCall(Solve(pc_type, dof, MATSELLHIP, actual, &x));
  for (int i = 0; i < 2; i++)
    Expect(actual[i] == expected[i], "%s took %" PetscInt_FMT " iterations in solve %d, not %" PetscInt_FMT, pc_type,
           actual[i], i, expected[i]);
  PetscCall(ExpectClose(x, expected_x, pc_type));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&expected_x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(PetscOptionsInsertString(NULL, "-pc_gamg_reuse_interpolation -pc_gamg_coarse_eq_limit 20 "
                                           "-galerkin_pc_mg_levels 3 -galerkin_pc_mg_galerkin"));
  PetscCall(Check(PCGAMG, 1));
  PetscCall(Check(PCMG, 1));
  PetscCall(Check(PCMG, 2));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
