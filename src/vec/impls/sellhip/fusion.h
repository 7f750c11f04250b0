/* Fuses a reduction into the kernel before it, since iterations repeat themselves. If a vector's norm, or its dot product with its first operand, was asked for right after
   a formula wrote it, then the next time that formula writes it the same kernel forms both. CG with Jacobi so saves two
   launches, three passes over memory and a wait in each iteration. The bits are the same either way, which only real
   arithmetic can promise, so complex vectors go without. */
#pragma once

#include "vec/impls/sellhip/mirror.h"

/* w = formula(x, y, z), where w may be one of the operands and those not used are NULL. */
PETSC_INTERN PetscErrorCode SellHipEvaluateFormula(Vec w, const SellHipFormula *formula, Vec x, Vec y, Vec z);
/* Gets the local dot product of x and y if it has been formed already. */
PETSC_INTERN PetscErrorCode SellHipGetFusedDot(Vec x, Vec y, PetscScalar *dot, PetscBool *found);
