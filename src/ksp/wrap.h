/* PETSc's solvers are registered again, with a constructor that calls PETSc's and then replaces some methods. With
   matrices and vectors that are not ours they behave as before. */
#pragma once

#include "sys/sellhipimpl.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

PETSC_INTERN PetscErrorCode KSPRegisterHostBound_SellHip(void);
PETSC_INTERN PetscErrorCode PCRegisterASM_SellHip(void);
PETSC_INTERN PetscErrorCode PCRegisterExactName_SellHip(void);
PETSC_INTERN PetscErrorCode PCRegisterBlockSolves_SellHip(void);
PETSC_INTERN PetscErrorCode PCRegisterFieldSplit_SellHip(void);
PETSC_INTERN PetscErrorCode PCRegisterPBJacobi_SellHip(void);
PETSC_INTERN PetscErrorCode PCRegisterMG_SellHip(void);
PETSC_INTERN PetscErrorCode KSPRegisterHostVectorUsers_SellHip(void);

/* Comes before the wrappers, and forgets those of an earlier PetscInitialize(). */
PETSC_INTERN PetscErrorCode KSPRegisterSolvers_SellHip(void);

/* Each new solver of `type` gets the methods that are set in `methods`. Two wrappers of one type may not set the same
   method. */
PETSC_INTERN PetscErrorCode SellHipPCWrap(PCType type, const struct _PCOps *methods);
PETSC_INTERN PetscErrorCode SellHipKSPWrap(KSPType type, const struct _KSPOps *methods);
/* PETSc's own, of the methods that wrappers have replaced. */
PETSC_INTERN const struct _PCOps  *SellHipPCParent(PC pc);
PETSC_INTERN const struct _KSPOps *SellHipKSPParent(KSP ksp);

/* A solver's `data` is PETSc's, so ours is kept under a key. It starts as zeros, and is freed with the solver. */
PETSC_INTERN PetscErrorCode SellHipAttach(void *solver, const char key[], size_t bytes, void *address_of_pointer);
/* NULL if there is none. */
PETSC_INTERN void *SellHipAttached(void *solver, const char key[]);
