static const char help[] =
    "A thread opens the device early, and a solver ends in an exit handler that is older than the device.\n";

#include "problems.h"

#include <stdlib.h>
#include <unistd.h>

static System solved;

static void Finish(void)
{
  if (DestroySystem(&solved) || PetscFinalize()) _exit(1);
}

/* The module is loaded only by opening. */
static PetscBool HasModule(void)
{
  FILE *const maps = fopen("/proc/self/maps", "r");
  char        line[1024];
  PetscBool   found = PETSC_FALSE;

  while (maps && !found && fgets(line, sizeof(line), maps))
    found = (PetscBool)(strstr(line, "libsellhip-emulator") != NULL);
  if (maps) fclose(maps);
  return found;
}

int main(int argc, char **argv)
{
  Vec residual;

  if (atexit(Finish)) return 1;
  PetscCall(StartTest(&argc, &argv, help));
  Expect(!HasModule(), "The device is opened before any matrix is made");
  PetscCall(CreateSystem(PETSC_COMM_WORLD, (GridProblem){8, 1, 0}, MATAIJ, "-ksp_rtol 1e-10", &solved));
  if (!PetscDefined(HAVE_DEVICE)) {
    for (int tenths = 0; tenths < 600 && !HasModule(); tenths++) PetscCall(PetscSleep(0.1));
    Expect(HasModule(), "The device is not opened before the solver needs it");
  }
  PetscCall(KSPSolve(solved.ksp, solved.b, solved.x));
  Expect(Counter(SELLHIP_COUNTER_LAUNCHES) > 0, "It ran on the host");
  PetscCall(VecDuplicate(solved.b, &residual));
  PetscCall(MatMult(solved.A, solved.x, residual));
  PetscCall(ExpectNear(residual, solved.b, 1e-8, "A x"));
  PetscCall(VecDestroy(&residual));
  return 0;
}

/*TEST

  test:
    suffix: on_emulator
    requires: double
    args: -sellhip
    output_file: ../empty.out

TEST*/
