static const char help[] =
    "VecSellHipGetArray() and its relatives give the entries, and guard them until they return.\n";

#include "check.h"

/* The host stands in for a program's kernels, since it can reach the emulator's memory. */
enum { N = 20 };

static PetscErrorCode Create(VecType type, Vec *v)
{
  PetscFunctionBeginUser;
  PetscCall(VecCreate(PETSC_COMM_WORLD, v));
  PetscCall(VecSetSizes(*v, N, PETSC_DETERMINE));
  PetscCall(VecSetType(*v, type));
  PetscCall(FillExact(*v, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* y = 2 x, and then y += 1. */
static PetscErrorCode RunKernels(Vec x, Vec y)
{
  const PetscScalar *from;
  PetscScalar       *to;

  PetscFunctionBeginUser;
  PetscCall(VecSellHipGetArrayRead(x, &from));
  PetscCall(VecSellHipGetArrayWrite(y, &to));
  for (PetscInt i = 0; i < N; i++) to[i] = 2 * from[i];
  PetscCall(VecSellHipRestoreArrayWrite(y, &to));
  PetscCall(VecSellHipRestoreArrayRead(x, &from));
  Expect(!from && !to, "A restored array is not NULL");
  PetscCall(VecSellHipGetArray(y, &to));
  for (PetscInt i = 0; i < N; i++) to[i] += 1;
  PetscCall(VecSellHipRestoreArray(y, &to));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckValues(VecType type, PetscInt64 expected_transfers)
{
  Vec        x, y, expected;
  PetscReal  norm, expected_norm;
  PetscInt64 before;

  PetscFunctionBeginUser;
  PetscCall(Create(type, &x));
  PetscCall(Create(type, &y));
  PetscCall(Create(VECSTANDARD, &expected));
  PetscCall(VecScale(expected, 2));
  PetscCall(VecShift(expected, 1));
  before = Transfers();
  PetscCall(RunKernels(x, y));
  Expect(Transfers() - before == (DeviceIs("cpu") ? 0 : expected_transfers), "%s: %" PetscInt64_FMT " transfers", type,
         Transfers() - before);
  PetscCall(ExpectClose(y, expected, type));

  /* Neither a cached norm nor a fused one outlives a write. */
  for (int i = 0; i < 2; i++) {
    PetscCall(VecAXPY(y, 1, x));
    PetscCall(VecNorm(y, NORM_2, &norm));
  }
  PetscCall(RunKernels(x, y));
  PetscCall(VecNorm(y, NORM_2, &norm));
  PetscCall(VecNorm(expected, NORM_2, &expected_norm));
  Expect(PetscAbsReal(norm - expected_norm) < 100 * PETSC_MACHINE_EPSILON * norm, "%s: the norm is stale", type);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckGuards(VecType type)
{
  const PetscScalar *read, *host;
  PetscScalar       *written, *other, wrong[N];
  Vec                v, twin;

  PetscFunctionBeginUser;
  PetscCall(Create(type, &v));
  PetscCall(PetscObjectSetName((PetscObject)v, "pressure"));
  PetscCall(VecSellHipGetArray(v, &written));
  ExpectError(VecGetArrayRead(v, &host), "pressure", "not been restored", "VecSellHipRestoreArray()");
  ExpectError(VecSellHipGetArrayRead(v, &read), "not been restored");
  ExpectError(VecAbs(v), "not been restored");
  ExpectError(VecSellHipRestoreArrayWrite(v, &written), "not a device array that VecSellHipGetArrayWrite()");
  other = wrong;
  ExpectError(VecSellHipRestoreArray(v, &other), "a host array goes to VecRestoreArray()");
  PetscCall(VecSellHipRestoreArray(v, &written));
  ExpectError(VecSellHipRestoreArray(v, &written), "Restore each array once");

  PetscCall(VecSellHipGetArrayRead(v, &read));
  PetscCall(VecDuplicate(v, &twin));
  PetscCall(VecCopy(v, twin));
  PetscCall(ExpectClose(twin, v, "A copy of a vector that is being read"));
  ExpectError(VecSet(v, 1), "VecSellHipRestoreArrayRead()");
  ExpectError(VecGetArray(v, &other), "VecSellHipRestoreArrayRead()");
  ExpectError(VecSellHipGetArrayWrite(v, &other), "VecSellHipRestoreArrayRead()");
  PetscCall(VecSellHipRestoreArrayRead(v, &read));
  PetscCall(VecSet(v, 1));
  PetscCall(VecSet(twin, 1));
  PetscCall(ExpectClose(twin, v, "After the errors"));
  PetscCall(VecDestroy(&twin));
  PetscCall(VecDestroy(&v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Two fields of one vector are written at once. */
static PetscErrorCode CheckSubvectors(void)
{
  PetscScalar *array[2], sum;
  PetscInt     first, size;
  Vec          whole, part[2];
  IS           is[2];

  PetscFunctionBeginUser;
  PetscCall(Create(VECSELLHIP, &whole));
  PetscCall(VecGetOwnershipRange(whole, &first, NULL));
  for (int i = 0; i < 2; i++) {
    PetscCall(ISCreateStride(PETSC_COMM_WORLD, N / 2, first + i * N / 2, 1, &is[i]));
    PetscCall(VecGetSubVector(whole, is[i], &part[i]));
  }
  for (int i = 0; i < 2; i++) PetscCall(VecSellHipGetArrayWrite(part[i], &array[i]));
  if (!DeviceIs("cpu")) ExpectError(VecAbs(whole), "not been restored");
  for (int i = 0; i < 2; i++) {
    for (PetscInt k = 0; k < N / 2; k++) array[i][k] = 1 + 2 * i;
    PetscCall(VecSellHipRestoreArrayWrite(part[i], &array[i]));
  }
  for (int i = 0; i < 2; i++) {
    PetscCall(VecRestoreSubVector(whole, is[i], &part[i]));
    PetscCall(ISDestroy(&is[i]));
  }
  PetscCall(VecSum(whole, &sum));
  PetscCall(VecGetSize(whole, &size));
  Expect(sum == 2 * size, "The fields sum to %g", (double)PetscRealPart(sum));
  PetscCall(VecDestroy(&whole));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc stops halfway through its end, and cannot go on. */
static PetscErrorCode CheckNeverRestored(void)
{
  const PetscScalar *array;
  Vec                v;

  PetscFunctionBeginUser;
  PetscCall(Create(VECSELLHIP, &v));
  PetscCall(VecSellHipGetArrayRead(v, &array));
  PetscCall(VecDestroy(&v));
  ExpectError(PetscFinalize(), "not been restored");
  MPI_Finalize();
  _Exit(0);
}

int main(int argc, char **argv)
{
  PetscBool never_restores = PETSC_FALSE;
  void     *stream         = &stream;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-never_restore", &never_restores, NULL));
  if (never_restores) PetscCall(CheckNeverRestored());
  PetscCall(SellHipGetStream(&stream));
  Expect(stream != &stream, "No stream was given");
  PetscCall(CheckGuards(VECSELLHIP));
  PetscCall(CheckGuards(VECSTANDARD));
  if (DeviceIs("cpu") || DeviceIs("emulator")) {
    PetscCall(CheckValues(VECSELLHIP, 1));
    PetscCall(CheckValues(VECSTANDARD, 4));
    PetscCall(CheckSubvectors());
  }
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  testset:
    output_file: ../empty.out
    test:
      suffix: 1
      nsize: {{1 3}}
    test:
      suffix: never_restored_on_cpu
      args: -never_restore

TEST*/
