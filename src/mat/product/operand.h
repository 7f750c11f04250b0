/* One of the user's matrices in a sparse product: AIJ, MAIJ, or a virtual transpose. */
#pragma once

#include "comm/csr.h"
#include "mat/impls/sell/seq/layout/mirror.h"

#include <petscmat.h>

typedef struct OperandData *Operand;

/* Collective, and does not touch the device. It references the matrix. */
PETSC_INTERN PetscErrorCode OperandCreate(Mat matrix, Operand *operand);
PETSC_INTERN PetscErrorCode OperandDestroy(Operand *operand);
/* It has rows once their pattern is loaded. */
PETSC_INTERN SellHipParallelCsr *OperandGetCsr(Operand operand);

/* Collective. Looks at the matrix again. After a new pattern, the operand can only be destroyed. */
PETSC_INTERN PetscErrorCode OperandLook(Operand operand, PetscBool *has_new_pattern);
/* These bring to the device what was last looked at. They may fail on one rank alone. */
PETSC_INTERN PetscErrorCode OperandLoadPattern(Operand operand);
PETSC_INTERN PetscErrorCode OperandLoadValues(Operand operand);

/* These keep one copy of the loaded values where there were two. The first keeps the CSR's. The second keeps those of a
   sellhip matrix's mirror, and gives it if it has all of the rank's columns. */
PETSC_INTERN void           OperandEmptyMirrors(Operand operand);
PETSC_INTERN PetscErrorCode OperandUnloadValues(Operand operand, const SellHipMatMirror **whole);
