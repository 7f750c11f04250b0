#include "ksp/offload/pc.h"

#include "ksp/offload/copies.h"
#include "vec/impls/sellhip/type.h"

#include <petsc/private/matimpl.h>
#include <petsc/private/pcimpl.h>
#include <petsc/private/vecimpl.h>
#include <petscdm.h>

/* A grid that PCMG coarsens belongs to the solver, so it may have our types. Its own coarser grids inherit them. */
static PetscErrorCode GiveOurTypes(DM fine, DM coarse, void *context)
{
  PetscBool is_grid;
  VecType   type = NULL;

  PetscFunctionBegin;
  (void)context;
  PetscCall(PetscObjectTypeCompare((PetscObject)fine, DMDA, &is_grid));
  if (!is_grid) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipGetDefaultVecType(&type));
  PetscCall(DMSetMatType(coarse, MATSELLHIP));
  PetscCall(DMSetVecType(coarse, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PCSetUp() has looked at the original, whose count of patterns may have missed one. In older versions, options have
   also given a factor the solver package of the original's type. */
static PetscErrorCode SetUpForStandIn(PC pc, OffloadPlacement *placement)
{
  PetscBool is_factor;

  PetscFunctionBegin;
  if (placement->pattern_owner != ((PetscObject)pc->pmat)->id || placement->pattern_state != pc->pmat->nonzerostate)
    pc->flag = DIFFERENT_NONZERO_PATTERN;
  placement->pattern_owner = ((PetscObject)pc->pmat)->id;
  placement->pattern_state = pc->pmat->nonzerostate;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)pc, &is_factor, PCILU, PCICC, ""));
  if (is_factor && !pc->setupcalled) PetscUseTypeMethod(pc, reset);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscBool CoarsensOnDevice(PC pc, const OffloadPlacement *placement)
{
  return (PetscBool)(pc->dm && placement && placement->swapper && !placement->choice.gather);
}

