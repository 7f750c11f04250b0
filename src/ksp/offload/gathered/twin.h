/* A worker has its ranks' blocks along the diagonal of one matrix. One sequential preconditioner of that, the twin, does
   what theirs would do, in the launches of one. All calls are collective. */
#pragma once

#include "ksp/offload/gathered/kinds.h"

/* As a kind's `judge`. The solvers of all ranks must only apply ILU, ICC or SOR, with the same settings. */
PETSC_INTERN PetscErrorCode TwinJudgeSolvers(PC pc, PetscInt count, const KSP solvers[], uint64_t *settings);
PETSC_INTERN PetscErrorCode TwinHashSettings(PC model, uint64_t *hash);
PETSC_INTERN PetscErrorCode TwinUpdateFromSolvers(const GatheredPC *gathered, PetscInt count, const KSP solvers[]);
/* The twin gets the settings of `model`. Of a parallel SOR it gets one round of local sweeps. */
PETSC_INTERN PetscErrorCode TwinUpdate(const GatheredPC *gathered, PC model, PetscInt count, const Mat blocks[]);
/* The vectors have the blocks' rows, gathered. */
PETSC_INTERN PetscErrorCode TwinApply(const GatheredPC *gathered, PetscBool is_transposed, Vec x, Vec y);
