/* The Vec type. It is PETSc's seq or mpi vector under another name, with some methods replaced. */
#pragma once

#include "sys/log.h"
#include "vec/impls/sellhip/forecast.h"
#include "vec/impls/sellhip/type.h"

/* The methods of the vector's parent type. */
PETSC_INTERN const struct _VecOps *VecParentOps_SellHip(Vec v);

PETSC_INTERN void VecInstallArrayOps_SellHip(Vec v);
/* These choose between the device's methods and the parent's. */
PETSC_INTERN void VecInstallArithmetic_SellHip(Vec v, PetscBool on_device);
PETSC_INTERN void VecInstallReductions_SellHip(Vec v, PetscBool on_device);

PETSC_INTERN PetscErrorCode VecRegisterGhosts_SellHip(void);
/* For a vector whose data is destroyed while it lives on, as in VecMPISetGhost(). */
PETSC_INTERN void VecWatchForGhosts_SellHip(Vec v);
/* For our constructors. If v was ghosted until this change of type, it is so again, and must be left alone. */
PETSC_INTERN PetscErrorCode VecRecoverGhosted_SellHip(Vec v, PetscBool *recovered);

#define VecChooseMethod(v, on_device, method, ours) \
  (v)->ops->method = (on_device) ? (ours) : VecParentOps_SellHip(v)->method
