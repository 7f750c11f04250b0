/* The phases of a set-up, as -log_view shows them. */
#pragma once

#include "sys/sellhipimpl.h"

typedef enum {
  AMG_PHASE_INPUT,
  AMG_PHASE_SMOOTHER,
  AMG_PHASE_STRENGTH,
  AMG_PHASE_COARSEN,
  AMG_PHASE_INTERPOLATE,
  AMG_PHASE_GALERKIN,
  AMG_PHASE_COARSEST,
  AMG_PHASES
} AmgPhase;

PETSC_INTERN PetscErrorCode AmgRegisterPhases(void);
PETSC_INTERN PetscErrorCode AmgBeginPhase(AmgPhase phase);
/* Ends the event, and then raises `error`. */
PETSC_INTERN PetscErrorCode AmgEndPhase(AmgPhase phase, PetscErrorCode error);

#define AmgCallPhase(phase, ...) \
  do { \
    PetscCall(AmgBeginPhase(phase)); \
    PetscCall(AmgEndPhase(phase, __VA_ARGS__)); \
  } while (0)
