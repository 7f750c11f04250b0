/* Makes each call to a solver that works with our matrices or vectors a span in the sense of comm/shortage.h. A full
   device then gives an error on all ranks, at a point where the solver is whole and can be used again. */
#pragma once

#include "ksp/wrap.h"

/* For the end of a constructor. */
PETSC_INTERN PetscErrorCode SellHipKSPGuard(KSP ksp);
PETSC_INTERN PetscErrorCode SellHipPCGuard(PC pc);

/* Mends a multigrid PC, and leaves any other alone, after an error in its work on `b`, a Vec or a Mat. */
PETSC_INTERN PetscErrorCode SellHipPCMGGiveBack(PC pc, const void *b);
