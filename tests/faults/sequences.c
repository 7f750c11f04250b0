static const char help[] =
    "Each allocation of a program's own iteration fails in turn on one rank. All ranks get the error "
    "from the same call, by the next dot product or norm, and no value is lost.\n";

#include "dense.h"
#include "failures.h"
#include "problems.h"

enum { X, Y, Z, W, VECTORS };
enum { SHIFT, AXPY, DOT, MULT, APPLY, MULT_AGAIN, NORM, MULT_TRANSPOSE, BLOCK_APPLY, COLUMN, PLACED_DOTS, CALLS };

typedef struct {
  Mat         A, B, C;
  PC          pc, block_pc;
  Vec         v[VECTORS];
  PetscScalar sum; /* of the reductions */
} Work;

static PetscErrorCode CreateWork(MatType type, MatType dense, Work *work)
{
  PetscFunctionBeginUser;
  *work = (Work){0};
  PetscCall(CreateGridMatrix(PETSC_COMM_WORLD, (GridProblem){4, 1, 0.5}, type, &work->A));
  for (int i = 0; i < VECTORS; i++) {
    PetscCall(MatCreateVecs(work->A, &work->v[i], NULL));
    PetscCall(FillExact(work->v[i], i + 1));
  }
  /* In this way they start with nothing on the device. */
  PetscCall(CreateDense(MATDENSE, PETSC_DECIDE, PETSC_DECIDE, 16, 2, 1, &work->B));
  PetscCall(MatConvert(work->B, dense, MAT_INPLACE_MATRIX, &work->B));
  PetscCall(MatDuplicate(work->B, MAT_DO_NOT_COPY_VALUES, &work->C));
  PetscCall(PCCreate(PETSC_COMM_WORLD, &work->pc));
  PetscCall(PCSetType(work->pc, PCASM));
  PetscCall(PCSetOperators(work->pc, work->A, work->A));
  PetscCall(PCSetUp(work->pc));
  PetscCall(PCSetUpOnBlocks(work->pc));
  PetscCall(PCCreate(PETSC_COMM_WORLD, &work->block_pc));
  PetscCall(PCSetType(work->block_pc, PCMAT));
  PetscCall(PCSetOperators(work->block_pc, work->A, work->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyWork(Work *work)
{
  PetscFunctionBeginUser;
  PetscCall(PCDestroy(&work->block_pc));
  PetscCall(PCDestroy(&work->pc));
  for (int i = 0; i < VECTORS; i++) PetscCall(VecDestroy(&work->v[i]));
  PetscCall(MatDestroy(&work->C));
  PetscCall(MatDestroy(&work->B));
  PetscCall(MatDestroy(&work->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The ranks that do not fail work on an array of their own, with PETSc's host code. */
static PetscErrorCode PlacedDots(const Vec v[], PetscScalar dots[2])
{
  PetscScalar    ones[16];
  Vec            placed;
  PetscErrorCode error;

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(ones); i++) ones[i] = 1;
  PetscCall(VecDuplicate(v[X], &placed));
  PetscCall(VecSet(placed, 1));
  if (!IsFailingRank()) PetscCall(VecPlaceArray(placed, ones));
  error = VecMDot(placed, 2, v, dots);
  if (!IsFailingRank()) PetscCall(VecResetArray(placed));
  PetscCall(VecDestroy(&placed));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Those that can raise the error may be repeated. */
static PetscErrorCode Call(Work *work, int call)
{
  const Vec  *v       = work->v;
  PetscScalar dots[2] = {0, 0};
  PetscReal   norm    = 0;

  PetscFunctionBeginUser;
  if (call == SHIFT) PetscCall(VecShift(v[X], 1));
  if (call == AXPY) PetscCall(VecAXPY(v[X], 2, v[Y]));
  if (call == DOT) PetscCall(VecDot(v[X], v[Y], dots));
  if (call == MULT) PetscCall(MatMult(work->A, v[X], v[Y]));
  if (call == APPLY) PetscCall(PCApply(work->pc, v[Y], v[Z]));
  if (call == MULT_AGAIN) PetscCall(MatMultAdd(work->A, v[Z], v[W], v[W]));
  if (call == NORM) PetscCall(VecNorm(v[W], NORM_INFINITY, &norm));
  if (call == MULT_TRANSPOSE) PetscCall(MatMultTranspose(work->A, v[W], v[X]));
  if (call == BLOCK_APPLY) PetscCall(PCMatApply(work->block_pc, work->B, work->C));
  if (call == COLUMN) PetscCall(MatGetColumnVector(work->C, v[Y], 1));
  if (call == PLACED_DOTS) PetscCall(PlacedDots(v, dots));
  work->sum += dots[0] + dots[1] + norm;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscBool MustRaise(int call)
{
  return (PetscBool)(call != SHIFT && call != AXPY && call != APPLY && call != MULT_AGAIN && call != COLUMN);
}

/* Goes on from *call, and stops at the one that fails. */
static PetscErrorCode Run(Work *work, int *call)
{
  PetscFunctionBeginUser;
  for (; *call < CALLS; ++*call) PetscCall(Call(work, *call));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunUntilShortage(Work *work, int *call)
{
  PetscFunctionBeginUser;
  for (; *call < CALLS; ++*call) {
    PetscCall(Call(work, *call));
    if (MustRaise(*call) && SpillNotices()) SETERRABORT(PETSC_COMM_SELF, PETSC_ERR_PLIB, "A shortage was not raised");
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FailOnce(const Work *twin, PetscInt64 n, PetscBool *failed)
{
  Work work;
  int  call = 0, first_ranks_call;
  char what[64];

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(what, sizeof(what), "Allocation %d", (int)n));
  PetscCall(CreateWork(MATSELLHIP, MATDENSETILED, &work));
  CallWithFailure(n, RunUntilShortage(&work, &call), what, failed);
  first_ranks_call = call;
  PetscCallMPI(MPI_Bcast(&first_ranks_call, 1, MPI_INT, 0, PETSC_COMM_WORLD));
  Expect(call == first_ranks_call && MustRaise(call), "%s stopped call %d", what, call);
  for (int i = 0; i < VECTORS; i++) PetscCall(Unlock(work.v[i]));
  PetscCall(Run(&work, &call));
  for (int i = 0; i < VECTORS; i++) PetscCall(ExpectClose(work.v[i], twin->v[i], what));
  Expect(PetscAbsScalar(work.sum - twin->sum) <= PETSC_SMALL * PetscAbsScalar(twin->sum), "%s spoils a sum", what);
  PetscCall(Run(&work, &(int){0}));
  Expect(!Counter(SELLHIP_COUNTER_SPILLED_BYTES), "%s stays on the host", what);
  PetscCall(DestroyWork(&work));
  Expect(!Counter(SELLHIP_COUNTER_BYTES_IN_USE), "%s leaks", what);
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscBool  failed = PETSC_TRUE;
  PetscInt64 n      = 0;
  Work       twin;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(CreateWork(MATAIJ, MATDENSE, &twin));
  PetscCall(Run(&twin, &(int){0}));
  while (failed) PetscCall(FailOnce(&twin, ++n, &failed));
  Expect(n > 5, "Only %d allocations failed", (int)n - 1);
  PetscCall(DestroyWork(&twin));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{2 3}}
    output_file: ../empty.out

TEST*/
