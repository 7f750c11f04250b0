/* A VecScatter between device vectors, in which only the entries that change rank pass through the host. PETSc's own
   would take both vectors there, and offers no hook to stop it. */
#pragma once

#include "sys/sellhipimpl.h"

typedef struct SellHipScatterData *SellHipScatter;

/* Collective. Gives NULL on all ranks for a blocked model, or one in which a rank uses one of its own entries twice. */
PETSC_INTERN PetscErrorCode SellHipScatterCreate(VecScatter model, SellHipScatter *scatter);
PETSC_INTERN PetscErrorCode SellHipScatterDestroy(SellHipScatter *scatter);
/* y += x, scattered as `mode` says. x and y are distinct. */
PETSC_INTERN PetscErrorCode SellHipScatterAdd(SellHipScatter scatter, Vec x, Vec y, ScatterMode mode);
/* y = x, scattered as `mode` says, with zero in the entries that it does not reach. */
PETSC_INTERN PetscErrorCode SellHipScatterReplace(SellHipScatter scatter, Vec x, Vec y, ScatterMode mode);
