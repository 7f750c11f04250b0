/* Does the work of a VecScatter on the device, so that only the entries that change rank pass through the host. An
   entry with several sources takes them in PETSc's order: this rank's, and then the others' by rank. */
#pragma once

#include "sys/sellhipimpl.h"
#include "vec/kernels/moves.h"

#include <petscsf.h>

typedef struct SellHipScatterData *SellHipScatter;

typedef struct {
  PetscBool    is_reverse; /* from the leaves to the roots */
  SellHipMerge merge;
  PetscInt     width; /* the entries in a root or leaf */
} SellHipScatterMode;

/* Collective. `model` is a PETSCSFBASIC that is set up, and must stay so while the scatter lives. */
PETSC_INTERN PetscErrorCode SellHipScatterCreate(PetscSF model, SellHipScatter *scatter);
PETSC_INTERN PetscErrorCode SellHipScatterDestroy(SellHipScatter *scatter);

/* Collective among neighbours, each of which may call either. */
PETSC_INTERN PetscErrorCode SellHipScatterOnDevice(SellHipScatter scatter, SellHipScatterMode mode, Vec x, Vec y);
PETSC_INTERN PetscErrorCode SellHipScatterOnHost(SellHipScatter scatter, SellHipScatterMode mode, const PetscScalar x[],
                                                 PetscScalar y[]);
