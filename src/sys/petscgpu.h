/* A PETSc built for a GPU has chosen a device and a stream, which we share. */
#pragma once

#include "sys/sellhipimpl.h"

/* Puts them in the request, if it is for PETSc's kind of GPU. `asked_for` is -sellhip_device_id. */
PETSC_INTERN PetscErrorCode SellHipFollowPetscGpu(SellHipDeviceKind kind, PetscInt asked_for,
                                                  SellHipOpenRequest *request);
/* Whether it is one of PETSc's own CUDA or HIP vectors. */
PETSC_INTERN PetscErrorCode VecIsPetscGpu(Vec vector, PetscBool *is_on_gpu);
