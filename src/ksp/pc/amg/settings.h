/* The options of PCSELLHIPAMG. docs/multigrid.md says what the automatic choices are. */
#pragma once

#include "sys/sellhipimpl.h"

enum { AMG_AUTO, AMG_CLASSICAL, AMG_AGGREGATION };
enum { AMG_REUSE_INTERPOLATION = 1, AMG_REUSE_NONE };
enum { AMG_JACOBI = 1, AMG_L1_JACOBI, AMG_CHEBYSHEV };
enum { AMG_V_CYCLE, AMG_W_CYCLE };
enum { AMG_SINGLE = 1, AMG_FULL };
enum { AMG_MOST_SWEEPS = 8, AMG_MOST_LEVELS = 25 };

/* A number is PETSC_DECIDE for an automatic choice. */
typedef struct {
  PetscInt  type, reuse, smoother, cycle, precision;
  PetscInt  truncation, aggressive_levels, sweeps, coarse_size;
  PetscReal threshold;
} AmgSettings;

PETSC_INTERN const AmgSettings AmgDefaultSettings;
PETSC_INTERN const char *const AmgTypeNames[];
PETSC_INTERN const char *const AmgReuseNames[];
PETSC_INTERN const char *const AmgSmootherNames[];

/* A bad value leaves all settings as they were. */
PETSC_INTERN PetscErrorCode AmgReadOptions(SellHipOptionItems PetscOptionsObject, AmgSettings *settings,
                                           PetscBool *have_changed);
