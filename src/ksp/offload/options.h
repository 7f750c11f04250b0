/* The options of the switch. */
#pragma once

#include "sys/sellhipimpl.h"

typedef struct {
  PetscBool asks_for_all, wants_report;
  PetscInt  workers; /* PETSC_DECIDE for one at each GPU, or 0 to gather nothing */
  PetscInt  least_entries;
} OffloadOptions;

/* `database` may be NULL, for the global one. */
PETSC_INTERN PetscErrorCode OffloadReadOptions(PetscOptions database, OffloadOptions *options);
PETSC_INTERN PetscErrorCode OffloadShowHelp(void);
