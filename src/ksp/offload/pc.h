/* -sellhip for the methods of a PC. All calls are collective. */
#pragma once

#include "ksp/offload/placement.h"

/* It starts as zeros. */
typedef struct {
  OffloadCall  call;
  OffloadPause pause;
} OffloadSetUp;

PETSC_INTERN PetscErrorCode OffloadBeginPCSetUp(PC pc, OffloadSetUp *set_up);
PETSC_INTERN PetscErrorCode OffloadEndPCSetUp(PC pc, OffloadSetUp *set_up, PetscErrorCode error);

/* These three come within a call. The vectors and matrices may be in the program's layout. */
PETSC_INTERN PetscErrorCode OffloadSetUpOnBlocks(PC pc, PetscErrorCode (*own_method)(PC));
PETSC_INTERN PetscErrorCode OffloadApply(PC pc, const OffloadApplication *application);
/* For a PC whose operators are gathered. `application` has no vectors. */
PETSC_INTERN PetscErrorCode OffloadApplyToColumns(PC pc, OffloadApplication application, Mat X, Mat Y);

/* Prints a line if the PC was asked to move. */
PETSC_INTERN PetscErrorCode OffloadView(PC pc, PetscViewer viewer);
