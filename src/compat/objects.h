/* Tells of every PETSc object that is made or destroyed, for the few that no constructor of ours ever sees. */
#pragma once

#include "sys/sellhipimpl.h"

/* A new object has a class but no type yet, and one that is destroyed has only its header left. */
typedef struct {
  PetscErrorCode (*created)(PetscObject), (*destroyed)(PetscObject);
} SellHipObserver;

/* Until PetscFinalize(). `observer` is NULL if only the list below is wanted. */
PETSC_INTERN PetscErrorCode SellHipObserveObjects(const SellHipObserver *observer);
/* False in a PETSc without logging or with threads, and once the program has taken the hooks for a log of its own. */
PETSC_INTERN PetscBool SellHipObjectsAreObserved(void);
/* The living ones, in no order, and none if objects are not observed. PetscFree() the array. */
PETSC_INTERN PetscErrorCode SellHipListMatrices(PetscInt *count, PetscObject *matrices[]);
