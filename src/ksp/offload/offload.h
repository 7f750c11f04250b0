/* -sellhip: for the length of each call, a solver's operators give way to their stand-ins, and its b and x to vectors
   on the device. Outside those calls it holds the program's own objects, which never change. */
#pragma once

#include "ksp/offload/vectors.h"

typedef struct {
  PetscBool      is_outermost; /* of the calls of a PC that was asked to move, or to be reported */
  OffloadSwap    mat, pmat;
  MatState       state; /* of the PC's latest set-up, in the program's terms */
  PetscLogDouble start;
} OffloadCall;

typedef struct {
  OffloadCall    call;
  OffloadVectors vectors;
  PetscInt64     downloaded, launches; /* before it */
} OffloadSolve;

PETSC_INTERN PetscErrorCode OffloadInitialize(void);

/* All are collective. An End follows each Begin that has succeeded, and raises `error` when all is as before. */
PETSC_INTERN PetscErrorCode OffloadBeginPCSetUp(PC pc, OffloadCall *call);
PETSC_INTERN PetscErrorCode OffloadEndPCSetUp(PC pc, OffloadCall *call, PetscErrorCode error);
PETSC_INTERN PetscErrorCode OffloadBeginPCCall(PC pc, OffloadCall *call);
PETSC_INTERN PetscErrorCode OffloadEndPCCall(PC pc, OffloadCall *call, PetscErrorCode error);
PETSC_INTERN PetscErrorCode OffloadBeginKSPSetUp(KSP ksp, OffloadSolve *solve);
PETSC_INTERN PetscErrorCode OffloadEndKSPSetUp(KSP ksp, OffloadSolve *solve, PetscErrorCode error);
PETSC_INTERN PetscErrorCode OffloadBeginSolve(KSP ksp, OffloadSolve *solve);
PETSC_INTERN PetscErrorCode OffloadEndSolve(KSP ksp, OffloadSolve *solve, PetscErrorCode error);

/* Prints a line if the PC was asked to move. */
PETSC_INTERN PetscErrorCode OffloadView(PC pc, PetscViewer viewer);
