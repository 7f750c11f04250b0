/* Limit: VecSetType() destroys a vector's ghosts, and lets go of the program's array, before the new type's constructor
   is called. A ghosted vector shares its host array with its local form, so it should stay PETSc's own when it is asked
   to be ours. So its destructor only sets the data aside, and our constructor puts it back.
   Versions: all. Test: tests/vec/ghosts.c. */
#include "compat/vec/ghosts.h"

#include <petsc/private/vecimpl.h>

static const char set_aside_key[] = "SellHipGhostedBeforeSetType";
static PetscErrorCode (*petsc_replace_array)(Vec, const PetscScalar *);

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

static PetscErrorCode HasGhosts(Vec v, PetscBool *has)
{
  Vec local_form = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)v, VECMPI, has));
  if (!*has) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecGhostGetLocalForm(v, &local_form));
  *has = (PetscBool)(local_form != NULL);
  PetscCall(VecGhostRestoreLocalForm(v, &local_form));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecSetAsideIfGhosted(Vec v, PetscBool *is_set_aside)
{
  Vec holder = NULL;

  PetscFunctionBegin;
  PetscCall(HasGhosts(v, is_set_aside));
  if (*is_set_aside) {
    PetscCall(VecCreate(PetscObjectComm((PetscObject)v), &holder));
    PetscCall(MoveData(v, holder));
  }
  PetscCall(PetscObjectCompose((PetscObject)v, set_aside_key, (PetscObject)holder));
  PetscCall(VecDestroy(&holder));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecDropSetAside(Vec v)
{
  return ((PetscObject)v)->olist ? PetscObjectCompose((PetscObject)v, set_aside_key, NULL) : PETSC_SUCCESS;
}

/* VecSetType() ends by handing over a copy of the old entries, which has no room for ghosts. */
static PetscErrorCode DeclineArrayOnce(Vec v, const PetscScalar *array)
{
  PetscFunctionBegin;
  v->ops->replacearray = petsc_replace_array;
  PetscCall(PetscFree(array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecRecoverIfGhosted(Vec v, PetscBool *recovered)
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
  if (holder) PetscCall(VecDropSetAside(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}
