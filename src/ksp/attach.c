#include "ksp/attach.h"

/* An object has one container for a list of these, since making one costs a tiny solve more than 1%. */
typedef struct Attachment {
  struct Attachment *next;
  const char        *key;
  max_align_t        data[];
} Attachment;

static const char list_key[] = "SellHipAttachments";

/* Unless somebody holds this, each container makes PETSc duplicate a communicator, which can cost a tiny solve 10%. */
static MPI_Comm self_comm;

static PetscErrorCode ReleaseComm(void)
{
  return PetscCommDestroy(&self_comm);
}

PetscErrorCode SellHipAttachInitialize(void)
{
  PetscFunctionBegin;
  PetscCall(PetscCommDuplicate(PETSC_COMM_SELF, &self_comm, NULL));
  PetscCall(PetscRegisterFinalize(ReleaseComm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyList(void *argument)
{
  PetscFunctionBegin;
  for (Attachment *first = SellHipContextToDestroy(argument), *next; first; first = next) {
    next = first->next;
    PetscCall(PetscFree(first));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetList(void *object, PetscContainer *container, Attachment **first)
{
  PetscFunctionBegin;
  *first = NULL;
  PetscCall(PetscObjectQuery(object, list_key, (PetscObject *)container));
  if (*container) PetscCall(PetscContainerGetPointer(*container, (void **)first));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static Attachment *Find(Attachment *first, const char key[])
{
  while (first && first->key != key && strcmp(first->key, key) != 0) first = first->next;
  return first;
}

PetscErrorCode SellHipAttach(void *object, const char key[], size_t bytes, void *address_of_pointer)
{
  PetscContainer container = NULL;
  Attachment    *first     = NULL, *found;
  void          *data;

  PetscFunctionBegin;
  PetscCall(GetList(object, &container, &first));
  if (!container) {
    PetscCall(PetscContainerCreate(PETSC_COMM_SELF, &container));
    PetscCall(PetscContainerSetCtxDestroy(container, (PetscCtxDestroyFn *)DestroyList));
    PetscCall(SellHipKeep(object, list_key, container));
  }
  found = Find(first, key);
  if (!found) {
    PetscCall(PetscCalloc(sizeof(*found) + bytes, &found));
    found->next = first;
    found->key  = key;
    PetscCall(PetscContainerSetPointer(container, found));
  }
  data = found->data;
  memcpy(address_of_pointer, &data, sizeof(data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void *SellHipAttached(void *object, const char key[])
{
  PetscContainer container = NULL;
  Attachment    *first     = NULL, *found;

  PetscCallAbort(PETSC_COMM_SELF, GetList(object, &container, &first));
  found = Find(first, key);
  return found ? found->data : NULL;
}

PetscErrorCode SellHipKeep(void *object, const char key[], void *kept)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectCompose(object, key, kept));
  PetscCall(PetscObjectDereference(kept));
  PetscFunctionReturn(PETSC_SUCCESS);
}
