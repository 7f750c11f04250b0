#include "ksp/offload/ksp.h"

#include "ksp/offload/callbacks.h"
#include "ksp/offload/report.h"
#include "ksp/plain.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

PetscErrorCode OffloadEndKSPSetUp(KSP ksp, OffloadSolve *solve, PetscErrorCode error)
{
  PetscFunctionBegin;
  PetscCall(OffloadRestoreVectors(ksp, PETSC_FALSE, &solve->vectors));
  PetscCall(OffloadEndCall(ksp->pc, &solve->call, error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A failure gives the program its objects back. */
static PetscErrorCode Begin(KSP ksp, OffloadEntry entry, PetscBool with_entries, OffloadSolve *solve)
{
  const OffloadPlacement *placement = OffloadGetPlacement(ksp->pc);
  OffloadVectors *const   vectors   = &solve->vectors;
  PetscErrorCode          error;

  PetscFunctionBegin;
  PetscCall(
      OffloadBeginCall(ksp->pc, placement && placement->choice.moves_pc_alone ? OFFLOAD_KEEP : entry, &solve->call));
  solve->needs_pc_calls = (PetscBool)(placement && (placement->choice.gather || placement->choice.moves_pc_alone));
  vectors->is_moved     = (PetscBool)(placement && placement->swapper);
  vectors->gather       = vectors->is_moved ? placement->choice.gather : NULL;
  solve->work.gather_id = vectors->gather ? vectors->gather->id : 0;
  if (!vectors->is_moved) vectors->gather = solve->call.outer.gather;
  error = OffloadSwapVectors(ksp, with_entries, vectors);
  if (error) PetscCall(OffloadEndKSPSetUp(ksp, solve, error));
  solve->work.shuns_petsc_gpu =
      (PetscBool)(PetscDefined(HAVE_DEVICE) && !solve->work.gather_id && ksp->vec_sol &&
                  strstr(((PetscObject)ksp->vec_sol)->type_name, VECSELLHIP) && SellHipDeviceIsPetscs());
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only a PC that is set up shows whether it can be gathered, and so what work vectors the KSP needs. */
static PetscErrorCode SetUpPCFirst(KSP ksp)
{
  const PC                pc        = ksp->pc;
  const OffloadPlacement *placement = OffloadGetPlacement(pc);

  PetscFunctionBegin;
  if (!placement || !placement->choice.gather || pc->setupcalled || (placement->type[0] && !placement->kind) ||
      KSPScalesDiagonally(ksp))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCSetErrorIfFailure(pc, ksp->errorifnotconverged));
  PetscCall(PCSetUp(pc));
  PetscCall(OffloadPlace(pc, ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Chebyshev may estimate its eigenvalues from b. */
PetscErrorCode OffloadBeginKSPSetUp(KSP ksp, OffloadSolve *solve)
{
  PetscBool reads_b = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(KSPGetPC(ksp, &ksp->pc));
  PetscCall(OffloadPlace(ksp->pc, ksp));
  PetscCall(SetUpPCFirst(ksp));
  if (ksp->vec_rhs && ksp->vec_sol) PetscCall(PetscObjectTypeCompare((PetscObject)ksp, KSPCHEBYSHEV, &reads_b));
  PetscCall(Begin(ksp, OFFLOAD_SWAP, reads_b, solve));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The program cannot change a matrix between the solves that are nested in one. */
PetscErrorCode OffloadBeginSolve(KSP ksp, OffloadSolve *solve)
{
  const OffloadScope scope = OffloadGetScope();
  PetscErrorCode     error;

  PetscFunctionBegin;
  solve->is_aside = OffloadLeavesAlone(ksp->pc);
  if (solve->is_aside) {
    PetscCall(OffloadWrapCallbacks(ksp, &solve->vectors)); /* which forgets an earlier solve */
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(OffloadPlace(ksp->pc, ksp));
  PetscCall(Begin(ksp, scope.is_moved ? OFFLOAD_SWAP : OFFLOAD_VERIFY, PETSC_TRUE, solve));
  error = OffloadWrapCallbacks(ksp, &solve->vectors);
  if (error) PetscCall(OffloadEndKSPSetUp(ksp, solve, error));
  PetscCall(SellHipGetCounter(SELLHIP_COUNTER_DOWNLOAD_BYTES, &solve->downloaded));
  PetscCall(SellHipGetCounter(SELLHIP_COUNTER_LAUNCHES, &solve->launches));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode EndSolve(KSP ksp, OffloadSolve *solve, PetscErrorCode error)
{
  OffloadPlacement *const placement = OffloadGetPlacement(ksp->pc);
  OffloadFigures          figures   = {.iterations = ksp->its, .has_served_callbacks = OffloadHasServedCallbacks(ksp)};
  PetscInt64              launches  = 0;
  PetscErrorCode          failure;

  PetscFunctionBegin;
  OffloadUnwrapCallbacks(ksp);
  PetscCall(SellHipGetCounter(SELLHIP_COUNTER_DOWNLOAD_BYTES, &figures.downloaded));
  PetscCall(SellHipGetCounter(SELLHIP_COUNTER_LAUNCHES, &launches));
  figures.downloaded -= solve->downloaded;
  figures.has_launched = (PetscBool)(launches > solve->launches);
  failure              = OffloadRestoreVectors(ksp, (PetscBool)!error, &solve->vectors);
  PetscCall(OffloadEndCall(ksp->pc, &solve->call, error ? error : failure));
  if (!solve->call.is_outermost || solve->call.outer.depth) PetscFunctionReturn(PETSC_SUCCESS);
  figures.seconds        = placement->seconds;
  placement->seconds     = 0;
  placement->is_recorded = PETSC_TRUE;
  PetscCall(OffloadRecord(ksp, &placement->choice, figures));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadEndSolve(KSP ksp, OffloadSolve *solve, PetscErrorCode error)
{
  return solve->is_aside ? error : EndSolve(ksp, solve, error);
}
