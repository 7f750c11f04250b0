#include "check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char caught_message[4096];

static PetscErrorCode Catch(MPI_Comm comm, int line, const char *function, const char *file, PetscErrorCode error,
                            PetscErrorType type, const char *message, void *context)
{
  (void)comm, (void)line, (void)function, (void)file, (void)context;
  if (type == PETSC_ERROR_INITIAL) snprintf(caught_message, sizeof(caught_message), "%s", message ? message : "");
  return error;
}

PetscErrorCode StartCatchingErrors(void)
{
  caught_message[0] = '\0';
  return PetscPushErrorHandler(Catch, NULL);
}

PetscErrorCode CheckCaughtError(PetscErrorCode error, const char call[], const char *const words[])
{
  PetscFunctionBeginUser;
  PetscCall(PetscPopErrorHandler());
  Expect(error, "%s did not fail", call);
  for (; *words; words++)
    Expect(strstr(caught_message, *words), "%s failed with \"%s\", which lacks \"%s\"", call, caught_message, *words);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StartTest(int *argc, char ***argv, const char help[])
{
  PetscCall(PetscInitialize(argc, argv, NULL, help));
  /* The device options go to every program, and some never open the device. */
  PetscCall(PetscOptionsSetValue(NULL, "-options_left", "0"));
  return SellHipRegisterAll();
}

PetscErrorCode FinishTest(void)
{
  const PetscInt64 leaked = Counter(SELLHIP_COUNTER_BYTES_IN_USE);

  Expect(leaked == 0, "%" PetscInt64_FMT " bytes of device memory are still in use", leaked);
  return PetscFinalize();
}

PetscErrorCode Skip(const char reason[])
{
  const char *path = getenv("SELLHIP_SKIP_FILE");
  FILE       *file = path ? fopen(path, "w") : stdout;

  PetscFunctionBeginUser;
  Expect(file, "Cannot write %s", path);
  fprintf(file, "%s\n", reason);
  if (path) fclose(file);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscInt64 Counter(SellHipCounter counter)
{
  PetscInt64 value = 0;

  PetscCallAbort(PETSC_COMM_SELF, SellHipGetCounter(counter, &value));
  return value;
}

PetscInt64 Transfers(void)
{
  return Counter(SELLHIP_COUNTER_UPLOADS) + Counter(SELLHIP_COUNTER_DOWNLOADS);
}

PetscInt EventCount(const char name[])
{
  PetscEventPerfInfo info;
  PetscLogEvent      event;

  PetscCallAbort(PETSC_COMM_SELF, PetscLogEventGetId(name, &event));
  PetscCallAbort(PETSC_COMM_SELF, PetscLogEventGetPerfInfo(0, event, &info));
  return info.count;
}

PetscBool DeviceIs(const char name[])
{
  const char *device = "";

  PetscCallAbort(PETSC_COMM_SELF, SellHipGetDeviceName(&device));
  return (PetscBool)(strcmp(device, name) == 0);
}

PetscErrorCode ExpectClose(Vec actual, Vec expected, const char what[])
{
  const PetscScalar *have, *want;
  PetscInt           n, expected_n;
  PetscReal          scale;

  PetscFunctionBeginUser;
  PetscCall(VecNorm(expected, NORM_INFINITY, &scale));
  PetscCall(VecGetLocalSize(actual, &n));
  PetscCall(VecGetLocalSize(expected, &expected_n));
  Expect(n == expected_n, "%s: %" PetscInt_FMT " local entries, not %" PetscInt_FMT, what, n, expected_n);
  PetscCall(VecGetArrayRead(actual, &have));
  PetscCall(VecGetArrayRead(expected, &want));
  for (PetscInt i = 0; i < n; i++)
    Expect(PetscAbsScalar(have[i] - want[i]) <= 1000 * PETSC_MACHINE_EPSILON * scale,
           "%s: local entry %" PetscInt_FMT " is %.17g%+.17gi, not %.17g%+.17gi", what, i,
           (double)PetscRealPart(have[i]), (double)PetscImaginaryPart(have[i]), (double)PetscRealPart(want[i]),
           (double)PetscImaginaryPart(want[i]));
  PetscCall(VecRestoreArrayRead(expected, &want));
  PetscCall(VecRestoreArrayRead(actual, &have));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectValues(Vec actual, const PetscScalar expected[], const char what[])
{
  const PetscScalar *have;
  PetscInt           first, end;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(actual, &first, &end));
  PetscCall(VecGetArrayRead(actual, &have));
  for (PetscInt i = first; i < end; i++)
    Expect(have[i - first] == expected[i], "%s: entry %" PetscInt_FMT " is %.17g%+.17gi, not %.17g%+.17gi", what, i,
           (double)PetscRealPart(have[i - first]), (double)PetscImaginaryPart(have[i - first]),
           (double)PetscRealPart(expected[i]), (double)PetscImaginaryPart(expected[i]));
  PetscCall(VecRestoreArrayRead(actual, &have));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscInt RandomBelow(Random *random, PetscInt limit)
{
  random->state = random->state * 6364136223846793005u + 1442695040888963407u;
  return (PetscInt)((random->state >> 33) % (uint64_t)limit);
}

PetscScalar RandomExactScalar(Random *random)
{
  PetscScalar value = (PetscReal)(RandomBelow(random, 16) - 8) / 4;

  if (value == 0) value = 2;
#if defined(PETSC_USE_COMPLEX)
  value += PETSC_i * (PetscReal)(RandomBelow(random, 9) - 4) / 4;
#endif
  return value;
}

PetscErrorCode FillExact(Vec vector, uint64_t seed)
{
  Random       random = {seed};
  PetscScalar *array;
  PetscInt     first, end;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(vector, &first, &end));
  PetscCall(VecGetArrayWrite(vector, &array));
  for (PetscInt i = 0; i < end; i++) {
    const PetscScalar value = RandomExactScalar(&random);

    if (i >= first) array[i - first] = value;
  }
  PetscCall(VecRestoreArrayWrite(vector, &array));
  PetscFunctionReturn(PETSC_SUCCESS);
}
