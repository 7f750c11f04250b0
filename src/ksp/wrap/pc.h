/* What the wrapper of a KSP asks of its PC's. */
#pragma once

#include "comm/shortage.h"

#include <petscpc.h>

/* Begins a span for work on `b`, which may be NULL, unless nothing in it is ours. Returns whether the span counts. All
   ranks decide alike. */
PETSC_INTERN PetscBool SellHipPCBeginSpan(PC pc, Vec b, SellHipSpan *span);
/* While `defers` holds, the PC's setups keep a shortage for the solve to raise. */
PETSC_INTERN PetscErrorCode SellHipPCDeferShortage(PC pc, PetscBool defers);

/* PCFieldSplitSetType() and its like replace the methods whenever they are called, as by each PCSetFromOptions(). */
PETSC_INTERN void SellHipPCWrapAgain(PC pc);

/* A KSP's solve does all that the wrapper of PCApply() would, so its iterations may call the method itself. The second
   follows if the first returns true. */
PETSC_INTERN PetscBool SellHipPCStepAside(PC pc);
PETSC_INTERN void      SellHipPCStepBack(PC pc);