PetscErrorCode OffloadBeginPCSetUp(PC pc, OffloadSetUp *set_up)
{
  OffloadPlacement *placement;

  PetscFunctionBegin;
  PetscCall(OffloadPlace(pc, NULL));
  placement = OffloadGetPlacement(pc);
  if (!placement) PetscFunctionReturn(PETSC_SUCCESS);
  placement->is_chosen_by_ksp = placement->is_judged = placement->is_updated = PETSC_FALSE;
  if (placement->kind && placement->swapper) PetscCall(OffloadSuspend(pc, &set_up->pause));
  PetscCall(OffloadBeginCall(pc, placement->kind ? OFFLOAD_KEEP : OFFLOAD_SWAP, &set_up->call));
  if (placement->swapper) PetscCall(SetUpForStandIn(pc, placement));
  if (CoarsensOnDevice(pc, placement)) PetscCall(DMCoarsenHookAdd(pc->dm, GiveOurTypes, NULL, pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadEndPCSetUp(PC pc, OffloadSetUp *set_up, PetscErrorCode error)
{
  PetscFunctionBegin;
  if (CoarsensOnDevice(pc, OffloadGetPlacement(pc))) PetscCall(DMCoarsenHookRemove(pc->dm, GiveOurTypes, NULL, pc));
  error = OffloadEndCall(pc, &set_up->call, error);
  PetscCall(set_up->pause.swapper ? OffloadResume(pc, &set_up->pause, error) : error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `gathered->pc` is NULL if the kind cannot take the PC as it now is. */
static PetscErrorCode Prepare(PC pc, OffloadPlacement *placement, GatheredPC *gathered)
{
  PetscFunctionBegin;
  *gathered = (GatheredPC){0};
  if (!placement->is_judged) PetscCall(OffloadJudge(pc, placement));
  if (!placement->parts) PetscFunctionReturn(PETSC_SUCCESS);
  *gathered = (GatheredPC){pc, placement->choice.gather, (Mat)placement->swapper->pmat.own, placement->parts};
  if (!placement->is_updated && placement->kind->update) PetscCall(placement->kind->update(gathered));
  placement->is_updated = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadSetUpOnBlocks(PC pc, PetscErrorCode (*own_method)(PC))
{
  OffloadPlacement *const placement = OffloadGetPlacement(pc);
  GatheredPC              gathered  = {0};

  PetscFunctionBegin;
  /* Older versions come here before the set-up, if the PC has got a new type. */
  if (pc->setupcalled && placement && placement->kind && placement->swapper && placement->kind->update)
    PetscCall(Prepare(pc, placement, &gathered));
  if (!gathered.pc) PetscCall(own_method(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `*vector` gives way to one of `shape`, unless it has that layout, and is no nest that would meet ours. */
static PetscErrorCode LayOut(PC pc, const char name[], OffloadShape shape, Vec *vector)
{
  const GatheredKey key = GatheredKeyOf(name, shape.memory);

  if (!*vector) return PETSC_SUCCESS;
  if (OffloadCanCopy(NULL, (*vector)->map, shape.layout) && (shape.memory == OFFLOAD_HOST || !OffloadIsNest(*vector)))
    return PETSC_SUCCESS;
  return OffloadGetVector(pc, key.text, shape, vector);
}

/* In the layout of the operator that the PC has now. `gathered` is NULL for the PC's own method. */
static PetscErrorCode ApplyLaidOut(PC pc, const OffloadPlacement *placement, const GatheredPC *gathered,
                                   const OffloadApplication *given)
{
  const SellHipGather *gather   = placement->choice.gather;
  const OffloadShape   shape    = {pc->pmat->rmap, NULL, placement->swapper ? OFFLOAD_OURS : OFFLOAD_HOST};
  OffloadApplication   laid_out = *given;

  PetscFunctionBegin;
  PetscCall(LayOut(pc, "SellHip x", shape, &laid_out.x));
  PetscCall(LayOut(pc, "SellHip y", shape, &laid_out.y));
  PetscCall(LayOut(pc, "SellHip work", shape, &laid_out.richardson.work));
  if (laid_out.x != given->x) PetscCall(OffloadCopyVector(gather, given->x, laid_out.x));
  if (laid_out.y != given->y && given->richardson.done) PetscCall(OffloadCopyVector(gather, given->y, laid_out.y));
  PetscCall(gathered ? placement->kind->apply(gathered, &laid_out) : given->own_method(pc, &laid_out));
  if (laid_out.y != given->y) PetscCall(OffloadCopyVector(gather, laid_out.y, given->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscBool Takes(const GatheredKind *kind, PC pc, const OffloadApplication *application)
{
  if (application->is_transposed) return (PetscBool)(kind->can_transpose && kind->can_transpose(pc));
  return (PetscBool)(application->half == OFFLOAD_WHOLE);
}

PetscErrorCode OffloadApply(PC pc, const OffloadApplication *application)
{
  OffloadPlacement *const placement = OffloadGetPlacement(pc);
  GatheredPC              gathered  = {0};
  OffloadPause            pause;

  PetscFunctionBegin;
  if (!placement || !placement->swapper ||
      !(placement->choice.gather || OffloadIsNest(application->x) || OffloadIsNest(application->y)))
    PetscCall(application->own_method(pc, application));
  else if (!placement->kind) PetscCall(ApplyLaidOut(pc, placement, NULL, application));
  else {
    if (Takes(placement->kind, pc, application)) PetscCall(Prepare(pc, placement, &gathered));
    if (gathered.pc) PetscCall(ApplyLaidOut(pc, placement, &gathered, application));
    else {
      PetscCall(PetscInfo(pc, "This application cannot be gathered, so its vectors go to all ranks and back\n"));
      PetscCall(OffloadSuspend(pc, &pause));
      PetscCall(OffloadResume(pc, &pause, ApplyLaidOut(pc, placement, NULL, application)));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadApplyToColumns(PC pc, OffloadApplication application, Mat X, Mat Y)
{
  PetscErrorCode error = PETSC_SUCCESS;

  PetscFunctionBegin;
  for (PetscInt column = 0; column < X->cmap->N && !error; column++) {
    PetscCall(MatDenseGetColumnVecRead(X, column, &application.x));
    PetscCall(MatDenseGetColumnVecWrite(Y, column, &application.y));
    error = OffloadApply(pc, &application);
    PetscCall(MatDenseRestoreColumnVecWrite(Y, column, &application.y));
    PetscCall(MatDenseRestoreColumnVecRead(X, column, &application.x));
  }
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadView(PC pc, PetscViewer viewer)
{
  const OffloadPlacement *placement = OffloadGetPlacement(pc);
  const OffloadChoice    *choice    = placement ? &placement->choice : NULL;
  PetscBool               is_ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  if (!is_ascii || !choice || !choice->is_asked || (choice->is_nested && !choice->is_nested_in_gathered))
    PetscFunctionReturn(PETSC_SUCCESS);
  if (!choice->is_moved)
    PetscCall(
        PetscViewerASCIIPrintf(viewer, "  sellhip: the solver stays on the host, since %s\n", choice->obstacle->cause));
  else if (choice->moves_pc_alone)
    PetscCall(PetscViewerASCIIPrintf(
        viewer, "  sellhip: the preconditioner runs on the device, and the operator on the host\n"));
  else if (!choice->is_nested)
    PetscCall(
        PetscViewerASCIIPrintf(viewer, "  sellhip: the solver runs on the device, with copies of its operators\n"));
  if (choice->is_moved && choice->gather && !choice->is_nested)
    PetscCall(PetscViewerASCIIPrintf(viewer, "  sellhip: the rows of %d ranks are gathered on %d\n",
                                     choice->gather->size, choice->gather->workers));
  PetscFunctionReturn(PETSC_SUCCESS);
}
