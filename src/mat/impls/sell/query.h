/* The MatSeqSELLGet functions of PETSc 3.20 and later. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatSeqSellHipComposeQueries(Mat A, PetscBool install);
