static const char help[] = "An allocation fails on one rank in a solve, and nothing catches the error. "
                           "The job ends with its message, and no rank hangs.\n";

#include "problems.h"

#include <signal.h>
#include <unistd.h>

static void ReportHang(int signal_number)
{
  static const char message[] = "A rank hangs\n";

  _exit(write(STDOUT_FILENO, message, sizeof(message) - 1) > 0 ? signal_number : 1);
}

int main(int argc, char **argv)
{
  Mat A;
  Vec b, x;
  KSP ksp;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(CreateGridMatrix(PETSC_COMM_WORLD, (GridProblem){4, 1, 0}, MATSELLHIP, &A));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecSet(b, 1));
  PetscCall(CreateSolver(A, "-ksp_type cg -pc_type jacobi", &ksp));
  PetscCall(SellHipFailAllocation(PetscGlobalRank == 1 ? 1 : 0));
  (void)signal(SIGALRM, ReportHang);
  (void)alarm(60);
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(PetscFinalize());
  return 0;
}

/*TEST

  test:
    nsize: 2
    filter: Error: grep -a -o -e "this failure was asked for" -e "A rank hangs" | sort -u

TEST*/
