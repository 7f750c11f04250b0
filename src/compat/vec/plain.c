/* Limit: VecCreateGhost(), VecCreateSeqWithArray() and their relatives go through no registry, so no constructor can
   wrap the methods of their vectors. They do set the type before they make another object. So the newest vector is
   looked at when the next object is made, or earlier if one of ours needs to know its aliases.
   Versions: all. Tests: tests/vec/aliases.c and tests/vec/ghosts.c. */
#include "compat/vec/plain.h"

#include "compat/objects.h"
#include "compat/vec/aliases.h"
#include "compat/vec/ghosts.h"
#include "vec/impls/sellhip/hostcopy.h"
#include "vec/impls/sellhip/parent.h"

typedef struct {
  PetscErrorCode (*create)(Vec);
  struct _VecOps ops;
} PlainType;

static PlainType seq, mpi;
static Vec       newest; /* NULL once it has been looked at */

static const struct _VecOps *PetscsOps(Vec v)
{
  return VecDerivesFromMPI(v) ? &mpi.ops : &seq.ops;
}

static PetscErrorCode EnterArray(Vec v, PetscObjectState unwritten)
{
  /* The array is the first member of VECHEADER. */
  return SellHipAliasBegin(v->data, v->map->n ? *(PetscScalar **)v->data : NULL, unwritten);
}

static PetscErrorCode LeaveArray(Vec v)
{
  return SellHipAliasEnd(v->data, ((PetscObject)v)->state);
}

/* VecPlaceArray(), VecResetArray() and VecReplaceArray() increase the state after the method has returned. */
static PetscErrorCode EnterArrayInMethod(Vec v)
{
  return EnterArray(v, ((PetscObject)v)->state + 1);
}

static PetscErrorCode VecPlaceArray_Plain(Vec v, const PetscScalar array[])
{
  PetscFunctionBegin;
  PetscCall(PetscsOps(v)->placearray(v, array));
  PetscCall(LeaveArray(v));
  PetscCall(EnterArrayInMethod(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecResetArray_Plain(Vec v)
{
  PetscFunctionBegin;
  PetscCall(PetscsOps(v)->resetarray(v));
  PetscCall(LeaveArray(v));
  PetscCall(EnterArrayInMethod(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecReplaceArray_Plain(Vec v, const PetscScalar array[])
{
  PetscFunctionBegin;
  PetscCall(PetscsOps(v)->replacearray(v, array));
  PetscCall(LeaveArray(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LookAtNewest(void);

static PetscErrorCode VecDestroy_Plain(Vec v)
{
  const PetscBool lives_on     = (PetscBool)(((PetscObject)v)->refct > 0);
  PetscBool       is_set_aside = PETSC_FALSE;

  PetscFunctionBegin;
  if (lives_on) PetscCall(VecSetAsideIfGhosted(v, &is_set_aside));
  if (!is_set_aside) {
    PetscCall(LeaveArray(v));
    PetscCall(PetscsOps(v)->destroy(v));
  }
  /* VecMPISetGhost() now makes it anew, as VecCreateGhost() would. */
  if (lives_on && SellHipObjectsAreObserved()) {
    PetscCall(LookAtNewest());
    newest = v;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A method that somebody else has replaced is left alone. */
static void WrapMethods(Vec v)
{
  const struct _VecOps *petscs = PetscsOps(v);

  if (v->ops->destroy == petscs->destroy) v->ops->destroy = VecDestroy_Plain;
  if (v->ops->placearray == petscs->placearray) v->ops->placearray = VecPlaceArray_Plain;
  if (v->ops->resetarray == petscs->resetarray) v->ops->resetarray = VecResetArray_Plain;
  if (v->ops->replacearray == petscs->replacearray) v->ops->replacearray = VecReplaceArray_Plain;
}

static PetscErrorCode LookAtNewest(void)
{
  const Vec         v    = newest;
  const char *const type = v && v->data && !v->ops->getarray ? v->hdr.type_name : NULL;

  PetscFunctionBegin;
  newest = NULL;
  if (!type || (strcmp(type, VECSEQ) != 0 && strcmp(type, VECMPI) != 0)) PetscFunctionReturn(PETSC_SUCCESS);
  WrapMethods(v);
  PetscCall(VecDropSetAside(v));
  PetscCall(EnterArray(v, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Created(PetscObject object)
{
  PetscFunctionBegin;
  PetscCall(LookAtNewest());
  if (object->classid == VEC_CLASSID) newest = (Vec)object;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroyed(PetscObject object)
{
  if (object == (PetscObject)newest) newest = NULL;
  return PETSC_SUCCESS;
}

/* Without news of objects, the newest may have been destroyed. */
static PetscErrorCode FindAliases(void)
{
  return newest && SellHipObjectsAreObserved() ? LookAtNewest() : PETSC_SUCCESS;
}

static PetscErrorCode Create(const PlainType *type, Vec v)
{
  PetscFunctionBegin;
  PetscCall(type->create(v));
  WrapMethods(v);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecCreate_PlainSeq(Vec v)
{
  return Create(&seq, v);
}

static PetscErrorCode VecCreate_PlainMPI(Vec v)
{
  return Create(&mpi, v);
}

static PetscErrorCode WrapType(VecType name, PlainType *type, PetscErrorCode (*wrapper)(Vec))
{
  Vec fresh;

  PetscFunctionBegin;
  PetscCall(VecCreate(PETSC_COMM_SELF, &fresh));
  PetscCall(VecSetSizes(fresh, 0, 0));
  PetscCall(VecSetType(fresh, name));
  type->ops = *fresh->ops;
  PetscCall(VecDestroy(&fresh));
  PetscCall(PetscFunctionListFind(VecList, name, &type->create));
  PetscCall(VecRegister(name, wrapper));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecRegisterPlainWrappers_SellHip(void)
{
  static const SellHipObserver observer = {Created, Destroyed};

  PetscFunctionBegin;
  newest = NULL;
  PetscCall(WrapType(VECSEQ, &seq, VecCreate_PlainSeq));
  PetscCall(WrapType(VECMPI, &mpi, VecCreate_PlainMPI));
  PetscCall(SellHipObserveObjects(&observer));
  SellHipSetAliasFinder(FindAliases);
  PetscFunctionReturn(PETSC_SUCCESS);
}
