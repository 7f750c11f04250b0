static const char help[] = "Ranks that come to one parallel solve by different routes make the same reductions.\n";

#include "problems.h"

enum { COLUMNS = 2 };

static const GridProblem windy = {4, 1, 0.5};

static PetscErrorCode CreateColumns(Vec each, Mat *B)
{
  PetscInt rows;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(each, &rows));
  PetscCall(MatCreateDense(PETSC_COMM_WORLD, rows, PETSC_DECIDE, PETSC_DECIDE, COLUMNS, NULL, B));
  for (PetscInt j = 0; j < COLUMNS; j++) {
    Vec column;

    PetscCall(MatDenseGetColumnVecWrite(*B, j, &column));
    PetscCall(VecCopy(each, column));
    PetscCall(MatDenseRestoreColumnVecWrite(*B, j, &column));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A rank with one block solves for all columns at once, and one with two takes them in turn. */
static PetscErrorCode SolveColumns(System *system)
{
  Mat B, X;

  PetscFunctionBeginUser;
  PetscCall(CreateColumns(system->b, &B));
  PetscCall(CreateColumns(system->b, &X));
  PetscCall(KSPMatSolve(system->ksp, B, X));
  PetscCall(MatGetColumnVector(X, system->x, 1));
  PetscCall(MatDestroy(&X));
  PetscCall(MatDestroy(&B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyWithAllRanks(PC shell, Vec x, Vec y)
{
  System *system;

  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(shell, &system));
  PetscCall(KSPSolve(system->ksp, system->b, system->x));
  PetscCall(VecCopy(x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first rank is within a sequential solve of its own, which the others serve. */
static PetscErrorCode SolveForFirstRank(System *system)
{
  System own;
  PC     shell;

  PetscFunctionBeginUser;
  if (PetscGlobalRank > 0) {
    PetscCall(KSPSolve(system->ksp, system->b, system->x));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(CreateSystem(PETSC_COMM_SELF, windy, MATSELLHIP, "-ksp_type preonly -pc_type shell", &own));
  PetscCall(KSPGetPC(own.ksp, &shell));
  PetscCall(PCShellSetContext(shell, system));
  PetscCall(PCShellSetApply(shell, ApplyWithAllRanks));
  PetscCall(KSPSolve(own.ksp, own.b, own.x));
  PetscCall(DestroySystem(&own));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Test(PetscErrorCode (*solve)(System *), const char options[])
{
  System system, twin;

  PetscFunctionBeginUser;
  PetscCall(CreateSystem(PETSC_COMM_WORLD, windy, MATAIJ, options, &twin));
  PetscCall(CreateSystem(PETSC_COMM_WORLD, windy, MATSELLHIP, options, &system));
  PetscCall(KSPSolve(twin.ksp, twin.b, twin.x));
  PetscCall(solve(&system));
  PetscCall(ExpectNear(system.x, twin.x, PETSC_SMALL, options));
  PetscCall(DestroySystem(&system));
  PetscCall(DestroySystem(&twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(Test(SolveForFirstRank, "-ksp_type gmres -pc_type bjacobi"));
  /* A debugging PETSc makes reductions of its own for each column, so there it fails with aij too. */
  if (!PetscDefined(USE_DEBUG))
    PetscCall(Test(SolveColumns, "-ksp_type preonly -pc_type bjacobi -pc_bjacobi_blocks 3"));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: 2
    # The harness's -petsc_ci puts barriers into the log, which these ranks miss with aij too.
    args: -petsc_ci 0
    output_file: ../empty.out

TEST*/
