#include "ksp/offload/callbacks.h"

#include "ksp/attach.h"
#include "ksp/offload/copies.h"
#include "ksp/offload/placement.h"
#include "ksp/offload/watch.h"
#include "ksp/plain.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>
#include <petsc/private/vecimpl.h>
#include <petscdm.h>

typedef PetscErrorCode Monitor(KSP, PetscInt, PetscReal, void *);

typedef struct {
  PetscBool            is_needed; /* the latest solve's b and x do not mix with the program's */
  const SellHipGather *gather;    /* of that solve; may be NULL */
  PetscBool            is_inside; /* the KSP has its copies of b and x now */
  Vec                  b, x;      /* the pair that it has not; borrowed */
  MatState             shown;     /* of the iterate that the program's x holds */
  enum { X_IS_WATCHED, X_IS_WANTED, X_IS_IGNORED } interest;
  int served, has_read; /* the iterates shown in this solve, and whether this rank has looked at one */

  /* The program's and the type's own. */
  Monitor *first_monitor;
  PetscInt monitor_count; /* 0 while they are in place */
  PetscErrorCode (*converged)(KSP, PetscInt, PetscReal, KSPConvergedReason *, void *);
  PetscErrorCode (*buildsolution)(KSP, Vec, Vec *), (*buildresidual)(KSP, Vec, Vec, Vec *);
} Callbacks;

enum { WATCHED_ITERATES = 2 };

static const char callbacks_key[] = "SellHipCallbacks";

/* An x that is not shown stays the copy, which is valid, and gives an error where layouts must agree. */
static void ChangeSides(KSP ksp, Callbacks *callbacks)
{
  const Vec b = ksp->vec_rhs, x = ksp->vec_sol;

  ksp->vec_rhs         = callbacks->b;
  callbacks->b         = b;
  callbacks->is_inside = (PetscBool)!callbacks->is_inside;
  if (callbacks->interest == X_IS_IGNORED) return;
  ksp->vec_sol = callbacks->x;
  callbacks->x = x;
}

/* Sending x to all ranks costs more than an iteration, and most callbacks want only the norm. So it ends when they
   have passed over the first two iterates. */
static PetscErrorCode GoOutside(KSP ksp, Callbacks *callbacks, OffloadPause *pause)
{
  const PetscObject iterate = (PetscObject)ksp->vec_sol;
  const PetscBool is_new = (PetscBool)(callbacks->shown.id != iterate->id || callbacks->shown.state != iterate->state);

  PetscFunctionBegin;
  if (is_new && callbacks->interest == X_IS_WATCHED && callbacks->served == WATCHED_ITERATES) {
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &callbacks->has_read, 1, MPI_INT, MPI_LOR, callbacks->gather->comm));
    callbacks->interest = callbacks->has_read ? X_IS_WANTED : X_IS_IGNORED;
  }
  /* Once there is a reason, newer versions give x itself for KSPBuildSolution(). */
  if (callbacks->interest == X_IS_IGNORED && ksp->reason) callbacks->interest = X_IS_WANTED;
  if (is_new && callbacks->interest != X_IS_IGNORED) {
    PetscCall(OffloadCopyVector(callbacks->gather, ksp->vec_sol, callbacks->x));
    callbacks->shown = (MatState){iterate->id, iterate->state, 0};
    callbacks->served++;
  }
  PetscCall(OffloadSuspend(ksp->pc, pause));
  ChangeSides(ksp, callbacks);
  if (callbacks->interest == X_IS_WATCHED) OffloadBeginWatch(ksp->vec_sol);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ComeInside(KSP ksp, Callbacks *callbacks, const OffloadPause *pause, PetscErrorCode error)
{
  if (callbacks->interest == X_IS_WATCHED && OffloadEndWatch(ksp->vec_sol)) callbacks->has_read = 1;
  ChangeSides(ksp, callbacks);
  return OffloadResume(ksp->pc, pause, error);
}

static Monitor KSPMonitor_Outside;

static void WrapMonitors(KSP ksp, Callbacks *callbacks)
{
  if (KSPMonitorsTakeAnyLayout(ksp)) return;
  callbacks->first_monitor = ksp->monitor[0];
  callbacks->monitor_count = ksp->numbermonitors;
  ksp->monitor[0]          = KSPMonitor_Outside;
  ksp->numbermonitors      = 1;
}

