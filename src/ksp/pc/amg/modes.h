/* The near-null space of the finest level. */
#pragma once

#include "csr/csr.h"
#include "sys/sellhipimpl.h"

/* What PCSetCoordinates() was given. */
typedef struct {
  PetscInt   dimension, count;
  PetscReal *values;
} AmgCoordinates;

/* Collective. The matrix's own, or else the rigid-body modes if it has an unknown for each axis, or else NULL. The
   caller destroys it. */
PETSC_INTERN PetscErrorCode AmgFindNearNullSpace(Mat A, const AmgCoordinates *coordinates, MatNullSpace *space);
/* Without a space, the modes are a constant for each unknown of a node. */
PETSC_INTERN PetscErrorCode AmgCreateModes(Mat A, MatNullSpace space, SellHipCsr **modes);
