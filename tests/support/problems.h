/* Linear systems for the solvers' tests, and ways to compare a solver on sellhip with its twin on aij. */
#pragma once

#include "check.h"

#include <petscksp.h>

#include <stdbool.h>

typedef struct {
  PetscInt  side;       /* of a square grid, with a five-point stencil */
  PetscInt  block_size; /* coupled unknowns at each point */
  PetscReal wind;       /* below 1; with 0 the matrix is real, symmetric and positive definite */
} GridProblem;

PetscErrorCode CreateGridMatrix(MPI_Comm comm, GridProblem problem, MatType type, Mat *A);

/* Puts `options` in the database, in the place of those of the previous call. */
PetscErrorCode ReplaceOptions(const char options[]);
/* A KSP for A, set from the database after ReplaceOptions(). */
PetscErrorCode CreateSolver(Mat A, const char options[], KSP *ksp);

typedef struct {
  Mat A;
  Vec b, x;
  KSP ksp;
} System;

/* With an exact right-hand side. */
PetscErrorCode CreateSystem(MPI_Comm comm, GridProblem problem, MatType type, const char options[], System *system);
PetscErrorCode DestroySystem(System *system);

/* Whether PetscObjectView() prints `words` on the first rank, in the format of -ksp_view. Collective. */
PetscErrorCode ViewSays(void *object, const char words[], PetscBool *says);

/* |actual - expected| <= tolerance |expected| */
PetscErrorCode ExpectNear(Vec actual, Vec expected, PetscReal tolerance, const char what[]);
