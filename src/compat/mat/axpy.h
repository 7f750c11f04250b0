#pragma once

#include "sys/sellhipimpl.h"

/* For plain seqaij too: PETSc takes its fast paths only where two matrices have the same method. */
PETSC_INTERN void MatSeqAIJWrapAXPY(Mat A);
