#include "comm/halo.h"

#include "comm/patience.h"
#include "comm/routes.h"
#include "device/buffer.h"

/* The device's arrays are made at their first use. */
struct SellHipHaloData {
  SellHipRoutes routes;
  PetscInt     *ghost;     /* as given to SellHipHaloUpdate() */
  PetscInt     *reordered; /* NULL if the ghosts come by owner; else the ghost for each item, then the reverse */
  PetscInt      sum_count; /* the distinct items among those shared */

  SellHipBuffer shared, reordering, sums;
  SellHipBuffer values; /* of the shared items, the ghosts, and the reordered ghosts */
  int           columns, column_capacity;
};

/* The same for one call. */
typedef struct {
  const PetscInt *shared, *ghost_of_item, *item_of_ghost;
  SellHipRowSums  sums;
  PetscScalar    *shared_values, *ghost_values, *item_values;
} Arrays;

static const SellHipCsrKernels *Kernels(void)
{
  return SellHipDeviceCurrent()->backend->csr;
}

static PetscInt GhostCount(SellHipHalo halo)
{
  return SellHipItemCount(halo->routes.owners);
}

static PetscInt SharedCount(SellHipHalo halo)
{
  return SellHipItemCount(halo->routes.holders);
}

PetscBool SellHipHaloHasNeighbours(SellHipHalo halo)
{
  return (PetscBool)(halo && (GhostCount(halo) || SharedCount(halo)));
}

