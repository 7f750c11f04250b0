#include "ksp/offload/foresee.h"

#include <petsc/private/matimpl.h>

enum { LIKELY_ROW_LENGTH = 8 };

static PetscBool is_waiting;
static PetscInt  least_rows;

void OffloadForeseeBy(const OffloadOptions *options)
{
  is_waiting = options->asks_for_all;
  least_rows = options->least_entries / LIKELY_ROW_LENGTH;
}

/* A program has set its local sizes, its global ones, or neither. */
PetscErrorCode OffloadForesee(Mat A)
{
  PetscMPIInt ranks;

  PetscFunctionBegin;
  if (!is_waiting) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)A), &ranks));
  if (PetscMax(A->rmap->N, (PetscInt64)A->rmap->n * ranks) < least_rows) PetscFunctionReturn(PETSC_SUCCESS);
  is_waiting = PETSC_FALSE;
  PetscCall(SellHipWarmUpDevice());
  PetscFunctionReturn(PETSC_SUCCESS);
}
