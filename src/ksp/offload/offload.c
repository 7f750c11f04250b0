#include "ksp/offload/offload.h"

#include "ksp/attach.h"
#include "ksp/offload/report.h"
#include "ksp/offload/standin.h"
#include "vec/impls/sellhip/type.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/matimpl.h>
#include <petsc/private/pcimpl.h>
#include <petscdm.h>

/* A PC's, from its first set-up on. */
typedef struct {
  OffloadChoice    choice;
  PetscBool        is_chosen_by_ksp; /* for the set-up that is to come */
  PetscBool        is_in_call;
  PetscObjectId    pattern_owner; /* the stand-in of the latest set-up, and its pattern then */
  PetscObjectState pattern_state;
  PetscLogDouble   seconds; /* in its calls, and not yet reported */
} Placement;

static const char placement_key[] = "SellHipPlacement";

static int calls, moved_calls; /* in progress, of PCs that have a placement */

PetscErrorCode OffloadInitialize(void)
{
  OffloadOptions options;

  PetscFunctionBegin;
  calls = moved_calls = 0;
  PetscCall(OffloadShowHelp());
  PetscCall(OffloadReadOptions(NULL, &options));
  PetscCall(OffloadReportAtEnd(&options));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscBool IsMoved(PC pc)
{
  const Placement *placement = SellHipAttached(pc, placement_key);

  return (PetscBool)(placement && placement->choice.is_moved);
}

/* Of the matrix in the PC's latest set-up. */
static MatState GetState(PC pc)
{
#if PETSC_VERSION_GE(3, 26, 0)
  return pc->matstate;
#else
  return (MatState){0, pc->matstate, pc->matnonzerostate};
#endif
}

/* PCSetUp() runs within a call too, and must find the PC as current for the stand-in as it is for the original. What
   does not match `from` is taken from `otherwise`. */
static void TranslateState(PC pc, Mat from, Mat to, MatState otherwise)
{
  const MatState old   = GetState(pc);
  MatState       state = otherwise;

  if (old.id == from->hdr.id) state.id = to->hdr.id;
  if (old.state == from->hdr.state) state.state = to->hdr.state;
  if (old.nonzerostate == from->nonzerostate) state.nonzerostate = to->nonzerostate;
#if PETSC_VERSION_GE(3, 26, 0)
  pc->matstate = state;
#else
  pc->matstate        = state.state;
  pc->matnonzerostate = state.nonzerostate;
#endif
}

static PetscErrorCode SwapOperators(PC pc, PetscBool distrusts_state, OffloadCall *call)
{
  Mat mat = NULL, pmat;

  PetscFunctionBegin;
  PetscCall(MatGetStandIn(pc->mat, distrusts_state, &mat));
  pmat = mat;
  if (pc->pmat != pc->mat) PetscCall(MatGetStandIn(pc->pmat, distrusts_state, &pmat));
  call->state = GetState(pc);
  if (pmat != pc->pmat) TranslateState(pc, pc->pmat, pmat, (MatState){0, -1, -1});
  PetscCall(OffloadSwapIn(&pc->mat, mat, &call->mat));
  PetscCall(OffloadSwapIn(&pc->pmat, pmat, &call->pmat));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Begin(PC pc, PetscBool distrusts_state, OffloadCall *call)
{
  Placement *const placement = SellHipAttached(pc, placement_key);

  PetscFunctionBegin;
  if (!placement || placement->is_in_call || !pc->mat || !pc->pmat) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscTime(&call->start));
  if (placement->choice.is_moved) PetscCall(SwapOperators(pc, distrusts_state, call));
  call->is_outermost = placement->is_in_call = PETSC_TRUE;
  moved_calls += (int)placement->choice.is_moved;
  calls++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadBeginPCCall(PC pc, OffloadCall *call)
{
  return Begin(pc, PETSC_FALSE, call);
}

PetscErrorCode OffloadEndPCCall(PC pc, OffloadCall *call, PetscErrorCode error)
{
  PetscFunctionBegin;
  if (call->is_outermost) {
    Placement *const placement = SellHipAttached(pc, placement_key);
    PetscLogDouble   now;

    calls--;
    moved_calls -= (int)placement->choice.is_moved;
    placement->is_in_call = PETSC_FALSE;
    if ((PetscObject)pc->pmat == call->pmat.stand_in) TranslateState(pc, pc->pmat, (Mat)call->pmat.own, call->state);
    PetscCall(OffloadSwapOut(&pc->mat, &call->mat));
    PetscCall(OffloadSwapOut(&pc->pmat, &call->pmat));
    PetscCall(PetscTime(&now));
    placement->seconds += now - call->start;
  }
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A PC that has been set up stays where it is. */
static PetscErrorCode Choose(PC pc, KSP ksp)
{
  Placement    *placement = SellHipAttached(pc, placement_key);
  OffloadChoice choice;

  PetscFunctionBegin;
  if (!pc->mat || (placement && placement->is_in_call)) PetscFunctionReturn(PETSC_SUCCESS);
  if (pc->setupcalled || (!ksp && placement && placement->is_chosen_by_ksp)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(OffloadChoose(pc, ksp, (PetscBool)(moved_calls > 0), &choice));
  if (!choice.is_asked && !choice.is_reported && !placement) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipAttach(pc, placement_key, sizeof(*placement), &placement));
  *placement = (Placement){.choice = choice, .is_chosen_by_ksp = (PetscBool)(ksp != NULL)};
  PetscFunctionReturn(PETSC_SUCCESS);
}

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
static PetscErrorCode SetUpForStandIn(PC pc, Placement *placement)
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

PetscErrorCode OffloadBeginPCSetUp(PC pc, OffloadCall *call)
{
  Placement *placement;

  PetscFunctionBegin;
  PetscCall(Choose(pc, NULL));
  placement = SellHipAttached(pc, placement_key);
  if (placement) placement->is_chosen_by_ksp = PETSC_FALSE;
  PetscCall(Begin(pc, PETSC_FALSE, call));
  if (placement && placement->choice.is_moved) {
    PetscCall(SetUpForStandIn(pc, placement));
    if (pc->dm) PetscCall(DMCoarsenHookAdd(pc->dm, GiveOurTypes, NULL, pc));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadEndPCSetUp(PC pc, OffloadCall *call, PetscErrorCode error)
{
  PetscFunctionBegin;
  if (IsMoved(pc) && pc->dm) PetscCall(DMCoarsenHookRemove(pc->dm, GiveOurTypes, NULL, pc));
  PetscCall(OffloadEndPCCall(pc, call, error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadEndKSPSetUp(KSP ksp, OffloadSolve *solve, PetscErrorCode error)
{
  PetscFunctionBegin;
  PetscCall(OffloadRestoreVectors(ksp, PETSC_FALSE, &solve->vectors));
  PetscCall(OffloadEndPCCall(ksp->pc, &solve->call, error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A failure gives the program its objects back. */
static PetscErrorCode SwapVectors(KSP ksp, PetscBool with_entries, OffloadSolve *solve)
{
  const PetscErrorCode error = OffloadSwapVectors(ksp, IsMoved(ksp->pc), with_entries, &solve->vectors);

  return error ? OffloadEndKSPSetUp(ksp, solve, error) : PETSC_SUCCESS;
}

PetscErrorCode OffloadBeginKSPSetUp(KSP ksp, OffloadSolve *solve)
{
  PetscFunctionBegin;
  PetscCall(KSPGetPC(ksp, &ksp->pc));
  PetscCall(Choose(ksp->pc, ksp));
  PetscCall(Begin(ksp->pc, PETSC_FALSE, &solve->call));
  PetscCall(SwapVectors(ksp, PETSC_FALSE, solve));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The program cannot change a matrix between the solves that are nested in one. */
PetscErrorCode OffloadBeginSolve(KSP ksp, OffloadSolve *solve)
{
  PetscFunctionBegin;
  PetscCall(Begin(ksp->pc, (PetscBool)(moved_calls == 0), &solve->call));
  PetscCall(SwapVectors(ksp, PETSC_TRUE, solve));
  PetscCall(SellHipGetCounter(SELLHIP_COUNTER_DOWNLOAD_BYTES, &solve->downloaded));
  PetscCall(SellHipGetCounter(SELLHIP_COUNTER_LAUNCHES, &solve->launches));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadEndSolve(KSP ksp, OffloadSolve *solve, PetscErrorCode error)
{
  Placement *const placement = SellHipAttached(ksp->pc, placement_key);
  OffloadFigures   figures   = {.iterations = ksp->its};
  PetscInt64       launches  = 0;
  PetscErrorCode   failure;

  PetscFunctionBegin;
  PetscCall(SellHipGetCounter(SELLHIP_COUNTER_DOWNLOAD_BYTES, &figures.downloaded));
  PetscCall(SellHipGetCounter(SELLHIP_COUNTER_LAUNCHES, &launches));
  figures.downloaded -= solve->downloaded;
  figures.has_launched = (PetscBool)(launches > solve->launches);
  failure              = OffloadRestoreVectors(ksp, (PetscBool)!error, &solve->vectors);
  PetscCall(OffloadEndPCCall(ksp->pc, &solve->call, error ? error : failure));
  if (!solve->call.is_outermost || calls) PetscFunctionReturn(PETSC_SUCCESS);
  figures.seconds    = placement->seconds;
  placement->seconds = 0;
  PetscCall(OffloadRecord(ksp, &placement->choice, figures));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadView(PC pc, PetscViewer viewer)
{
  const Placement *placement = SellHipAttached(pc, placement_key);
  PetscBool        is_ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  if (!is_ascii || !placement || !placement->choice.is_asked || placement->choice.is_nested)
    PetscFunctionReturn(PETSC_SUCCESS);
  if (placement->choice.is_moved)
    PetscCall(
        PetscViewerASCIIPrintf(viewer, "  sellhip: the solver runs on the device, with copies of its operators\n"));
  else
    PetscCall(PetscViewerASCIIPrintf(viewer, "  sellhip: the solver stays on the host, since %s\n",
                                     placement->choice.obstacle->cause));
  PetscFunctionReturn(PETSC_SUCCESS);
}
