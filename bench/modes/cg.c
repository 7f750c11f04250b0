#include "bench/modes/cg.h"

PetscErrorCode BenchCreateCg(PCType preconditioner, PetscInt most_iterations, KSP *ksp)
{
  PC pc;

  PetscFunctionBeginUser;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp));
  PetscCall(KSPSetType(*ksp, KSPCG));
  PetscCall(KSPSetTolerances(*ksp, BENCH_TOLERANCE, PETSC_DEFAULT, PETSC_DEFAULT, most_iterations));
  PetscCall(KSPGetPC(*ksp, &pc));
  PetscCall(PCSetType(pc, preconditioner));
  PetscFunctionReturn(PETSC_SUCCESS);
}
