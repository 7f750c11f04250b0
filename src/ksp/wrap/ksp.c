/* Each setup and solve of a KSP is a span in the sense of comm/shortage.h. A full device then gives an error on all
   ranks, at a point where the KSP is whole and can be used again. */
#include "ksp/attach.h"
#include "ksp/offload/ksp.h"
#include "ksp/plain.h"
#include "ksp/wrap.h"
#include "ksp/wrap/drop.h"
#include "ksp/wrap/pc.h"

typedef struct {
  KSPType name;
  PetscErrorCode (*create)(KSP), (*parent_create)(KSP);
  SellHipKSPSolveOverride *solve; /* may be NULL */
} Type;

typedef struct {
  const Type *type;
  struct {
    PetscErrorCode (*setup)(KSP), (*solve)(KSP), (*setfromoptions)(KSP, SellHipOptionItems);
    PetscBool setupnewmatrix;
  } parent;
  PetscBool          is_set_up;
  OffloadWorkVectors work; /* those that it has */
  /* The program's own, while ours stand in for them. */
  PetscErrorCode (*converged)(KSP, PetscInt, PetscReal, KSPConvergedReason *, void *);
  PetscErrorCode (*postsolve)(KSP, Vec, Vec, void *);
} Wrapper;

static const char wrapper_key[] = "SellHipWrapper";

static PetscErrorCode (*observe_operators)(KSP);

static PetscErrorCode KSPConverged_Shortage(KSP ksp, PetscInt it, PetscReal norm, KSPConvergedReason *reason, void *ctx)
{
  (void)ksp, (void)it, (void)norm, (void)ctx;
  *reason = KSP_DIVERGED_BREAKDOWN;
  return PETSC_SUCCESS;
}

/* Spilled memory is slow, and the solve will fail in any case. */
static void StopIterating(void *solver)
{
  KSP      ksp     = solver;
  Wrapper *wrapper = SellHipAttached(ksp, wrapper_key);

  if (ksp->converged == KSPConverged_Shortage) return;
  wrapper->converged = ksp->converged;
  ksp->converged     = KSPConverged_Shortage;
}

