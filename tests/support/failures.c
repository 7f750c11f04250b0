#include "failures.h"

#include <unistd.h>

enum { SECONDS_TO_HANG = 100 };

static PetscInt64 failing_allocation;
static int        spill_notices;

static PetscMPIInt FailingRank(void)
{
  return PetscGlobalSize == 2;
}

PetscBool IsFailingRank(void)
{
  return (PetscBool)(PetscGlobalRank == FailingRank());
}

static PetscErrorCode CountNotice(const char format[], ...)
{
  spill_notices += strstr(format, "Going on in the host's memory") != NULL;
  return PETSC_SUCCESS;
}

int SpillNotices(void)
{
  return spill_notices;
}

PetscErrorCode StartFailure(PetscInt64 n)
{
  PetscFunctionBeginUser;
  PetscCall(SellHipFailAllocation(IsFailingRank() ? n : 0));
  failing_allocation = Counter(SELLHIP_COUNTER_ALLOCATIONS) + n;
  spill_notices      = 0;
  PetscErrorPrintf   = CountNotice;
  (void)alarm(SECONDS_TO_HANG);
  PetscCall(StartCatchingErrors());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FinishFailure(PetscErrorCode error, const char what[], PetscBool *failed)
{
  const char *const words[] = {IsFailingRank() ? "Could not allocate" : "another rank", NULL};
  int               reached = Counter(SELLHIP_COUNTER_ALLOCATIONS) >= failing_allocation;

  PetscFunctionBeginUser;
  PetscErrorPrintf = PetscErrorPrintfDefault;
  PetscCallMPI(MPI_Bcast(&reached, 1, MPI_INT, FailingRank(), PETSC_COMM_WORLD));
  (void)alarm(0);
  if (reached) PetscCall(CheckCaughtError(error, what, words));
  else PetscCall(PetscPopErrorHandler());
  PetscCall(SellHipFailAllocation(0));
  Expect(error == (reached ? PETSC_ERR_MEM : PETSC_SUCCESS), "%s gave error %d", what, (int)error);
  *failed = (PetscBool)reached;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Unlock(Vec vector)
{
  PetscInt locks = 0;

  PetscFunctionBeginUser;
  (void)vector; /* An optimised PETSc 3.18 has no locks. */
  PetscCall(VecLockGet(vector, &locks));
  for (; locks > 0; locks--) PetscCall(VecLockReadPop(vector));
  PetscFunctionReturn(PETSC_SUCCESS);
}
