#include "ksp/utils/recovery.h"

#include "mat/impls/sell/parent.h"
#include "comm/shortage.h"
#include "vec/impls/sellhip/type.h"

typedef struct {
  struct _PCOps inner;
  PetscBool     blocks_are_new; /* PCSetUpOnBlocks() is called in every solve, but has work only after PCSetUp() */
  PetscBool     is_scaled;      /* its KSP has scaled the matrix, and must get to the end of a solve to undo that */
} PCGuard;

typedef struct {
  struct _KSPOps inner;
  /* The program's own, while ours stand in for them. */
  PetscErrorCode (*converged)(KSP, PetscInt, PetscReal, KSPConvergedReason *, void *);
  PetscErrorCode (*postsolve)(KSP, Vec, Vec, void *);
} KSPGuard;

static const char guard_key[] = "SellHipGuard";

/* A setup may choose the other methods, so they are guarded after it and are the solver's own during it. */
#define Guard(solver, guard, method, ours) \
  do { \
    if ((solver)->ops->method && (solver)->ops->method != (ours)) { \
      (guard)->inner.method = (solver)->ops->method; \
      (solver)->ops->method = (ours); \
    } \
  } while (0)
#define Unguard(solver, guard, method, ours) \
  do { \
    if ((solver)->ops->method == (ours)) (solver)->ops->method = (guard)->inner.method; \
  } while (0)

static PetscBool IsOurs(const void *object)
{
  const char *name = object ? ((const struct _p_PetscObject *)object)->type_name : NULL;

  return (PetscBool)(name && strstr(name, "sellhip"));
}

static PetscBool IsForDevice(Mat A)
{
  return (PetscBool)(A && (IsOurs(A) || SellHipMatHasOurVectors(A)));
}

/* Begins the span, unless it is part of another or nothing in it is ours. All ranks decide alike. */
static PetscBool Begin(PC pc, Vec b, SellHipSpan *span)
{
  if (!pc || !(IsForDevice(pc->mat) || IsForDevice(pc->pmat) || IsOurs(b))) return PETSC_FALSE;
  (void)MPI_Comm_size(PetscObjectComm((PetscObject)pc), &span->ranks);
  return SellHipSpanBegin(span);
}

