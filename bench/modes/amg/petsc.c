/* A contender that is a PC of PETSc's or of ours. */
#include "bench/modes/amg/driver.h"

#include <math.h>

typedef struct {
  Mat A;
  Vec b, x;
  KSP ksp;
} State;

/* They are vectors on the host, as in a program that knows nothing of the device. */
static PetscErrorCode AttachRigidBodyModes(Mat A, const Csr *csr)
{
  MatNullSpace modes;
  PetscInt     rows;
  Vec          coordinates;

  PetscFunctionBeginUser;
  PetscCall(MatGetLocalSize(A, &rows, NULL));
  PetscCall(VecCreate(PETSC_COMM_WORLD, &coordinates));
  PetscCall(VecSetSizes(coordinates, rows, csr->rows));
  PetscCall(VecSetBlockSize(coordinates, csr->block_size));
  PetscCall(VecSetType(coordinates, VECSTANDARD));
  PetscCall(BenchSetVec(coordinates, csr->coordinates));
  PetscCall(MatNullSpaceCreateRigidBody(coordinates, &modes));
  PetscCall(MatSetNearNullSpace(A, modes));
  PetscCall(MatNullSpaceDestroy(&modes));
  PetscCall(VecDestroy(&coordinates));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(AmgRun *run)
{
  const Csr *csr = &run->problem->matrix;
  State     *state;

  PetscFunctionBeginUser;
  PetscCall(PetscNew(&state));
  run->state = state;
  PetscCall(SellHipResetPeakBytes());
  PetscCall(BenchCreateMat(run->bench, run->contender, csr, run->result, &state->A));
  if (csr->coordinates) PetscCall(AttachRigidBodyModes(state->A, csr));
  PetscCall(MatCreateVecs(state->A, &state->x, &state->b));
  PetscCall(BenchSetVec(state->b, run->problem->b));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RenewSolver(AmgRun *run)
{
  char   type[64] = "sellhipamg";
  State *state    = run->state;

  PetscFunctionBeginUser;
  PetscCall(KSPDestroy(&state->ksp));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-pc_type", type, sizeof(type), NULL));
  PetscCall(BenchCreateCg(type, AMG_MOST_ITERATIONS, &state->ksp));
  PetscCall(KSPSetNormType(state->ksp, KSP_NORM_UNPRECONDITIONED));
  PetscCall(KSPSetOperators(state->ksp, state->A, state->A));
  PetscCall(KSPSetFromOptions(state->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Scale(AmgRun *run, PetscReal factor)
{
  const State *state = run->state;

  PetscFunctionBeginUser;
  PetscCall(BenchScaleOnHost(state->A, factor));
  PetscCall(KSPSetOperators(state->ksp, state->A, state->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUp(void *context)
{
  const State *state = ((AmgRun *)context)->state;

  PetscFunctionBeginUser;
  PetscCall(KSPSetUp(state->ksp));
  PetscCall(KSPSetUpOnBlocks(state->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(void *context)
{
  const State *state = ((AmgRun *)context)->state;

  return KSPSolve(state->ksp, state->b, state->x);
}

static PetscErrorCode GetSolution(AmgRun *run, PetscInt *iterations)
{
  const State       *state = run->state;
  KSPConvergedReason reason;

  PetscFunctionBeginUser;
  PetscCall(KSPGetIterationNumber(state->ksp, iterations));
  PetscCall(KSPGetConvergedReason(state->ksp, &reason));
  if (reason < 0) snprintf(run->result->note, sizeof(run->result->note), "%s", KSPConvergedReasons[reason]);
  PetscCall(BenchGetVec(state->x, run->problem->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetPeakBytes(AmgRun *run, double *bytes)
{
  PetscInt64 peak = 0;

  PetscFunctionBeginUser;
  PetscCall(SellHipGetCounter(SELLHIP_COUNTER_PEAK_BYTES, &peak));
  *bytes = run->contender->is_ours ? (double)peak : NAN;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, bytes, 1, MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(AmgRun *run)
{
  State *state = run->state;

  PetscFunctionBeginUser;
  PetscCall(KSPDestroy(&state->ksp));
  PetscCall(VecDestroy(&state->x));
  PetscCall(VecDestroy(&state->b));
  PetscCall(MatDestroy(&state->A));
  PetscCall(PetscFree(run->state));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const AmgDriver amg_petsc_driver = {Create, RenewSolver, Scale, SetUp, Solve, GetSolution, GetPeakBytes, Destroy};
