/* The spelling of a profile in an option. */
#pragma once

#include "sys/sellhipimpl.h"

/* Reads "auto" or NAME[,KEY=VALUE...], which must keep the rules and be in the table. `option` is for the messages. */
PETSC_INTERN PetscErrorCode SellHipProfileParse(const char option[], const char text[], int *profile);