/* After an error of another kind, the other ranks may be anywhere. */
static PetscErrorCode End(void *solver, const SellHipSpan *span, PetscBool shares, PetscErrorCode error)
{
  PetscFunctionBegin;
  SellHipSpanEnd(span);
  PetscCall(error);
  if (shares) PetscCall(SellHipShareFailure(PetscObjectComm(solver), PETSC_SUCCESS));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A program's own iteration may call this at each turn, so a shortage waits for its next reduction. */
static PetscErrorCode Apply(PC pc, PetscErrorCode (*apply)(PC, Vec, Vec), Vec x, Vec y)
{
  SellHipSpan     span  = {0};
  const PetscBool begun = Begin(pc, x, &span);

  return End(pc, &span, (PetscBool)(begun && span.ranks == 1), apply(pc, x, y));
}

static PetscErrorCode PCApply_Guarded(PC pc, Vec x, Vec y)
{
  return Apply(pc, ((PCGuard *)SellHipAttached(pc, guard_key))->inner.apply, x, y);
}

static PetscErrorCode PCApplyTranspose_Guarded(PC pc, Vec x, Vec y)
{
  return Apply(pc, ((PCGuard *)SellHipAttached(pc, guard_key))->inner.applytranspose, x, y);
}

static PetscErrorCode PCMatApply_Guarded(PC pc, Mat X, Mat Y)
{
  const PCGuard  *guard = SellHipAttached(pc, guard_key);
  SellHipSpan     span  = {0};
  const PetscBool begun = Begin(pc, NULL, &span);
  /* Block Jacobi has this method only on those ranks that have a single block. */
  const PetscBool all_come = (PetscBool)(span.ranks == 1 || strcmp(((PetscObject)pc)->type_name, PCBJACOBI) != 0);

  return End(pc, &span, (PetscBool)(begun && all_come), guard->inner.matapply(pc, X, Y));
}

static PetscErrorCode PCSetUpOnBlocks_Guarded(PC pc)
{
  PCGuard        *guard  = SellHipAttached(pc, guard_key);
  SellHipSpan     span   = {0};
  const PetscBool shares = (PetscBool)(Begin(pc, NULL, &span) && guard->blocks_are_new && !guard->is_scaled);

  guard->blocks_are_new = PETSC_FALSE;
  return End(pc, &span, shares, guard->inner.setuponblocks(pc));
}

#define FOR_PC_METHODS(Do, pc, guard) \
  do { \
    Do(pc, guard, apply, PCApply_Guarded); \
    Do(pc, guard, applytranspose, PCApplyTranspose_Guarded); \
    Do(pc, guard, matapply, PCMatApply_Guarded); \
    Do(pc, guard, setuponblocks, PCSetUpOnBlocks_Guarded); \
  } while (0)

/* What PCSetUp() would do after a success, so that the next call does not set up a second time over the first. */
static PetscErrorCode FinishSetUp(PC pc)
{
  PetscFunctionBegin;
#if PETSC_VERSION_GE(3, 24, 0)
  if (pc->postsetup) PetscCall(pc->postsetup(pc));
#endif
  pc->setupcalled = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_Guarded(PC pc)
{
  PCGuard        *guard = SellHipAttached(pc, guard_key);
  SellHipSpan     span  = {0};
  const PetscBool begun = Begin(pc, NULL, &span);
  PetscErrorCode  error;

  PetscFunctionBegin;
  FOR_PC_METHODS(Unguard, pc, guard);
  PetscCall(End(pc, &span, PETSC_FALSE, guard->inner.setup(pc)));
  FOR_PC_METHODS(Guard, pc, guard);
  guard->blocks_are_new = PETSC_TRUE;
  error                 = End(pc, &span, (PetscBool)(begun && !guard->is_scaled), PETSC_SUCCESS);
  if (error) PetscCall(FinishSetUp(pc));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipPCGuard(PC pc)
{
  PCGuard *guard = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipAttach(pc, guard_key, sizeof(*guard), &guard));
  if (pc->ops->setup) Guard(pc, guard, setup, PCSetUp_Guarded);
  else FOR_PC_METHODS(Guard, pc, guard);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPConverged_Shortage(KSP ksp, PetscInt it, PetscReal norm, KSPConvergedReason *reason, void *ctx)
{
  (void)ksp, (void)it, (void)norm, (void)ctx;
  *reason = KSP_DIVERGED_BREAKDOWN;
  return PETSC_SUCCESS;
}

/* Spilled memory is slow, and the solve will fail in any case. */
static void StopIterating(void *solver)
{
  KSP ksp = solver;

  if (ksp->converged == KSPConverged_Shortage) return;
  ((KSPGuard *)SellHipAttached(ksp, guard_key))->converged = ksp->converged;
  ksp->converged                                           = KSPConverged_Shortage;
}

/* By now KSPSolve() has unlocked the right-hand side, and undone its scaling and all else that it did for the solve. */
static PetscErrorCode KSPPostSolve_Shortage(KSP ksp, Vec b, Vec x, void *context)
{
  PetscFunctionBegin;
  ksp->postsolve = ((KSPGuard *)SellHipAttached(ksp, guard_key))->postsolve;
  if (ksp->postsolve) PetscCall(ksp->postsolve(ksp, b, x, context));
  PetscCall(SellHipShareFailure(PetscObjectComm((PetscObject)ksp), PETSC_SUCCESS));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPSolve_Guarded(KSP ksp)
{
  KSPGuard       *guard    = SellHipAttached(ksp, guard_key);
  const Vec       solution = ksp->vec_sol;
  SellHipSpan     span     = {.hurry = StopIterating, .context = ksp};
  const PetscBool begun    = Begin(ksp->pc, ksp->vec_rhs, &span);
  PetscErrorCode  error;

  PetscFunctionBegin;
  error = guard->inner.solve(ksp);
  if (begun && !error) error = SellHipShareFailure(PetscObjectComm((PetscObject)ksp), PETSC_SUCCESS);
  SellHipSpanEnd(&span);
  if (ksp->converged == KSPConverged_Shortage) {
    ksp->converged = guard->converged;
    if (!error && ksp->postsolve != KSPPostSolve_Shortage) {
      guard->postsolve = ksp->postsolve;
      ksp->postsolve   = KSPPostSolve_Shortage;
    }
  }
  /* KSPCHEBYSHEV borrows the place of the solution, and KSPRICHARDSON enters multigrid by a method of its own. */
  if (error) {
    ksp->vec_sol = solution;
    PetscCall(SellHipPCMGGiveBack(ksp->pc, ksp->vec_rhs));
  }
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NoteScaling(KSP ksp)
{
  PCGuard *guard = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipAttach(ksp->pc, guard_key, sizeof(*guard), &guard));
#if PETSC_VERSION_LT(3, 26, 0)
  guard->is_scaled = ksp->dscale;
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPSetUp_Guarded(KSP ksp)
{
  KSPGuard       *guard = SellHipAttached(ksp, guard_key);
  SellHipSpan     span  = {0};
  const PetscBool begun = Begin(ksp->pc, ksp->vec_rhs, &span);

  PetscFunctionBegin;
  Unguard(ksp, guard, solve, KSPSolve_Guarded);
  PetscCall(End(ksp, &span, PETSC_FALSE, guard->inner.setup(ksp)));
  Guard(ksp, guard, solve, KSPSolve_Guarded);
  if (!begun) PetscFunctionReturn(PETSC_SUCCESS);
  /* Should this setup or the PC's now raise a shortage, the next KSPSetUp() must not make the work vectors again. */
  ksp->setupstage = KSP_SETUP_NEWMATRIX;
  PetscCall(NoteScaling(ksp));
  PetscCall(End(ksp, &span, PETSC_TRUE, PETSC_SUCCESS));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipKSPGuard(KSP ksp)
{
  KSPGuard *guard = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipAttach(ksp, guard_key, sizeof(*guard), &guard));
  Guard(ksp, guard, setup, KSPSetUp_Guarded);
  PetscFunctionReturn(PETSC_SUCCESS);
}
