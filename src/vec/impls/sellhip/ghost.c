/* A ghosted vector shares its host array with its local form, so it stays PETSc's own when it is asked to be ours.
   VecSetType() destroys its data before our constructor is called. So a vector that gets ghosts also gets a destructor
   that only sets the data aside, and our constructor puts it back. */
#include "vec/impls/sellhip/vecsellhipimpl.h"

#include "compat/objects.h"

#include <string.h>

static const char set_aside_key[] = "SellHipGhostedBeforeSetType";

/* The vectors that were last made, the newest first, and NULL for those destroyed since. */
static Vec recent[16];

static PetscErrorCode (*petsc_destroy)(Vec);
static PetscErrorCode (*petsc_replace_array)(Vec, const PetscScalar *);

static void Forget(Vec v)
{
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(recent); i++)
    if (recent[i] == v) recent[i] = NULL;
}

void VecWatchForGhosts_SellHip(Vec v)
{
  memmove(recent + 1, recent, sizeof(recent) - sizeof(Vec));
  recent[0] = v;
}

/* `to` has no data. */
static PetscErrorCode MoveData(Vec from, Vec to)
{
  PetscFunctionBegin;
  *to->ops   = *from->ops;
  to->data   = from->data;
  to->stash  = from->stash;
  to->bstash = from->bstash;
  from->data = NULL;
  PetscCall(PetscMemzero(&from->stash, sizeof(from->stash)));
  PetscCall(PetscMemzero(&from->bstash, sizeof(from->bstash)));
  PetscCall(PetscObjectChangeTypeName((PetscObject)to, VECMPI));
  PetscCall(PetscObjectStateSet((PetscObject)to, ((PetscObject)from)->state));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDestroy_Ghosted(Vec v)
{
  Vec holder;

  PetscFunctionBegin;
  if (((PetscObject)v)->refct > 0) {
    PetscCall(VecCreate(PetscObjectComm((PetscObject)v), &holder));
    PetscCall(MoveData(v, holder));
    PetscCall(PetscObjectCompose((PetscObject)v, set_aside_key, (PetscObject)holder));
    PetscCall(VecDestroy(&holder));
    VecWatchForGhosts_SellHip(v);
  } else PetscCall(petsc_destroy(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* VecSetType() ends by handing over a copy of the old entries, which has no room for ghosts. */
static PetscErrorCode DeclineArrayOnce(Vec v, const PetscScalar *array)
{
  PetscFunctionBegin;
  v->ops->replacearray = petsc_replace_array;
  PetscCall(PetscFree(array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecRecoverGhosted_SellHip(Vec v, PetscBool *recovered)
{
  /* The PETScs that hand over a copy are those that have cleared the name. */
  const PetscBool array_follows = (PetscBool)(!((PetscObject)v)->type_name && v->map->n > 0);
  Vec             holder        = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)v, set_aside_key, (PetscObject *)&holder));
  *recovered = (PetscBool)(holder && holder->data && ((PetscObject)holder)->state == ((PetscObject)v)->state);
  if (*recovered) {
    PetscCall(MoveData(holder, v));
    petsc_replace_array = v->ops->replacearray;
    if (array_follows) v->ops->replacearray = DeclineArrayOnce;
    PetscCall(PetscInfo(v, "A ghosted vector stays on the host, with the type " VECMPI "\n"));
  }
  if (holder) PetscCall(PetscObjectCompose((PetscObject)v, set_aside_key, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GuardIfGhostedBy(Vec v, Vec local_form)
{
  PetscBool is_mpi, is_its_form;
  Vec       form;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)v, VECMPI, &is_mpi));
  if (!is_mpi || !v->data || v->ops->destroy == VecDestroy_Ghosted) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecGhostGetLocalForm(v, &form));
  is_its_form = (PetscBool)(form == local_form);
  PetscCall(VecGhostRestoreLocalForm(v, &form));
  if (is_its_form) {
    petsc_destroy   = v->ops->destroy;
    v->ops->destroy = VecDestroy_Ghosted;
    PetscCall(PetscObjectCompose((PetscObject)v, set_aside_key, NULL)); /* its former ghosts */
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* VecCreateGhost() and its relatives go through no registry. They make the local form, and next an index set. */
static PetscErrorCode Created(PetscObject object)
{
  PetscFunctionBegin;
  if (object->classid == VEC_CLASSID) VecWatchForGhosts_SellHip((Vec)object);
  if (object->classid != IS_CLASSID || !recent[0] || ((PetscObject)recent[0])->id + 1 != object->id)
    PetscFunctionReturn(PETSC_SUCCESS);
  for (size_t i = 1; i < PETSC_STATIC_ARRAY_LENGTH(recent); i++)
    if (recent[i]) PetscCall(GuardIfGhostedBy(recent[i], recent[0]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroyed(PetscObject object)
{
  if (object->classid == VEC_CLASSID) Forget((Vec)object);
  return PETSC_SUCCESS;
}

PetscErrorCode VecRegisterGhosts_SellHip(void)
{
  static const SellHipObserver observer = {Created, Destroyed};

  PetscFunctionBegin;
  PetscCall(PetscMemzero(recent, sizeof(recent)));
  PetscCall(SellHipObserveObjects(&observer));
  PetscFunctionReturn(PETSC_SUCCESS);
}
