#include "comm/patience.h"

#include <time.h>

static const SellHipGather *current;

/* Each sleep is a small part of the wait so far, which bounds the delay. A short wait has none. */
static PetscErrorCode Await(const SellHipGather *gather)
{
  const double start = MPI_Wtime();
  PetscMPIInt  has_come;

  PetscFunctionBegin;
  for (;;) {
    const double waited = MPI_Wtime() - start;

    PetscCallMPI(MPI_Iprobe(gather->worker[gather->rank], gather->tag, gather->comm, &has_come, MPI_STATUS_IGNORE));
    if (has_come) break;
    if (waited > 1e-3) nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * PetscMin(waited / 32, 2e-3))}, NULL);
  }
  PetscCallMPI(MPI_Recv(NULL, 0, MPI_BYTE, gather->worker[gather->rank], gather->tag, gather->comm, MPI_STATUS_IGNORE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipAwaitWorker(const SellHipGather *gather)
{
  const SellHipRankRun run = SellHipGatherRun(gather);

  PetscFunctionBegin;
  if (!SellHipIsWorker(gather)) PetscCall(Await(gather));
  else
    for (PetscMPIInt member = run.first; member < run.end; member++)
      if (member != gather->rank) PetscCallMPI(MPI_Send(NULL, 0, MPI_BYTE, member, gather->tag, gather->comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SellHipWorkGathered(const SellHipGather *gather)
{
  current = gather;
}

PetscErrorCode SellHipAwaitWorkers(MPI_Comm comm)
{
  return current && current->comm == comm ? SellHipAwaitWorker(current) : PETSC_SUCCESS;
}

PetscErrorCode SellHipReducePatiently(void *values, PetscMPIInt count, MPI_Datatype type, MPI_Op operation,
                                      MPI_Comm comm)
{
  PetscFunctionBegin;
  PetscCall(SellHipAwaitWorkers(comm));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}