static void UnwrapMonitors(KSP ksp, Callbacks *callbacks)
{
  if (!callbacks->monitor_count) return;
  ksp->monitor[0]          = callbacks->first_monitor;
  ksp->numbermonitors      = callbacks->monitor_count;
  callbacks->monitor_count = 0;
}

/* A monitor may add or cancel others. */
static PetscErrorCode KSPMonitor_Outside(KSP ksp, PetscInt iteration, PetscReal norm, void *context)
{
  Callbacks *const callbacks = SellHipAttached(ksp, callbacks_key);
  OffloadPause     pause     = {0};
  PetscErrorCode   error;

  PetscFunctionBegin;
  (void)context;
  PetscCall(GoOutside(ksp, callbacks, &pause));
  UnwrapMonitors(ksp, callbacks);
  error = KSPMonitor(ksp, iteration, norm);
  WrapMonitors(ksp, callbacks);
  PetscCall(ComeInside(ksp, callbacks, &pause, error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A test that has found a reason may still build the solution, which without x needs the KSP to have none yet. */
static PetscErrorCode KSPConverged_Outside(KSP ksp, PetscInt iteration, PetscReal norm, KSPConvergedReason *reason,
                                           void *context)
{
  Callbacks *const   callbacks = SellHipAttached(ksp, callbacks_key);
  OffloadPause       pause     = {0};
  KSPConvergedReason found     = KSP_CONVERGED_ITERATING;
  PetscErrorCode     error;

  PetscFunctionBegin;
  PetscCall(GoOutside(ksp, callbacks, &pause));
  error = callbacks->converged(ksp, iteration, norm, callbacks->interest == X_IS_IGNORED ? &found : reason, context);
  if (found) *reason = found;
  PetscCall(ComeInside(ksp, callbacks, &pause, error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BuildInside(KSP ksp, const Callbacks *callbacks, PetscBool is_residual, Vec target)
{
  Vec work[2] = {NULL, NULL}, built = NULL;

  PetscFunctionBegin;
  PetscCall(OffloadGetVector(ksp, "SellHipBuiltSolution", (OffloadShape){.layout = ksp->vec_sol->map}, &work[0]));
  if (is_residual) {
    PetscCall(OffloadGetVector(ksp, "SellHipBuiltResidual", (OffloadShape){.layout = ksp->vec_rhs->map}, &work[1]));
    PetscCall(callbacks->buildresidual(ksp, work[0], work[1], &built));
  } else PetscCall(callbacks->buildsolution(ksp, work[0], &built));
  PetscCall(OffloadCopyVector(callbacks->gather, built ? built : work[is_residual], target));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* In a callback, or after the solve. */
static PetscErrorCode BuildOutside(KSP ksp, Callbacks *callbacks, PetscBool is_residual, Vec target)
{
  OffloadCall    call = {0};
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(OffloadBeginCall(ksp->pc, OFFLOAD_SWAP, &call));
  ChangeSides(ksp, callbacks);
  error = BuildInside(ksp, callbacks, is_residual, target);
  ChangeSides(ksp, callbacks);
  PetscCall(OffloadEndCall(ksp->pc, &call, error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* For a solution that the program has given no vector for. */
static PetscErrorCode GetVectorLike(KSP ksp, Vec own, Vec *like)
{
  static const char key[] = "SellHipShownSolution";
  DM                dm;

  PetscFunctionBegin;
  if (OffloadIsNest(own)) {
    PetscCall(PetscObjectQuery((PetscObject)own, key, (PetscObject *)like));
    if (*like) PetscFunctionReturn(PETSC_SUCCESS);
    PetscCall(VecDuplicate(own, like));
    PetscCall(SellHipKeep(own, key, *like));
  } else PetscCall(OffloadGetVector(ksp, key, (OffloadShape){own->map, NULL, OFFLOAD_HOST}, like));
  PetscCall(VecGetDM(own, &dm));
  PetscCall(VecSetDM(*like, dm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPBuildSolution_Outside(KSP ksp, Vec given, Vec *built)
{
  Callbacks *const callbacks = SellHipAttached(ksp, callbacks_key);

  PetscFunctionBegin;
  if (!callbacks->is_needed || callbacks->is_inside) PetscCall(callbacks->buildsolution(ksp, given, built));
  else {
    if (!given)
      PetscCall(GetVectorLike(ksp, callbacks->interest == X_IS_IGNORED ? callbacks->x : ksp->vec_sol, &given));
    PetscCall(BuildOutside(ksp, callbacks, PETSC_FALSE, given));
    if (built) *built = given;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPBuildResidual_Outside(KSP ksp, Vec work, Vec given, Vec *built)
{
  Callbacks *const callbacks = SellHipAttached(ksp, callbacks_key);

  PetscFunctionBegin;
  if (!callbacks->is_needed || callbacks->is_inside) PetscCall(callbacks->buildresidual(ksp, work, given, built));
  else {
    PetscCall(BuildOutside(ksp, callbacks, PETSC_TRUE, given));
    if (built) *built = given;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A failed set-up gives only its own rank a reason, by which the ranks would part ways in building a solution. */
static PetscErrorCode ShareReason(KSP ksp)
{
  int reason = ksp->reason;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &reason, 1, MPI_INT, MPI_MIN, PetscObjectComm((PetscObject)ksp)));
  ksp->reason = (KSPConvergedReason)reason;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The builders stay, since a program may call them after the solve. */
PetscErrorCode OffloadWrapCallbacks(KSP ksp, const OffloadVectors *vectors)
{
  const PetscBool is_needed = (PetscBool)(vectors->is_moved && vectors->b.stand_in && vectors->x.stand_in &&
                                          (vectors->gather || OffloadIsNest((Vec)vectors->x.own)));
  Callbacks      *callbacks = SellHipAttached(ksp, callbacks_key);

  PetscFunctionBegin;
  if (callbacks) callbacks->is_needed = PETSC_FALSE, callbacks->served = callbacks->has_read = 0;
  if (!is_needed) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipAttach(ksp, callbacks_key, sizeof(*callbacks), &callbacks));
  PetscCall(OffloadKeepGather(ksp, vectors->gather, &callbacks->gather));
  callbacks->is_needed = callbacks->is_inside = PETSC_TRUE;
  callbacks->interest = vectors->gather ? X_IS_WATCHED : X_IS_IGNORED; /* a nest cannot be watched */
  callbacks->b        = (Vec)vectors->b.own;
  callbacks->x        = (Vec)vectors->x.own;
  callbacks->shown    = (MatState){vectors->x.stand_in->id, vectors->x.stand_in->state, 0};
  WrapMonitors(ksp, callbacks);
  if (!KSPConvergenceTestTakesAnyLayout(ksp)) {
    callbacks->converged = ksp->converged;
    ksp->converged       = KSPConverged_Outside;
  }
  if (callbacks->monitor_count || ksp->converged == KSPConverged_Outside) PetscCall(ShareReason(ksp));
  if (ksp->ops->buildsolution && ksp->ops->buildsolution != KSPBuildSolution_Outside) {
    callbacks->buildsolution = ksp->ops->buildsolution;
    ksp->ops->buildsolution  = KSPBuildSolution_Outside;
  }
  if (ksp->ops->buildresidual && ksp->ops->buildresidual != KSPBuildResidual_Outside) {
    callbacks->buildresidual = ksp->ops->buildresidual;
    ksp->ops->buildresidual  = KSPBuildResidual_Outside;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

void OffloadUnwrapCallbacks(KSP ksp)
{
  Callbacks *const callbacks = SellHipAttached(ksp, callbacks_key);

  if (!callbacks || !callbacks->is_inside) return;
  UnwrapMonitors(ksp, callbacks);
  if (ksp->converged == KSPConverged_Outside) ksp->converged = callbacks->converged;
  callbacks->b         = ksp->vec_rhs;
  callbacks->x         = ksp->vec_sol;
  callbacks->is_inside = PETSC_FALSE;
  callbacks->interest  = X_IS_WANTED;
}

PetscBool OffloadHasServedCallbacks(KSP ksp)
{
  const Callbacks *callbacks = SellHipAttached(ksp, callbacks_key);

  return (PetscBool)(callbacks && callbacks->served > WATCHED_ITERATES);
}
