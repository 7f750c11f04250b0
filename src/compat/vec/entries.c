/* Limit: VecSetType() takes "sellhip" for another type than "seqsellhip", and makes the vector anew, with zeros, when it
   or VecSetFromOptions() asks for the type that the vector has. So the destructor leaves a copy for the constructor.
   Versions: 3.18 and 3.19. Test: OP_SET_SAME_TYPE in tests/vec/twins.c. */
#include "compat/vec/entries.h"

#include "vec/impls/sellhip/parent.h"

static const char kept_key[] = "SellHipEntriesBeforeSetType";
static PetscErrorCode (*destroy)(Vec);

static PetscErrorCode KeepEntries(Vec v)
{
  Vec kept;

  PetscFunctionBegin;
  PetscCall(VecCreateSeq(PETSC_COMM_SELF, v->map->n, &kept));
  PetscCall(VecParentOps_SellHip(v)->copy(v, kept));
  PetscCall(PetscObjectStateSet((PetscObject)kept, ((PetscObject)v)->state));
  PetscCall(PetscObjectCompose((PetscObject)v, kept_key, (PetscObject)kept));
  PetscCall(VecDestroy(&kept));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDestroy_KeepEntries(Vec v)
{
  PetscFunctionBegin;
  if (((PetscObject)v)->refct > 0) PetscCall(KeepEntries(v));
  PetscCall(destroy(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecKeepEntriesAcrossSetType(Vec v)
{
  Vec kept = NULL;

  PetscFunctionBegin;
  if (PETSC_VERSION_GE(3, 20, 0)) PetscFunctionReturn(PETSC_SUCCESS);
  destroy         = v->ops->destroy;
  v->ops->destroy = VecDestroy_KeepEntries;
  PetscCall(PetscObjectQuery((PetscObject)v, kept_key, (PetscObject *)&kept));
  if (!kept) PetscFunctionReturn(PETSC_SUCCESS);
  if (((PetscObject)kept)->state == ((PetscObject)v)->state) PetscUseTypeMethod(kept, copy, v);
  PetscCall(PetscObjectCompose((PetscObject)v, kept_key, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}
