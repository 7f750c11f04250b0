static const char help[] =
    "With -sellhip_replace_amg, gamg and BoomerAMG give the iterates of sellhipamg, gathered or not.\n";

#include "pairs.h"

enum { SIDE = 12 };

static const GridProblem problem = {SIDE, 2, 0};

/* Rigid-body modes turn the automatic choice to another hierarchy. */
static PetscErrorCode GiveCoordinates(System *system)
{
  PetscReal places[2 * SIDE * SIDE];
  PetscInt  first, end;
  PC        pc;

  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(system->A, &first, &end));
  for (PetscInt row = first; row < end; row++)
    places[row - first] = (PetscReal)(row % 2 ? row / 2 / SIDE : row / 2 % SIDE);
  PetscCall(KSPGetPC(system->ksp, &pc));
  PetscCall(PCSetCoordinates(pc, 2, (end - first) / 2, places));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveTwice(System *system)
{
  PetscFunctionBeginUser;
  PetscCall(KSPSolve(system->ksp, system->b, system->x));
  PetscCall(ShiftMatrix(system));
  PetscCall(KSPSolveTranspose(system->ksp, system->b, system->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The reference is a solve by sellhipamg with the whole matrix on the first rank, which is how it is gathered. */
static PetscErrorCode Compare(const System *system, Change *prepare, const char options[])
{
  PetscInt   iterations[2];
  System     alone;
  VecScatter scatter;
  Vec        x;

  PetscFunctionBeginUser;
  PetscCall(VecScatterCreateToZero(system->x, &scatter, &x));
  PetscCall(VecScatterBegin(scatter, system->x, x, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(scatter, system->x, x, INSERT_VALUES, SCATTER_FORWARD));
  if (PetscGlobalRank == 0) {
    PetscCall(CreateSystem(PETSC_COMM_SELF, problem, MATAIJ,
                           "-pc_type sellhipamg -pc_sellhipamg_coarse_size 20 -ksp_rtol 1e-3", &alone));
    if (prepare) PetscCall(prepare(&alone));
    PetscCall(SolveTwice(&alone));
    PetscCall(KSPGetIterationNumber(system->ksp, &iterations[0]));
    PetscCall(KSPGetIterationNumber(alone.ksp, &iterations[1]));
    Expect(iterations[0] == iterations[1], "%s: %d iterations, and not %d", options, (int)iterations[0],
           (int)iterations[1]);
    PetscCall(ExpectNear(x, alone.x, 1e-6, options));
    PetscCall(DestroySystem(&alone));
  }
  PetscCall(VecScatterDestroy(&scatter));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `prepare` may be NULL. With `hides_operator`, the Krylov method has a shell. */
static PetscErrorCode Test(PCType type, Change *prepare, PetscBool hides_operator, const char words[])
{
  PetscBool says, is_gamg;
  System    system;
  KSP       coarse;
  Mat       shell;
  PC        pc;

  PetscFunctionBeginUser;
  PetscCall(CreateSystem(PETSC_COMM_WORLD, problem, MATAIJ,
                         "-sellhip -sellhip_gather 1 -sellhip_replace_amg -pc_sellhipamg_coarse_size 20 -ksp_rtol 1e-3",
                         &system));
  PetscCall(KSPGetPC(system.ksp, &pc));
  PetscCall(PCSetType(pc, type));
  PetscCall(PCSetFromOptions(pc));
  if (hides_operator) {
    PetscCall(MatCreateTranspose(system.A, &shell));
    PetscCall(KSPSetOperators(system.ksp, shell, system.A));
    PetscCall(MatDestroy(&shell));
  }
  if (prepare) PetscCall(prepare(&system));
  PetscCall(SolveTwice(&system));
  PetscCall(ViewSays(system.ksp, words, &says));
  Expect(says, "%s: the view does not say '%s'", type, words);
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCGAMG, &is_gamg));
  if (is_gamg) PetscCall(PCMGGetCoarseSolve(pc, &coarse));
  PetscCall(Compare(&system, prepare, type));
  PetscCall(DestroySystem(&system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestKept(const char options[])
{
  PetscBool says;
  System    system;

  PetscFunctionBeginUser;
  PetscCall(CreateSystem(PETSC_COMM_WORLD, problem, MATAIJ, options, &system));
  PetscCall(KSPSolve(system.ksp, system.b, system.x));
  PetscCall(ViewSays(system.ksp, "replaced by", &says));
  Expect(!says, "%s: it is replaced", options);
  PetscCall(DestroySystem(&system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(Test(PCSELLHIPAMG, GiveCoordinates, PETSC_FALSE, "the solver runs on the device"));
  PetscCall(Test(PCGAMG, NULL, PETSC_FALSE, "replaced by sellhipamg"));
  PetscCall(Test(PCGAMG, GiveCoordinates, PETSC_TRUE, "and the operator on the host"));
  PetscCall(TestKept("-pc_type gamg"));
#if defined(PETSC_HAVE_HYPRE)
  PetscCall(Test(PCHYPRE, NULL, PETSC_FALSE, "replaced by sellhipamg"));
  PetscCall(TestKept("-sellhip_replace_amg -pc_type hypre -pc_hypre_type parasails"));
#endif
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    requires: double
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
