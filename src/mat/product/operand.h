/* One of the user's matrices in a sparse product: AIJ, MAIJ, or a virtual transpose. */
#pragma once

#include "comm/csr.h"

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
/* After the values are loaded, makes room until the next MatMult(). */
PETSC_INTERN void OperandEmptyMirrors(Operand operand);
