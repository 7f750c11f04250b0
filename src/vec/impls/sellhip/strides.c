/* Whatever is amiss with a call, the parent says so. */
#include "vec/impls/sellhip/strides.h"

#include "vec/impls/sellhip/mirror.h"
#include "vec/impls/sellhip/parent.h"

/* Some of the entries in each block of a vector. */
typedef struct {
  Vec             vector;
  PetscInt        block_size;
  const PetscInt *component; /* NULL is 0, 1, 2, ... */
} Components;

static PetscBool AreValid(PetscInt count, Components c, PetscInt blocks)
{
  for (PetscInt j = 0; c.component && j < count; j++)
    if (c.component[j] < 0 || c.component[j] >= c.block_size) return PETSC_FALSE;
  return (PetscBool)(c.block_size > 0 && (PetscInt64)blocks * c.block_size == c.vector->map->n);
}

static SellHipPlaces Places(Components c, PetscInt j)
{
  return (SellHipPlaces){NULL, c.component ? c.component[j] : j, c.block_size};
}

static PetscErrorCode TryMove(PetscInt count, Components from, Components to, InsertMode mode, PetscBool *is_done)
{
  const PetscBool    is_max = (PetscBool)(mode == MAX_VALUES && !PetscDefined(USE_COMPLEX));
  const SellHipMerge merge = is_max ? SELLHIP_MERGE_MAX : mode == ADD_VALUES ? SELLHIP_MERGE_ADD : SELLHIP_MERGE_INSERT;
  const PetscInt     blocks     = from.vector->map->n / PetscMax(from.block_size, 1);
  const PetscBool    overwrites = (PetscBool)(mode == INSERT_VALUES && !to.component);
  SellHipVecView     views[]    = {{.vector = from.vector, .access = SELLHIP_READ},
                                   {.vector = to.vector, .access = overwrites ? SELLHIP_WRITE : SELLHIP_READ_WRITE}};
  SellHipStatus      status     = SELLHIP_OK;

  PetscFunctionBegin;
  *is_done = (PetscBool)((mode == INSERT_VALUES || mode == ADD_VALUES || is_max) && AreValid(count, from, blocks) &&
                         AreValid(count, to, blocks));
  if (*is_done) PetscCall(SellHipMirrorsMoveOnDevice(from.vector, to.vector, is_done));
  if (!*is_done) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipVecsOpen(2, views));
  for (PetscInt j = 0; j < count && !status; j++) {
    const SellHipMoves moves = {.targets = blocks, .width = 1, .from = Places(from, j), .to = Places(to, j)};

    status = SellHipGetVecKernels()->move(&moves, merge, views[0].array, views[1].array);
  }
  PetscCall(SellHipVecsClose(2, views, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecStrideGather_SellHip(Vec v, PetscInt start, Vec s, InsertMode mode)
{
  PetscBool is_done = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(TryMove(1, (Components){v, v->map->bs, &start}, (Components){s, 1, NULL}, mode, &is_done));
  if (!is_done) PetscCall(VecParentOps_SellHip(v)->stridegather(v, start, s, mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecStrideScatter_SellHip(Vec s, PetscInt start, Vec v, InsertMode mode)
{
  PetscBool is_done = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(TryMove(1, (Components){s, 1, NULL}, (Components){v, v->map->bs, &start}, mode, &is_done));
  if (!is_done) PetscCall(VecParentOps_SellHip(v)->stridescatter(s, start, v, mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecStrideSubSetGather_SellHip(Vec v, PetscInt count, const PetscInt of_v[], const PetscInt of_s[],
                                                    Vec s, InsertMode mode)
{
  PetscBool is_done = PETSC_FALSE;

  PetscFunctionBegin;
  if (of_v && count == s->map->bs)
    PetscCall(TryMove(count, (Components){v, v->map->bs, of_v}, (Components){s, count, of_s}, mode, &is_done));
  if (!is_done) PetscCall(VecParentOps_SellHip(v)->stridesubsetgather(v, count, of_v, of_s, s, mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The parent's maximum takes its operands the other way round here, which matters to a NaN. */
static PetscErrorCode VecStrideSubSetScatter_SellHip(Vec s, PetscInt count, const PetscInt of_s[],
                                                     const PetscInt of_v[], Vec v, InsertMode mode)
{
  PetscBool is_done = PETSC_FALSE;

  PetscFunctionBegin;
  if (of_v && count == s->map->bs && mode != MAX_VALUES)
    PetscCall(TryMove(count, (Components){s, count, of_s}, (Components){v, v->map->bs, of_v}, mode, &is_done));
  if (!is_done) PetscCall(VecParentOps_SellHip(v)->stridesubsetscatter(s, count, of_s, of_v, v, mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void VecInstallStrides_SellHip(Vec v)
{
  v->ops->stridegather        = VecStrideGather_SellHip;
  v->ops->stridescatter       = VecStrideScatter_SellHip;
  v->ops->stridesubsetgather  = VecStrideSubSetGather_SellHip;
  v->ops->stridesubsetscatter = VecStrideSubSetScatter_SellHip;
}
