/* Keeps a ghosted vector as it is when it is asked to be ours. */
#pragma once

#include "sys/sellhipimpl.h"

/* For the destructor of a vector that lives on. If it has ghosts, its data is taken from it and kept. */
PETSC_INTERN PetscErrorCode VecSetAsideIfGhosted(Vec v, PetscBool *is_set_aside);
/* For a vector that has been made anew by other means. */
PETSC_INTERN PetscErrorCode VecDropSetAside(Vec v);
/* For our constructors. If v was ghosted until this change of type, it is so again, and must be left alone. */
PETSC_INTERN PetscErrorCode VecRecoverIfGhosted(Vec v, PetscBool *recovered);
