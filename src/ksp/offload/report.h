/* What the first rank says at the end of the program: the table of -sellhip_report, or else at most one warning. */
#pragma once

#include "ksp/offload/choice.h"
#include "ksp/offload/options.h"

/* Of one solve, with the set-up before it, on this rank. */
typedef struct {
  PetscInt64     iterations, downloaded;
  PetscLogDouble seconds;
  PetscBool      has_launched;         /* any kernel of ours */
  PetscBool      has_served_callbacks; /* with x in the program's layout */
} OffloadFigures;

/* Once in each PetscInitialize(). */
PETSC_INTERN PetscErrorCode OffloadReportAtEnd(const OffloadOptions *options);
PETSC_INTERN PetscErrorCode OffloadRecord(KSP ksp, const OffloadChoice *choice, OffloadFigures figures);
