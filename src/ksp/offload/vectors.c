#include "ksp/offload/vectors.h"

#include "ksp/offload/choice.h"
#include "mat/impls/sell/parent.h"
#include "vec/impls/sellhip/type.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>
#include <petsc/private/vecimpl.h>
#include <petscdm.h>

static PetscErrorCode IsOnHost(Vec vector, PetscBool *is_on_host)
{
  return PetscObjectTypeCompareAny((PetscObject)vector, is_on_host, VECSEQ, VECMPI, VECNEST, "");
}

static PetscErrorCode Gains(KSP ksp, PetscBool *gains)
{
  PetscFunctionBegin;
  *gains = PETSC_FALSE;
  if (ksp->pc->mat) PetscCall(IsOnHost(ksp->vec_sol, gains));
  if (*gains) PetscCall(MatIsSellHip(ksp->pc->mat, gains));
  if (*gains) PetscCall(KSPIteratesEnough(ksp, gains));
  if (*gains) PetscCall(PCRunsOnDevice(ksp->pc, gains));
  if (*gains) PetscCall(SellHipUseDevice());
  if (*gains) *gains = (PetscBool)!SellHipDeviceIsHost();
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The KSP keeps it under `key`. */
static PetscErrorCode GetCopy(KSP ksp, const char key[], PetscLayout layout, Vec *copy)
{
  PetscBool fits = PETSC_FALSE;
  VecType   type = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)ksp, key, (PetscObject *)copy));
  if (*copy) PetscCall(PetscLayoutCompare((*copy)->map, layout, &fits));
  if (fits) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipGetDefaultVecType(&type));
  PetscCall(VecCreate(PetscObjectComm((PetscObject)ksp), copy));
  PetscCall(VecSetSizes(*copy, layout->n, layout->N));
  PetscCall(VecSetBlockSize(*copy, PetscAbs(layout->bs)));
  PetscCall(VecSetType(*copy, type));
  PetscCall(PetscObjectCompose((PetscObject)ksp, key, (PetscObject)*copy));
  PetscCall(PetscObjectDereference((PetscObject)*copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* VecCopy() would refuse a nest. */
static PetscErrorCode CopyEntries(Vec from, Vec to)
{
  const PetscScalar *source;
  PetscScalar       *target;

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(from, &source));
  PetscCall(VecGetArrayWrite(to, &target));
  PetscCall(PetscArraycpy(target, source, from->map->n));
  PetscCall(VecRestoreArrayWrite(to, &target));
  PetscCall(VecRestoreArrayRead(from, &source));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A KSP that is set up before its first solve has no vector yet, and then `layout` is the one to expect. */
static PetscErrorCode Swap(KSP ksp, const char key[], PetscLayout layout, Vec *place, OffloadSwap *swap)
{
  PetscBool is_on_host = PETSC_TRUE;
  DM        dm         = ksp->dm;
  Vec       copy       = NULL;

  PetscFunctionBegin;
  if (*place) PetscCall(IsOnHost(*place, &is_on_host));
  if (!is_on_host) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GetCopy(ksp, key, *place ? (*place)->map : layout, &copy));
  if (*place) PetscCall(VecGetDM(*place, &dm));
  PetscCall(VecSetDM(copy, dm));
  PetscCall(OffloadSwapIn(place, copy, swap));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadSwapVectors(KSP ksp, PetscBool is_moved, PetscBool with_entries, OffloadVectors *vectors)
{
  PetscBool gains = is_moved;

  PetscFunctionBegin;
  if (!gains) PetscCall(Gains(ksp, &gains));
  if (!gains || !ksp->pc->mat) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Swap(ksp, "SellHipRightHandSide", ksp->pc->mat->rmap, &ksp->vec_rhs, &vectors->b));
  PetscCall(Swap(ksp, "SellHipSolution", ksp->pc->mat->cmap, &ksp->vec_sol, &vectors->x));
  if (!with_entries) PetscFunctionReturn(PETSC_SUCCESS);
  if (vectors->b.stand_in) PetscCall(CopyEntries((Vec)vectors->b.own, ksp->vec_rhs));
  if (vectors->x.stand_in)
    PetscCall(ksp->guess_zero ? VecZeroEntries(ksp->vec_sol) : CopyEntries((Vec)vectors->x.own, ksp->vec_sol));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadRestoreVectors(KSP ksp, PetscBool with_solution, OffloadVectors *vectors)
{
  PetscFunctionBegin;
  PetscCall(OffloadSwapOut(&ksp->vec_rhs, &vectors->b));
  PetscCall(OffloadSwapOut(&ksp->vec_sol, &vectors->x));
  if (with_solution && vectors->x.stand_in) PetscCall(CopyEntries((Vec)vectors->x.stand_in, ksp->vec_sol));
  PetscFunctionReturn(PETSC_SUCCESS);
}
