/* The example with kernels of its own finds the Bratu problem's known peak at Newton's rate, and uploads no values. */
#define main ExampleMain
#include "../../examples/bratu/main.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

#include "check.h"

int main(int argc, char **argv)
{
  const PetscReal exact_peak = 0.797109; /* for lambda = 6 */
  const PetscInt  n          = 15;
  PetscInt        steps = 0, fewer_steps = 0;
  PetscReal       peak = 0, coarse_peak = 0;
  PetscInt64      uploads;
  PetscMPIInt     ranks;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(Solve(n / 2, 6, &steps, &coarse_peak));
  PetscCall(Solve(n, 6, &steps, &peak));
  Expect(steps <= 5, "Newton's method took %" PetscInt_FMT " steps", steps);
  peak += (peak - coarse_peak) / 3; /* the error is of second order */
  Expect(PetscAbsReal(peak - exact_peak) < 2e-3, "The peak is %g", (double)peak);

  /* More steps upload no more, except for messages. */
  PetscCall(PetscOptionsSetValue(NULL, "-pc_type", PCNONE));
  uploads = Counter(SELLHIP_COUNTER_UPLOADS);
  PetscCall(Solve(n / 2, 0.01, &fewer_steps, &peak));
  uploads = 2 * Counter(SELLHIP_COUNTER_UPLOADS) - uploads;
  PetscCall(Solve(n / 2, 6, &steps, &peak));
  Expect(fewer_steps < steps && (ranks > 1 || Counter(SELLHIP_COUNTER_UPLOADS) == uploads), "A step uploads something");
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    suffix: on_emulator
    requires: double !complex
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
