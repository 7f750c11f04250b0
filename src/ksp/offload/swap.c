#include "ksp/offload/swap.h"

PetscErrorCode OffloadSwapIn(void *place, void *stand_in, OffloadSwap *swap)
{
  PetscFunctionBegin;
  *swap = (OffloadSwap){0};
  memcpy(&swap->own, place, sizeof(PetscObject));
  if (swap->own == stand_in) PetscFunctionReturn(PETSC_SUCCESS);
  swap->stand_in = stand_in;
  PetscCall(PetscObjectReference(swap->stand_in));
  memcpy(place, &swap->stand_in, sizeof(PetscObject));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OffloadSwapOut(void *place, OffloadSwap *swap)
{
  PetscFunctionBegin;
  if (!swap->stand_in) PetscFunctionReturn(PETSC_SUCCESS);
  if (memcmp(place, &swap->stand_in, sizeof(PetscObject)) != 0) PetscCall(PetscObjectDereference(swap->own));
  else {
    memcpy(place, &swap->own, sizeof(PetscObject));
    PetscCall(PetscObjectDereference(swap->stand_in));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
