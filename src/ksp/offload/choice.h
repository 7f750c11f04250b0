/* Whether a solver moves to the device, by the options and by what it would gain. */
#pragma once

#include "sys/sellhipimpl.h"

#include <petscksp.h>

typedef struct {
  PetscBool asks_for_all, wants_report;
  PetscBool shares_gpus; /* even ranks that have no GPU to themselves use one */
  PetscInt  least_entries;
} OffloadOptions;

/* `database` may be NULL, for the global one. */
PETSC_INTERN PetscErrorCode OffloadReadOptions(PetscOptions database, OffloadOptions *options);
PETSC_INTERN PetscErrorCode OffloadShowHelp(void);

/* Why a solver stays on the host, and what would change that. */
typedef struct {
  const char *cause, *advice;
  PetscBool   is_surprise; /* worth a warning even where other solvers move */
} OffloadObstacle;

typedef struct {
  PetscBool              is_asked, is_moved, is_nested, is_reported;
  const OffloadObstacle *obstacle; /* if it is asked for and not moved */
} OffloadChoice;

/* Collective. `ksp` may be NULL. A nested solver is one within another that has moved. */
PETSC_INTERN PetscErrorCode OffloadChoose(PC pc, KSP ksp, PetscBool is_nested, OffloadChoice *choice);
PETSC_INTERN PetscErrorCode PCRunsOnDevice(PC pc, PetscBool *runs);
/* Whether it does enough with b and x to repay their copies, as a smoother does not. */
PETSC_INTERN PetscErrorCode KSPIteratesEnough(KSP ksp, PetscBool *enough);
