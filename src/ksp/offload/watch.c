#include "ksp/offload/watch.h"

#include <petsc/private/vecimpl.h>

static Vec watched; /* until it is first used */
static PetscErrorCode (*duplicate)(Vec, Vec *), (*duplicate_several)(Vec, PetscInt, Vec **);

static void Stop(void)
{
  watched->ops->getarray      = NULL;
  watched->ops->duplicate     = duplicate;
  watched->ops->duplicatevecs = duplicate_several;
  watched                     = NULL;
}

/* PETSc comes here for any kind of access, if the vector has no other such method. */
static PetscErrorCode VecGetArray_Watched(Vec vector, PetscScalar **array)
{
  Stop();
  return VecGetArrayRead(vector, (const PetscScalar **)array);
}

/* The duplicate would inherit the methods. */
static PetscErrorCode VecDuplicate_Watched(Vec vector, Vec *copy)
{
  Stop();
  return vector->ops->duplicate(vector, copy);
}

static PetscErrorCode VecDuplicateVecs_Watched(Vec vector, PetscInt count, Vec *copies[])
{
  Stop();
  return vector->ops->duplicatevecs(vector, count, copies);
}

void OffloadBeginWatch(Vec vector)
{
  if (watched || !vector->petscnative || vector->ops->getarray || vector->ops->getarrayread) return;
  watched                    = vector;
  duplicate                  = vector->ops->duplicate;
  duplicate_several          = vector->ops->duplicatevecs;
  vector->ops->duplicatevecs = VecDuplicateVecs_Watched;
  vector->ops->getarray      = VecGetArray_Watched;
  vector->ops->duplicate     = VecDuplicate_Watched;
}

PetscBool OffloadEndWatch(Vec vector)
{
  if (watched != vector) return PETSC_TRUE;
  Stop();
  return PETSC_FALSE;
}
