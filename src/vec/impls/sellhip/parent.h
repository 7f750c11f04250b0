/* A sellhip vector is PETSc's seq or mpi vector under another name, with some methods replaced. These are the others. */
#pragma once

#include "sys/sellhipimpl.h"

#include <petsc/private/vecimpl.h>

PETSC_INTERN const struct _VecOps *VecParentOps_SellHip(Vec v);
/* v has just been given the parent type. */
PETSC_INTERN void VecLearnParentOps_SellHip(Vec v);

/* Whether v is of the type mpi or derives from it, even if it has one rank. */
static inline PetscBool VecDerivesFromMPI(Vec v)
{
  return (PetscBool)(((PetscObject)v)->type_name[0] == VECMPI[0]);
}

#define VecChooseMethod(v, is_ours, method, ours) \
  (v)->ops->method = (is_ours) ? (ours) : VecParentOps_SellHip(v)->method