static PetscErrorCode ConnectReordered(MPI_Comm comm, PetscInt count, const PetscSFNode owner[], SellHipHalo halo)
{
  PetscSFNode *sorted;
  PetscInt    *rank;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(2 * (size_t)count, &halo->reordered));
  PetscCall(PetscMalloc2(count, &sorted, count, &rank));
  for (PetscInt i = 0; i < count; i++) {
    rank[i]            = owner[i].rank;
    halo->reordered[i] = i;
  }
  PetscCall(PetscSortIntWithArray(count, rank, halo->reordered));
  for (PetscInt i = 0; i < count; i++) {
    sorted[i]                                   = owner[halo->reordered[i]];
    halo->reordered[count + halo->reordered[i]] = i;
  }
  PetscCall(SellHipRoutesCreate(comm, count, sorted, &halo->routes));
  PetscCall(PetscFree2(sorted, rank));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipHaloCreate(MPI_Comm comm, PetscInt ghost_count, const PetscSFNode owner[], SellHipHalo *halo)
{
  PetscInt in_order = 1;

  PetscFunctionBegin;
  PetscCall(PetscNew(halo));
  while (in_order < ghost_count && owner[in_order - 1].rank <= owner[in_order].rank) in_order++;
  if (in_order < ghost_count) PetscCall(ConnectReordered(comm, ghost_count, owner, *halo));
  else PetscCall(SellHipRoutesCreate(comm, ghost_count, owner, &(*halo)->routes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipHaloUpdate(PetscLayout layout, PetscInt ghost_count, const PetscInt ghost[], SellHipHalo *halo)
{
  PetscBool    same  = (PetscBool)(*halo && GhostCount(*halo) == ghost_count);
  PetscSFNode *owner = NULL;
  int          differs;

  PetscFunctionBegin;
  if (same && ghost_count) PetscCall(PetscArraycmp((*halo)->ghost, ghost, ghost_count, &same));
  differs = !same;
  PetscCall(SellHipReducePatiently(&differs, 1, MPI_INT, MPI_LOR, layout->comm));
  if (!differs) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipHaloDestroy(halo));
  PetscCall(SellHipFindOwners(layout, ghost_count, ghost, &owner));
  PetscCall(SellHipHaloCreate(layout->comm, ghost_count, owner, halo));
  PetscCall(PetscFree(owner));
  PetscCall(PetscMalloc1(ghost_count, &(*halo)->ghost));
  PetscCall(PetscArraycpy((*halo)->ghost, ghost, ghost_count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipHaloDestroy(SellHipHalo *halo)
{
  PetscFunctionBegin;
  if (!*halo) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipRoutesDestroy(&(*halo)->routes));
  SellHipBufferRelease(&(*halo)->shared);
  SellHipBufferRelease(&(*halo)->reordering);
  SellHipBufferRelease(&(*halo)->sums);
  SellHipBufferRelease(&(*halo)->values);
  PetscCall(PetscFree((*halo)->reordered));
  PetscCall(PetscFree((*halo)->ghost));
  PetscCall(PetscFree(*halo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus UseList(const PetscInt host[], size_t count, SellHipBuffer *buffer, const PetscInt **list)
{
  if (!*buffer && host) SellHipTry(SellHipBufferCreateCopy(host, count * sizeof(*host), buffer));
  return SellHipBufferUse(*buffer, list);
}

static SellHipStatus UseArrays(SellHipHalo halo, Arrays *arrays)
{
  const size_t shared = (size_t)SharedCount(halo), ghosts = (size_t)GhostCount(halo), columns = (size_t)halo->columns;
  const PetscInt *sums;

  *arrays = (Arrays){0};
  if (halo->columns > halo->column_capacity) SellHipBufferRelease(&halo->values);
  if (!halo->values) halo->column_capacity = halo->columns;
  SellHipTry(SellHipBufferProvide((shared + (halo->reordered ? 2 : 1) * ghosts) * columns, &halo->values,
                                  &arrays->shared_values));
  SellHipTry(UseList(halo->routes.shared, shared, &halo->shared, &arrays->shared));
  SellHipTry(UseList(halo->reordered, 2 * ghosts, &halo->reordering, &arrays->ghost_of_item));
  SellHipTry(SellHipBufferUse(halo->sums, &sums));
  if (sums) arrays->sums = (SellHipRowSums){halo->sum_count, sums + shared, sums + 2 * shared, sums};
  if (!arrays->shared_values) return SELLHIP_OK;
  arrays->item_values = arrays->ghost_values = arrays->shared_values + shared * columns;
  if (!halo->reordered) return SELLHIP_OK;
  arrays->item_values += ghosts * columns;
  arrays->item_of_ghost = arrays->ghost_of_item + ghosts;
  return SELLHIP_OK;
}

SellHipStatus SellHipHaloGetGhosts(SellHipHalo halo, int columns, SellHipBlock *ghosts)
{
  Arrays arrays;

  halo->columns = columns;
  SellHipTry(UseArrays(halo, &arrays));
  *ghosts = (SellHipBlock){arrays.ghost_values, columns, 1};
  return SELLHIP_OK;
}

static SellHipStatus Reorder(SellHipHalo halo, const PetscInt index[], PetscScalar *from, PetscScalar *to)
{
  if (!index) return SELLHIP_OK;
  return Kernels()->gather_rows(GhostCount(halo), index, halo->columns, (SellHipBlock){from, halo->columns, 1}, to);
}

static PetscErrorCode BeginTransfer(SellHipHalo halo, PetscBool to_owners, const PetscScalar *from, PetscScalar *to,
                                    SellHipStatus status)
{
  SellHipTransfer transfer =
      SellHipRoutesTransfer(&halo->routes, to_owners, MPIU_SCALAR, status ? NULL : from, status ? NULL : to);

  transfer.width = halo->columns;
  return SellHipChannelBegin(halo->routes.channel, &transfer);
}

PetscErrorCode SellHipHaloFetchBegin(SellHipHalo halo, int columns, SellHipBlock x, SellHipStatus *status)
{
  Arrays arrays = {0};

  halo->columns = columns;
  if (!*status) *status = UseArrays(halo, &arrays);
  if (!*status) *status = Kernels()->gather_rows(SharedCount(halo), arrays.shared, columns, x, arrays.shared_values);
  return BeginTransfer(halo, PETSC_FALSE, arrays.shared_values, arrays.item_values, *status);
}

PetscErrorCode SellHipHaloFetchEnd(SellHipHalo halo, SellHipBlock *ghosts, SellHipStatus *status)
{
  Arrays arrays = {0};

  PetscFunctionBegin;
  PetscCall(SellHipChannelEnd(halo->routes.channel, status));
  if (!*status) *status = UseArrays(halo, &arrays);
  if (!*status) *status = Reorder(halo, arrays.item_of_ghost, arrays.item_values, arrays.ghost_values);
  *ghosts = (SellHipBlock){arrays.ghost_values, halo->columns, 1};
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An item may come back from several ranks. The sources, the targets and the starts of the sums lie in one buffer. */
static PetscErrorCode PlanSums(SellHipHalo halo, SellHipStatus *status)
{
  const PetscInt count = SharedCount(halo);
  PetscInt      *source, *target, *start;

  PetscFunctionBegin;
  PetscCall(PetscCalloc1(3 * (size_t)count + 1, &source));
  target = source + count;
  start  = target + count;
  for (PetscInt i = 0; i < count; i++) source[i] = i;
  PetscCall(PetscArraycpy(target, halo->routes.shared, count));
  PetscCall(PetscSortIntWithArray(count, target, source));
  halo->sum_count = 0;
  for (PetscInt first = 0, end = 0; first < count; first = end) {
    while (end < count && target[end] == target[first]) end++;
    PetscCall(PetscSortInt(end - first, source + first));
    target[halo->sum_count]  = target[first];
    start[++halo->sum_count] = end;
  }
  *status = SellHipBufferCreateCopy(source, (3 * (size_t)count + 1) * sizeof(*source), &halo->sums);
  PetscCall(PetscFree(source));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipHaloReturnBegin(SellHipHalo halo, int columns, SellHipStatus *status)
{
  Arrays arrays = {0};

  PetscFunctionBegin;
  halo->columns = columns;
  if (!*status && !halo->sums) PetscCall(PlanSums(halo, status));
  if (!*status) *status = UseArrays(halo, &arrays);
  if (!*status) *status = Reorder(halo, arrays.ghost_of_item, arrays.ghost_values, arrays.item_values);
  PetscCall(BeginTransfer(halo, PETSC_TRUE, arrays.item_values, arrays.shared_values, *status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipHaloReturnEnd(SellHipHalo halo, SellHipBlock y, SellHipStatus *status)
{
  Arrays arrays = {0};

  PetscFunctionBegin;
  PetscCall(SellHipChannelEnd(halo->routes.channel, status));
  if (!*status) *status = UseArrays(halo, &arrays);
  if (!*status) *status = Kernels()->add_rows(&arrays.sums, halo->columns, arrays.shared_values, y);
  PetscFunctionReturn(PETSC_SUCCESS);
}
