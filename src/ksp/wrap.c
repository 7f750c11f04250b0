#include "ksp/wrap.h"

#include "ksp/utils/recovery.h"

/* A constructor is not told which name it was called by, so each type needs one of its own. */
// clang-format off
#define FOR_KSP_TYPES(X) \
  X(bcgs) X(bcgsl) X(bicg) X(cg) X(cgls) X(cgne) X(cgs) X(chebyshev) X(cr) X(dgmres) X(eksm) X(fbcgs) X(fbcgsr) X(fcg) \
  X(fetidp) X(fgmres) X(gcr) X(gltr) X(gmres) X(groppcg) X(hpddm) X(ibcgs) X(idr) X(lcd) X(lgmres) X(lsqr) X(minres) \
  X(nash) X(none) X(pgmres) X(pipebcgs) X(pipecg) X(pipecg2) X(pipecgrr) X(pipecr) X(pipefcg) X(pipefgmres) \
  X(pipegcr) X(pipelcg) X(pipeprcg) X(preonly) X(qcg) X(qmrcgs) X(richardson) X(stcg) X(symmlq) X(tcqmr) X(tfqmr) \
  X(tsirm)
/* Those that may work on the device, or hold a solver that does. */
#define FOR_PC_TYPES(X) \
  X(asm) X(bddc) X(bjacobi) X(cholesky) X(composite) X(cp) X(deflation) X(eisenstat) X(exotic) X(fieldsplit) \
  X(galerkin) X(gamg) X(gasm) X(hmg) X(hpddm) X(icc) X(ilu) X(jacobi) X(kaczmarz) X(ksp) X(lmvm) X(lsc) X(lu) X(mat) \
  X(mg) X(ml) X(nn) X(patch) X(pbjacobi) X(redistribute) X(redundant) X(sor) X(telescope) X(tfs) X(vpbjacobi)
// clang-format on

/* PETSc's tables of methods hold nothing else. */
typedef void (*Method)(void);

enum { MOST_METHODS = PetscMax(sizeof(struct _PCOps), sizeof(struct _KSPOps)) / sizeof(Method) };

typedef struct {
  const char *name;
  Method      create, petsc_create;
  Method      methods[MOST_METHODS]; /* the wrappers' */
} Type;

static const char parent_key[] = "SellHipParentMethods";

PetscErrorCode SellHipAttach(void *solver, const char key[], size_t bytes, void *address_of_pointer)
{
  void          *data = SellHipAttached(solver, key);
  PetscContainer container;

  PetscFunctionBegin;
  if (!data) {
    PetscCall(PetscCalloc(bytes, &data));
    PetscCall(PetscContainerCreate(PETSC_COMM_SELF, &container));
    PetscCall(PetscContainerSetPointer(container, data));
    PetscCall(PetscContainerSetCtxDestroy(container, PetscCtxDestroyDefault));
    PetscCall(PetscObjectCompose(solver, key, (PetscObject)container));
    PetscCall(PetscContainerDestroy(&container));
  }
  memcpy(address_of_pointer, &data, sizeof(data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void *SellHipAttached(void *solver, const char key[])
{
  PetscContainer container = NULL;
  void          *data      = NULL;

  PetscCallAbort(PETSC_COMM_SELF, PetscObjectQuery(solver, key, (PetscObject *)&container));
  if (container) PetscCallAbort(PETSC_COMM_SELF, PetscContainerGetPointer(container, &data));
  return data;
}

const struct _PCOps *SellHipPCParent(PC pc)
{
  return SellHipAttached(pc, parent_key);
}

const struct _KSPOps *SellHipKSPParent(KSP ksp)
{
  return SellHipAttached(ksp, parent_key);
}

/* A type that starts as another, as PCGAMG does as PCMG, keeps that one's wrappers and their parent's methods. */
static PetscErrorCode ReplaceMethods(const Type *type, void *solver, void *ops, size_t bytes)
{
  PetscFunctionBegin;
  for (size_t i = 0; i < bytes / sizeof(Method); i++) {
    Method *const slot = (Method *)ops + i, *parent = NULL;

    if (!type->methods[i]) continue;
    PetscCall(SellHipAttach(solver, parent_key, bytes, &parent));
    memcpy(parent + i, slot, sizeof(Method));
    memcpy(slot, &type->methods[i], sizeof(Method));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateKSP(const Type *type, KSP ksp)
{
  PetscFunctionBegin;
  PetscCall(((PetscErrorCode(*)(KSP))type->petsc_create)(ksp));
  PetscCall(ReplaceMethods(type, ksp, ksp->ops, sizeof(*ksp->ops)));
  PetscCall(SellHipKSPGuard(ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreatePC(const Type *type, PC pc)
{
  PetscFunctionBegin;
  PetscCall(((PetscErrorCode(*)(PC))type->petsc_create)(pc));
  PetscCall(ReplaceMethods(type, pc, pc->ops, sizeof(*pc->ops)));
  PetscCall(SellHipPCGuard(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// clang-format off
#define DEFINE_TYPE(Class, type) \
  static PetscErrorCode Class##Create_SellHip_##type(Class solver); \
  static Type Class##_##type = {.name = #type, .create = (Method)Class##Create_SellHip_##type}; \
  static PetscErrorCode Class##Create_SellHip_##type(Class solver) { return Create##Class(&Class##_##type, solver); }
#define DEFINE_KSP(type) DEFINE_TYPE(KSP, type)
#define DEFINE_PC(type)  DEFINE_TYPE(PC, type)
#define LIST_KSP(type)   &KSP_##type,
#define LIST_PC(type)    &PC_##type,
FOR_KSP_TYPES(DEFINE_KSP)
FOR_PC_TYPES(DEFINE_PC)

static Type *const ksp_types[] = {FOR_KSP_TYPES(LIST_KSP) NULL}, *const pc_types[] = {FOR_PC_TYPES(LIST_PC) NULL};
// clang-format on

/* Those that this PETSc has. */
static PetscErrorCode Register(Type *const types[], PetscFunctionList *list)
{
  PetscFunctionBegin;
  for (; *types; types++) {
    Type *const type = *types;

    memset(type->methods, 0, sizeof(type->methods));
    PetscCall(PetscFunctionListFind(*list, type->name, &type->petsc_create));
    if (type->petsc_create) PetscCall(PetscFunctionListAdd(list, type->name, type->create));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPRegisterSolvers_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(KSPInitializePackage());
  PetscCall(PCInitializePackage());
  PetscCall(Register(ksp_types, &KSPList));
  PetscCall(Register(pc_types, &PCList));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Wrap(Type *const types[], const char name[], const void *methods, size_t bytes)
{
  Method given[MOST_METHODS] = {0};

  PetscFunctionBegin;
  while (*types && strcmp((*types)->name, name) != 0) types++;
  PetscCheck(*types, PETSC_COMM_SELF, PETSC_ERR_PLIB, "The solver type %s is missing from this file's lists", name);
  memcpy(given, methods, bytes);
  for (size_t i = 0; i < MOST_METHODS; i++) {
    if (!given[i]) continue;
    PetscCheck(!(*types)->methods[i], PETSC_COMM_SELF, PETSC_ERR_PLIB, "Two wrappers replace one method of %s", name);
    (*types)->methods[i] = given[i];
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipPCWrap(PCType type, const struct _PCOps *methods)
{
  return Wrap(pc_types, type, methods, sizeof(*methods));
}

PetscErrorCode SellHipKSPWrap(KSPType type, const struct _KSPOps *methods)
{
  return Wrap(ksp_types, type, methods, sizeof(*methods));
}
