#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatAIJWrapHashing(Mat A, PetscBool is_parallel);
