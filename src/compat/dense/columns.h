/* Lets a plain dense matrix that makes our vectors hand out its columns. */
#pragma once

#include "sys/sellhipimpl.h"

/* For a seqdense or mpidense that has just been made. */
PETSC_INTERN PetscErrorCode MatDenseAllowOurVecType(Mat A);
