/* Finds out whether a function of the program's looks at a plain vector. */
#pragma once

#include "sys/sellhipimpl.h"

/* One vector at a time. */
PETSC_INTERN void OffloadBeginWatch(Vec vector);
/* True if it has been read or duplicated on this rank, or could not be watched. */
PETSC_INTERN PetscBool OffloadEndWatch(Vec vector);