/* By now KSPSolve() has unlocked the right-hand side, and undone its scaling and all else that it did for the solve. */
static PetscErrorCode KSPPostSolve_Shortage(KSP ksp, Vec b, Vec x, void *context)
{
  const Wrapper *wrapper = SellHipAttached(ksp, wrapper_key);

  PetscFunctionBegin;
  ksp->postsolve = wrapper->postsolve;
  if (ksp->postsolve) PetscCall(ksp->postsolve(ksp, b, x, context));
  PetscCall(SellHipShareFailure(PetscObjectComm((PetscObject)ksp), PETSC_SUCCESS));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The ranks meet within the span, where a shortage only stops the iteration. It is raised after the solve. */
static PetscErrorCode SolveInSpan(KSP ksp, Wrapper *wrapper)
{
  SellHipSpan     span   = {.hurry = StopIterating, .context = ksp};
  const PetscBool counts = SellHipPCBeginSpan(ksp->pc, ksp->vec_rhs, &span);
  PetscErrorCode  error;

  PetscFunctionBegin;
  error = wrapper->type->solve ? wrapper->type->solve(ksp, wrapper->parent.solve) : wrapper->parent.solve(ksp);
  if (counts && !error) error = SellHipShareFailure(PetscObjectComm((PetscObject)ksp), PETSC_SUCCESS);
  SellHipSpanEnd(&span);
  if (ksp->converged == KSPConverged_Shortage) {
    ksp->converged = wrapper->converged;
    if (!error && ksp->postsolve != KSPPostSolve_Shortage) {
      wrapper->postsolve = ksp->postsolve;
      ksp->postsolve     = KSPPostSolve_Shortage;
    }
  }
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPSolve_Wrapper(KSP ksp);

static void WrapSolve(KSP ksp, Wrapper *wrapper)
{
  if (ksp->ops->solve == KSPSolve_Wrapper) return;
  wrapper->parent.solve = ksp->ops->solve;
  ksp->ops->solve       = KSPSolve_Wrapper;
}

/* A solver that has moved onto other ranks, as with a new preconditioner, needs new work vectors. */
static PetscErrorCode SetUpParent(KSP ksp, Wrapper *wrapper, OffloadWorkVectors work)
{
  PetscErrorCode error;

  PetscFunctionBegin;
  if (wrapper->is_set_up && OffloadWorkVectorsDiffer(wrapper->work, work))
    PetscCall(KSPDropVectors(ksp, wrapper->type->parent_create));
  wrapper->is_set_up = PETSC_TRUE;
  wrapper->work      = work;
  error              = wrapper->parent.setup(ksp);
  WrapSolve(ksp, wrapper); /* not before now, as the setup may choose the method */
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPSolve_Wrapper(KSP ksp)
{
  Wrapper       *wrapper = SellHipAttached(ksp, wrapper_key);
  OffloadSolve   solve   = {0};
  PetscBool      is_aside;
  PetscErrorCode error = PETSC_SUCCESS;

  PetscFunctionBegin;
  SellHipPCWrapAgain(ksp->pc);
  PetscCall(OffloadBeginSolve(ksp, &solve));
  if (OffloadWorkVectorsDiffer(wrapper->work, solve.work)) error = SetUpParent(ksp, wrapper, solve.work);
  is_aside = (PetscBool)(!solve.needs_pc_calls && SellHipPCStepAside(ksp->pc));
  if (!error) error = SolveInSpan(ksp, wrapper);
  if (is_aside) SellHipPCStepBack(ksp->pc);
  PetscCall(OffloadEndSolve(ksp, &solve, error));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPSetUp_Wrapper(KSP ksp)
{
  OffloadSolve   offload = {0};
  Wrapper       *wrapper = SellHipAttached(ksp, wrapper_key);
  SellHipSpan    span    = {0};
  PetscBool      counts;
  PetscErrorCode error;

  PetscFunctionBegin;
  if (observe_operators) {
    PetscCall(observe_operators(ksp));
    /* To come here for new operators too, unless a program's subclass would be set up again with us. */
    if (ksp->ops->setup == KSPSetUp_Wrapper) ksp->setupnewmatrix = PETSC_TRUE;
  }
  if (ksp->setupstage == KSP_SETUP_NEWMATRIX && !wrapper->parent.setupnewmatrix) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(OffloadBeginKSPSetUp(ksp, &offload));
  counts = SellHipPCBeginSpan(ksp->pc, ksp->vec_rhs, &span);
  error  = SetUpParent(ksp, wrapper, offload.work);
  SellHipSpanEnd(&span);
  PetscCall(OffloadEndKSPSetUp(ksp, &offload, error));
  if (!counts) PetscFunctionReturn(PETSC_SUCCESS);
  /* Should this setup or the PC's now raise a shortage, the next KSPSetUp() must not make the work vectors again. */
  ksp->setupstage = KSP_SETUP_NEWMATRIX;
  /* Only the end of a solve undoes the scaling of the matrix. */
  PetscCall(SellHipPCDeferShortage(ksp->pc, KSPScalesDiagonally(ksp)));
  PetscCall(SellHipShareFailure(PetscObjectComm((PetscObject)ksp), PETSC_SUCCESS));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An option such as -ksp_cg_single_reduction replaces the method each time that it is read. */
static PetscErrorCode KSPSetFromOptions_Wrapper(KSP ksp, SellHipOptionItems options)
{
  Wrapper        *wrapper     = SellHipAttached(ksp, wrapper_key);
  const PetscBool was_wrapped = (PetscBool)(ksp->ops->solve == KSPSolve_Wrapper);

  PetscFunctionBegin;
  PetscCall(wrapper->parent.setfromoptions(ksp, options));
  if (was_wrapped) WrapSolve(ksp, wrapper);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(const Type *type, KSP ksp)
{
  Wrapper *wrapper = NULL;

  PetscFunctionBegin;
  PetscCall(type->parent_create(ksp));
  PetscCall(SellHipAttach(ksp, wrapper_key, sizeof(*wrapper), &wrapper));
  wrapper->type                  = type;
  wrapper->is_set_up             = PETSC_FALSE;
  wrapper->parent.setup          = ksp->ops->setup;
  wrapper->parent.setupnewmatrix = ksp->setupnewmatrix;
  wrapper->parent.setfromoptions = ksp->ops->setfromoptions;
  ksp->ops->setup                = KSPSetUp_Wrapper;
  if (ksp->ops->setfromoptions) ksp->ops->setfromoptions = KSPSetFromOptions_Wrapper;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* KSPSetType() names the type only after it has called the constructor, so each type needs one of its own. */
// clang-format off
#define FOR_KSP_TYPES(X) \
  X(bcgs) X(bcgsl) X(bicg) X(cg) X(cgls) X(cgne) X(cgs) X(chebyshev) X(cr) X(dgmres) X(eksm) X(fbcgs) X(fbcgsr) X(fcg) \
  X(fetidp) X(fgmres) X(gcr) X(gltr) X(gmres) X(groppcg) X(hpddm) X(ibcgs) X(idr) X(lcd) X(lgmres) X(lsqr) X(minres) \
  X(nash) X(none) X(pgmres) X(pipebcgs) X(pipecg) X(pipecg2) X(pipecgrr) X(pipecr) X(pipefcg) X(pipefgmres) \
  X(pipegcr) X(pipelcg) X(pipeprcg) X(preonly) X(qcg) X(qmrcgs) X(richardson) X(stcg) X(symmlq) X(tcqmr) X(tfqmr) \
  X(tsirm)
#define DEFINE_TYPE(type) \
  static PetscErrorCode KSPCreate_Wrapper_##type(KSP ksp); \
  static Type type##_type = {.name = #type, .create = KSPCreate_Wrapper_##type}; \
  static PetscErrorCode KSPCreate_Wrapper_##type(KSP ksp) { return Create(&type##_type, ksp); }
#define LIST_TYPE(type) &type##_type,
FOR_KSP_TYPES(DEFINE_TYPE)

static Type *const types[] = {FOR_KSP_TYPES(LIST_TYPE) NULL};
// clang-format on

PetscErrorCode SellHipWrapKSPTypes(void)
{
  PetscFunctionBegin;
  PetscCall(KSPInitializePackage());
  observe_operators = NULL;
  KSPNoteWrapper(KSPSetUp_Wrapper);
  for (Type *const *type = types; *type; type++) {
    (*type)->solve = NULL;
    PetscCall(PetscFunctionListFind(KSPList, (*type)->name, &(*type)->parent_create));
    if ((*type)->parent_create) PetscCall(KSPRegister((*type)->name, (*type)->create));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipKSPOverrideSolve(KSPType name, SellHipKSPSolveOverride *solve)
{
  Type *const *type = types;

  PetscFunctionBegin;
  while (*type && strcmp((*type)->name, name) != 0) type++;
  PetscCheck(*type && !(*type)->solve, PETSC_COMM_SELF, PETSC_ERR_PLIB,
             "The KSP type %s is not wrapped, or has an override already", name);
  (*type)->solve = solve;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SellHipKSPObserveOperators(PetscErrorCode (*observer)(KSP))
{
  observe_operators = observer;
}
