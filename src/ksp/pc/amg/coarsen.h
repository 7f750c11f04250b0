/* The two ways to a level's P. Both leave it without one where coarsening has come to an end. */
#pragma once

#include "ksp/pc/amg/level.h"

PETSC_INTERN PetscErrorCode AmgCoarsenClassically(const AmgSettings *settings, int depth, AmgLevel *level);
/* Needs the level's modes and smoother, and gives the next level its modes. */
PETSC_INTERN PetscErrorCode AmgCoarsenByAggregation(const AmgSettings *settings, AmgLevel *level, AmgLevel *coarse);

static inline PetscBool AmgIsWorthALevel(PetscLayout fine, PetscLayout coarse)
{
  return (PetscBool)(0 < coarse->N && coarse->N < fine->N - fine->N / 5);
}
