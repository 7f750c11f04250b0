#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatSeqAIJWrapKronecker(Mat A);
