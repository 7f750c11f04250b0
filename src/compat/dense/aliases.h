/* Lets compat/vec/aliases.c see the arrays that a dense matrix is given. */
#pragma once

#include "sys/sellhipimpl.h"

/* For a seqdense that has just been made. An mpidense has one for its entries. */
PETSC_INTERN PetscErrorCode MatSeqDenseWatchArray(Mat A);
