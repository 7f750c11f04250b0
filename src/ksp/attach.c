#include "ksp/attach.h"

PetscErrorCode SellHipAttach(void *object, const char key[], size_t bytes, void *address_of_pointer)
{
  void          *data = SellHipAttached(object, key);
  PetscContainer container;

  PetscFunctionBegin;
  if (!data) {
    PetscCall(PetscCalloc(bytes, &data));
    PetscCall(PetscContainerCreate(PETSC_COMM_SELF, &container));
    PetscCall(PetscContainerSetPointer(container, data));
    PetscCall(PetscContainerSetCtxDestroy(container, PetscCtxDestroyDefault));
    PetscCall(PetscObjectCompose(object, key, (PetscObject)container));
    PetscCall(PetscContainerDestroy(&container));
  }
  memcpy(address_of_pointer, &data, sizeof(data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void *SellHipAttached(void *object, const char key[])
{
  PetscContainer container = NULL;
  void          *data      = NULL;

  PetscCallAbort(PETSC_COMM_SELF, PetscObjectQuery(object, key, (PetscObject *)&container));
  if (container) PetscCallAbort(PETSC_COMM_SELF, PetscContainerGetPointer(container, &data));
  return data;
}

PetscErrorCode SellHipKeep(void *object, const char key[], void *kept)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectCompose(object, key, kept));
  PetscCall(PetscObjectDereference(kept));
  PetscFunctionReturn(PETSC_SUCCESS);
}
