/* The PC type, which decides at each set-up whether the hierarchy can stay. */
#include "ksp/pc/amg/amg.h"

#include "ksp/pc/amg/cycle.h"
#include "ksp/pc/amg/hierarchy.h"
#include "ksp/pc/amg/modes.h"
#include "ksp/pc/amg/phases.h"
#include "ksp/pc/amg/view.h"
#include "vec/impls/sellhip/access.h"

#include <petsc/private/pcimpl.h>
#include <petscksp.h>

typedef struct {
  AmgSettings    settings;
  AmgCoordinates coordinates;
  AmgInput       input;
  AmgHierarchy  *hierarchy; /* NULL after a set-up that failed */

  /* Of the hierarchy's interpolation. */
  const char   *why_stale; /* NULL while nothing speaks against it */
  PetscObjectId near_null_space;
  PetscBool     is_for_hermitian;
  PetscInt      refreshes;
  PetscInt      fresh_iterations; /* the most that a solve took before the first refresh */
} PC_SellHipAMG;

static PetscErrorCode GetNearNullSpaceId(Mat A, PetscObjectId *id)
{
  MatNullSpace space;

  PetscFunctionBegin;
  PetscCall(MatGetNearNullSpace(A, &space));
  *id = space ? ((PetscObject)space)->id : 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const char *WhyRebuild(const PC_SellHipAMG *amg, PetscObjectId near_null_space)
{
  if (!amg->hierarchy) return "there is none";
  if (amg->input.has_new_pattern) return "the matrix or its pattern is new";
  if (near_null_space != amg->near_null_space) return "the near-null space is new";
  if (amg->why_stale) return amg->why_stale;
  if (amg->settings.reuse == AMG_REUSE_NONE) return "reuse is turned off";
  if (amg->settings.reuse == AMG_REUSE_INTERPOLATION) return NULL;
  if (amg->input.has_new_character || amg->input.is_hermitian != amg->is_for_hermitian)
    return "the values have changed in character";
  return NULL;
}

static PetscErrorCode Rebuild(PC pc)
{
  PC_SellHipAMG *amg   = pc->data;
  MatNullSpace   space = NULL;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(AmgHierarchyDestroy(&amg->hierarchy));
  AmgInputKeepSignature(&amg->input);
  amg->why_stale        = NULL;
  amg->is_for_hermitian = amg->input.is_hermitian;
  amg->refreshes = amg->fresh_iterations = 0;
  PetscCall(GetNearNullSpaceId(pc->pmat, &amg->near_null_space));
  PetscCall(AmgFindNearNullSpace(pc->pmat, &amg->coordinates, &space));
  error = AmgHierarchyCreate(&amg->settings, &amg->input, space, &amg->hierarchy);
  PetscCall(MatNullSpaceDestroy(&space));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUp(PC pc)
{
  PC_SellHipAMG *amg             = pc->data;
  PetscObjectId  near_null_space = 0;
  const char    *reason;

  PetscFunctionBegin;
  if (amg->hierarchy) AmgHierarchyReleaseValues(amg->hierarchy);
  AmgCallPhase(AMG_PHASE_INPUT, AmgInputLoad(&amg->input, pc->pmat));
  PetscCall(GetNearNullSpaceId(pc->pmat, &near_null_space));
  reason = WhyRebuild(amg, near_null_space);
  if (reason) {
    PetscCall(PetscInfo(pc, "%s the hierarchy, since %s\n", amg->hierarchy ? "Rebuilding" : "Building", reason));
    PetscCall(Rebuild(pc));
  } else {
    PetscCall(PetscInfo(pc, "Keeping the interpolation, and giving the levels new values\n"));
    amg->refreshes++;
    PetscCall(AmgHierarchySetValues(amg->hierarchy, &amg->input));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_SellHipAMG(PC pc)
{
  PC_SellHipAMG *amg = pc->data;
  PetscErrorCode error;

  PetscFunctionBegin;
  error = SetUp(pc);
  if (error) PetscCall(AmgHierarchyDestroy(&amg->hierarchy));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc does not repeat a set-up that has failed until the matrix changes. */
static PetscErrorCode Apply(PC pc, PetscBool is_transposed, Vec b, Vec x)
{
  PC_SellHipAMG *amg     = pc->data;
  SellHipVecView views[] = {{.vector = b, .access = SELLHIP_READ}, {.vector = x, .access = SELLHIP_WRITE}};
  PetscErrorCode error;
  SellHipStatus  status;
  PetscInt       sizes[2];

  PetscFunctionBegin;
  if (!amg->hierarchy) PetscCall(PCSetUp_SellHipAMG(pc));
  PetscCall(VecGetLocalSize(b, &sizes[0]));
  PetscCall(VecGetLocalSize(x, &sizes[1]));
  PetscCheck(sizes[0] == sizes[1] && sizes[0] == AmgLevelLayout(amg->hierarchy->levels)->n, PETSC_COMM_SELF,
             PETSC_ERR_ARG_SIZ, "The vectors do not match the matrix of sellhipamg: get them from MatCreateVecs()");
  error  = SellHipVecsOpen(2, views);
  status = error ? SELLHIP_DEVICE_FAILURE : SELLHIP_OK;
  PetscCall(AmgApplyCycle(amg->hierarchy, is_transposed, views[0].array, views[1].array, &status));
  PetscCall(error);
  PetscCall(SellHipVecsClose(2, views, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_SellHipAMG(PC pc, Vec b, Vec x)
{
  return Apply(pc, PETSC_FALSE, b, x);
}

static PetscErrorCode PCApplyTranspose_SellHipAMG(PC pc, Vec b, Vec x)
{
  return Apply(pc, PETSC_TRUE, b, x);
}

static PetscErrorCode PCPostSolve_SellHipAMG(PC pc, KSP ksp, Vec b, Vec x)
{
  PC_SellHipAMG *amg = pc->data;
  PetscInt       iterations;

  PetscFunctionBegin;
  (void)b;
  (void)x;
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  if (!amg->refreshes || !amg->fresh_iterations) amg->fresh_iterations = PetscMax(amg->fresh_iterations, iterations);
  else if (amg->settings.reuse == AMG_AUTO && iterations > amg->fresh_iterations + amg->fresh_iterations / 3 + 2)
    amg->why_stale = "the iterations have grown";
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetFromOptions_SellHipAMG(PC pc, SellHipOptionItems PetscOptionsObject)
{
  PC_SellHipAMG *amg          = pc->data;
  PetscBool      have_changed = PETSC_FALSE;

  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "sellhipamg options");
  PetscCall(AmgReadOptions(PetscOptionsObject, &amg->settings, &have_changed));
  PetscOptionsHeadEnd();
  if (have_changed) amg->why_stale = "the options have changed";
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCView_SellHipAMG(PC pc, PetscViewer viewer)
{
  const PC_SellHipAMG *amg = pc->data;
  PetscBool            is_ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  if (!is_ascii || !amg->hierarchy) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AmgViewHierarchy(amg->hierarchy, viewer));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  reuse %s: the interpolation has been kept %" PetscInt_FMT " times\n",
                                   AmgReuseNames[amg->settings.reuse], amg->refreshes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetCoordinates_SellHipAMG(PC pc, PetscInt dimension, PetscInt count, PetscReal values[])
{
  PC_SellHipAMG *amg = pc->data;

  PetscFunctionBegin;
  PetscCheck(1 <= dimension && dimension <= 3 && count >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "PCSetCoordinates() takes points in 1 to 3 dimensions, not %" PetscInt_FMT " in %" PetscInt_FMT, count,
             dimension);
  PetscCall(PetscFree(amg->coordinates.values));
  amg->coordinates = (AmgCoordinates){.dimension = dimension, .count = count};
  PetscCall(PetscMalloc1((size_t)dimension * count, &amg->coordinates.values));
  PetscCall(PetscArraycpy(amg->coordinates.values, values, (size_t)dimension * count));
  amg->why_stale = "the coordinates are new";
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* For the tests. This is no part of the public interface. */
static PetscErrorCode PCGetLevel_SellHipAMG(PC pc, PetscInt depth, Mat *A, Mat *P)
{
  return AmgDownloadLevel(((PC_SellHipAMG *)pc->data)->hierarchy, depth, A, P);
}

static PetscErrorCode PCReset_SellHipAMG(PC pc)
{
  PC_SellHipAMG *amg = pc->data;

  PetscFunctionBegin;
  PetscCall(AmgHierarchyDestroy(&amg->hierarchy));
  PetscCall(AmgInputDestroy(&amg->input));
  PetscCall(PetscFree(amg->coordinates.values));
  *amg = (PC_SellHipAMG){.settings = amg->settings};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCDestroy_SellHipAMG(PC pc)
{
  PetscFunctionBegin;
  PetscCall(PCReset_SellHipAMG(pc));
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C", NULL));
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSellHipAMGGetLevel_C", NULL));
  PetscCall(PetscFree(pc->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCCreate_SellHipAMG(PC pc)
{
  PC_SellHipAMG *amg;

  PetscFunctionBegin;
  PetscCall(PetscNew(&amg));
  amg->settings           = AmgDefaultSettings;
  pc->data                = amg;
  pc->ops->setup          = PCSetUp_SellHipAMG;
  pc->ops->apply          = PCApply_SellHipAMG;
  pc->ops->applytranspose = PCApplyTranspose_SellHipAMG;
  pc->ops->postsolve      = PCPostSolve_SellHipAMG;
  pc->ops->setfromoptions = PCSetFromOptions_SellHipAMG;
  pc->ops->view           = PCView_SellHipAMG;
  pc->ops->reset          = PCReset_SellHipAMG;
  pc->ops->destroy        = PCDestroy_SellHipAMG;
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C", PCSetCoordinates_SellHipAMG));
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSellHipAMGGetLevel_C", PCGetLevel_SellHipAMG));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCRegisterAMG_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(PCRegister(PCSELLHIPAMG, PCCreate_SellHipAMG));
  PetscCall(AmgRegisterPhases());
  PetscFunctionReturn(PETSC_SUCCESS);
}
