/* What a hierarchy shows of itself. Both calls are collective. */
#pragma once

#include "ksp/pc/amg/level.h"

PETSC_INTERN PetscErrorCode AmgViewHierarchy(const AmgHierarchy *hierarchy, PetscViewer ascii);
/* Copies of a level's matrices as MATAIJ. Each is NULL where there is none. */
PETSC_INTERN PetscErrorCode AmgDownloadLevel(const AmgHierarchy *hierarchy, PetscInt depth, Mat *A, Mat *P);
