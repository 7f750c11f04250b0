/* The entry point of each file in this folder. */
#pragma once

#include "sys/sellhipimpl.h"

#include <petscpc.h>

PETSC_INTERN PetscErrorCode KSPRegisterChebyshev_SellHip(void);
PETSC_INTERN PetscErrorCode KSPRegisterHostBound_SellHip(void);
PETSC_INTERN PetscErrorCode PCRegisterAdditiveSplit_SellHip(void);
PETSC_INTERN PetscErrorCode PCRegisterExactName_SellHip(void);
PETSC_INTERN PetscErrorCode PCRegisterFactorColumns_SellHip(void);
PETSC_INTERN PetscErrorCode PCRegisterFieldSplit_SellHip(void);
PETSC_INTERN PetscErrorCode PCRegisterMG_SellHip(void);
PETSC_INTERN PetscErrorCode MatRegisterLMVM_SellHip(void);
PETSC_INTERN PetscErrorCode MatRegisterSchur_SellHip(void);
/* For mg.c, which has the overrides of PCMG. */
PETSC_INTERN PetscErrorCode PCMGReplaceHostVectors_SellHip(PC pc, Vec b);
