#include "ksp/offload/vectors.h"

#include "ksp/offload/copies.h"
#include "ksp/offload/gains.h"
#include "mat/impls/sell/parent.h"
#include "vec/impls/sellhip/type.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>
#include <petsc/private/vecimpl.h>
#include <petscdm.h>

static PetscErrorCode Gains(KSP ksp, PetscBool *gains)
{
  OffloadMemory memory = OFFLOAD_OURS;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(ksp->pc->mat, gains));
  if (*gains && ksp->vec_sol) PetscCall(VecGetOffloadMemory(ksp->vec_sol, &memory));
  if (memory == OFFLOAD_OURS) *gains = PETSC_FALSE;
  if (*gains) PetscCall(KSPIteratesEnough(ksp, gains));
  if (*gains) PetscCall(PCRunsOnDevice(ksp->pc, gains));
  if (*gains) PetscCall(SellHipUseDevice());
  if (*gains) *gains = (PetscBool)!SellHipDeviceIsHost();
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Our vectors are faster than PETSc's on its GPU, but those cannot read ours. So where the matrix makes PETSc's, ours
   serve only a solver that has neither inner solvers nor functions of the program's. */
static PetscErrorCode ChooseMemory(KSP ksp, OffloadMemory *memory)
{
  VecType   type = NULL;
  PetscBool is_simple;

  PetscFunctionBegin;
  *memory = OFFLOAD_OURS;
  PetscCall(SellHipGetDefaultVecType(&type));
  if (!strcmp(type, VECSELLHIP)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp->pc, &is_simple, PCNONE, PCJACOBI, PCPBJACOBI, PCVPBJACOBI,
                                      PCSOR, PCILU, PCICC, PCSELLHIPAMG, ""));
  if (!is_simple || ksp->numbermonitors || ksp->converged != KSPConvergedDefault || ksp->pc->mat->nullsp)
    *memory = OFFLOAD_PETSC_GPU;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A KSP that is set up before its first solve has no vector yet. A transposed solve has the operator's other layout. */
static PetscErrorCode Swap(KSP ksp, const OffloadVectors *vectors, OffloadMemory wanted, Vec *place, OffloadSwap *swap)
{
  const PetscBool is_b       = (PetscBool)(place == &ksp->vec_rhs);
  const Mat       A          = ksp->pc->mat;
  const Vec       own        = *place;
  PetscLayout     layout     = is_b ? A->rmap : A->cmap;
  OffloadMemory   memory     = OFFLOAD_HOST;
  PetscBool       has_layout = PETSC_TRUE;
  DM              dm         = ksp->dm;
  Vec             copy       = NULL;

  PetscFunctionBegin;
  if (own) {
    if (!OffloadCanCopy(vectors->gather, own->map, layout)) layout = is_b ? A->cmap : A->rmap;
    has_layout =
        (PetscBool)(OffloadCanCopy(NULL, own->map, layout) || !OffloadCanCopy(vectors->gather, own->map, layout));
    if (has_layout) layout = own->map;
    if (has_layout) PetscCall(VecGetDM(own, &dm));
    PetscCall(VecGetOffloadMemory(own, &memory));
  }
  if (has_layout && (wanted == OFFLOAD_HOST || memory == wanted || memory == OFFLOAD_OURS))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(OffloadGetVector(ksp, is_b ? "SellHipRightHandSide" : "SellHipSolution",
                             (OffloadShape){layout, NULL, wanted}, &copy));
  PetscCall(VecSetDM(copy, vectors->is_moved && vectors->gather ? NULL : dm));
  PetscCall(OffloadSwapIn(place, copy, swap));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadSwapVectors(KSP ksp, PetscBool with_entries, OffloadVectors *vectors)
{
  OffloadMemory wanted = OFFLOAD_HOST;
  PetscBool     gains  = vectors->is_moved;

  PetscFunctionBegin;
  if (!ksp->pc->mat) PetscFunctionReturn(PETSC_SUCCESS);
  if (!gains) PetscCall(Gains(ksp, &gains));
  if (!gains && !vectors->gather) PetscFunctionReturn(PETSC_SUCCESS);
  if (gains) PetscCall(ChooseMemory(ksp, &wanted));
  PetscCall(Swap(ksp, vectors, wanted, &ksp->vec_rhs, &vectors->b));
  PetscCall(Swap(ksp, vectors, wanted, &ksp->vec_sol, &vectors->x));
  if (!with_entries) PetscFunctionReturn(PETSC_SUCCESS);
  if (vectors->b.stand_in) PetscCall(OffloadCopyVector(vectors->gather, (Vec)vectors->b.own, ksp->vec_rhs));
  if (vectors->x.stand_in && ksp->guess_zero) PetscCall(VecZeroEntries(ksp->vec_sol));
  else if (vectors->x.stand_in) PetscCall(OffloadCopyVector(vectors->gather, (Vec)vectors->x.own, ksp->vec_sol));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadRestoreVectors(KSP ksp, PetscBool with_solution, OffloadVectors *vectors)
{
  PetscFunctionBegin;
  PetscCall(OffloadSwapOut(&ksp->vec_rhs, &vectors->b));
  PetscCall(OffloadSwapOut(&ksp->vec_sol, &vectors->x));
  if (with_solution && vectors->x.stand_in)
    PetscCall(OffloadCopyVector(vectors->gather, (Vec)vectors->x.stand_in, ksp->vec_sol));
  PetscFunctionReturn(PETSC_SUCCESS);
}
