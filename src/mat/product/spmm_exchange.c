/* The parallel product: one exchange, along the vectors' halo, carries the needed rows of all columns. */
#include "mat/product/spmm.h"

#include "comm/halo.h"

#include <petscsf.h>

/* Whole rows, one after another. On the cpu device the two arrays are one. */
typedef struct {
  size_t       entries;
  PetscScalar *host, *device;
} Rows;

static PetscErrorCode CreateRows(PetscInt count, int columns, Rows *rows, SellHipStatus *status)
{
  PetscFunctionBegin;
  *rows = (Rows){.entries = (size_t)count * columns};
  PetscCall(PetscCalloc1(rows->entries, &rows->host));
  if (SellHipDeviceIsHost()) rows->device = rows->host;
  else if (!*status) *status = SellHipAllocateArray(rows->entries, &rows->device);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyRows(Rows *rows)
{
  PetscFunctionBegin;
  if (!SellHipDeviceIsHost()) SellHipRelease(rows->device);
  PetscCall(PetscFree(rows->host));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Leave(const Rows *rows, SellHipStatus *status)
{
  if (!*status && !SellHipDeviceIsHost())
    *status = SellHipDownload(rows->host, rows->device, rows->entries * sizeof(PetscScalar));
  for (size_t i = 0; *status && i < rows->entries; i++) rows->host[i] = NAN;
}

static void Arrive(const Rows *rows, SellHipStatus *status)
{
  if (!*status && !SellHipDeviceIsHost())
    *status = SellHipUpload(rows->device, rows->host, rows->entries * sizeof(PetscScalar));
}

/* The diagonal block's product runs while the messages travel. */
PetscErrorCode SellHipMultiplyBlockInParallel(SellHipHalo halo, const SellHipSpmmOperands *p, SellHipStatus *status)
{
  const SellHipSpmmKernels *kernels = SellHipDeviceCurrent()->backend->spmm;
  SellHipHaloRoutes         routes;
  Rows                      shared, ghosts;
  SellHipBlock              ghost_block;
  MPI_Datatype              row = MPIU_SCALAR;

  PetscFunctionBegin;
  if (!*status) *status = SellHipHaloUnspill(halo);
  routes = SellHipHaloGetRoutes(halo);
  PetscCall(CreateRows(routes.shared_count, p->columns, &shared, status));
  PetscCall(CreateRows(routes.ghost_count, p->columns, &ghosts, status));
  ghost_block = (SellHipBlock){ghosts.device, p->columns, 1};
  /* PetscSF cannot add up a derived type of one scalar. */
  if (p->columns > 1) {
    PetscCallMPI(MPI_Type_contiguous(p->columns, MPIU_SCALAR, &row));
    PetscCallMPI(MPI_Type_commit(&row));
  }
  if (p->transposed) {
    if (!*status)
      *status =
          SellHipMultiplyBlock(p->off_diagonal, (SellHipSpmm){.x = p->x, .y = ghost_block, .columns = p->columns});
    Leave(&ghosts, status);
    PetscCall(PetscSFReduceWithMemTypeBegin(routes.sf, row, PETSC_MEMTYPE_HOST, ghosts.host, PETSC_MEMTYPE_HOST,
                                            shared.host, MPIU_SUM));
    if (!*status) *status = SellHipMultiplyBlock(p->diagonal, SellHipDiagonalProduct(p));
    PetscCall(PetscSFReduceEnd(routes.sf, row, ghosts.host, shared.host, MPIU_SUM));
    Arrive(&shared, status);
    if (!*status)
      *status = kernels->scatter_add(routes.shared_count, routes.shared_index, p->columns, shared.device, p->y);
  } else {
    if (!*status) *status = kernels->gather(routes.shared_count, routes.shared_index, p->columns, p->x, shared.device);
    Leave(&shared, status);
    PetscCall(PetscSFBcastWithMemTypeBegin(routes.sf, row, PETSC_MEMTYPE_HOST, shared.host, PETSC_MEMTYPE_HOST,
                                           ghosts.host, MPI_REPLACE));
    if (!*status) *status = SellHipMultiplyBlock(p->diagonal, SellHipDiagonalProduct(p));
    PetscCall(PetscSFBcastEnd(routes.sf, row, shared.host, ghosts.host, MPI_REPLACE));
    Arrive(&ghosts, status);
    if (!*status)
      *status = SellHipMultiplyBlock(p->off_diagonal,
                                     (SellHipSpmm){.x = ghost_block, .y = p->y, .columns = p->columns, .add = true});
  }
  if (p->columns > 1) PetscCallMPI(MPI_Type_free(&row));
  PetscCall(DestroyRows(&shared));
  PetscCall(DestroyRows(&ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}
