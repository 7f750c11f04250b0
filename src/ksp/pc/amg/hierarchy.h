/* Makes the levels, and gives them new values. All calls are collective. After a failure a hierarchy can only be destroyed. */
#pragma once

#include "ksp/pc/amg/input.h"
#include "ksp/pc/amg/level.h"

/* The near-null space may be NULL. */
PETSC_INTERN PetscErrorCode AmgHierarchyCreate(const AmgSettings *settings, const AmgInput *input, MatNullSpace space,
                                               AmgHierarchy **hierarchy);
/* The two halves of a change of values, which keeps each P and all patterns. The first makes room for the upload. */
PETSC_INTERN void           AmgHierarchyReleaseValues(AmgHierarchy *hierarchy);
PETSC_INTERN PetscErrorCode AmgHierarchySetValues(AmgHierarchy *hierarchy, const AmgInput *input);
PETSC_INTERN PetscErrorCode AmgHierarchyDestroy(AmgHierarchy **hierarchy);
