/* Whether a solver moves to the device, and onto which ranks, by the options and by what it would gain. */
#pragma once

#include "ksp/offload/gathered/kinds.h"

/* Of the calls in progress. */
typedef struct {
  int                  depth;
  PetscBool            is_moved;      /* a solver that is set up now moves with the one around it */
  PetscBool            has_stand_ins; /* whose vectors are ours, even in a PETSc that is built for the GPU */
  const SellHipGather *gather;        /* of that one; may be NULL */
} OffloadScope;

/* Why a solver stays on the host, and what would change that. */
typedef struct {
  const char *cause, *advice;
  PetscBool   is_surprise; /* worth a warning even where other solvers move */
} OffloadObstacle;

typedef struct {
  PetscBool              is_asked, is_moved, is_reported;
  PetscBool              is_nested, is_nested_in_gathered;
  PetscBool              moves_pc_alone; /* its KSP has an operator that lives on the host */
  const OffloadObstacle *obstacle;       /* if it is asked for and not moved */
  const SellHipGather   *gather;         /* which the PC keeps; NULL if all ranks keep their rows */
} OffloadChoice;

/* Collective. `ksp` may be NULL. */
PETSC_INTERN PetscErrorCode OffloadChoose(PC pc, KSP ksp, OffloadScope scope, OffloadChoice *choice);
/* For a PC that has a kind, once it is known whether that can take it. */
PETSC_INTERN PetscErrorCode OffloadConfirm(PC pc, PetscBool can_gather, OffloadChoice *choice);
