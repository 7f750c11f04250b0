/* How -mode amg works a contender: through PETSc, or through hypre's own interface. */
#pragma once

#include "bench/modes/cg.h"

enum { AMG_MOST_ITERATIONS = 1000 };

typedef struct {
  Csr          matrix;
  PetscScalar *b, *x;
} AmgProblem;

typedef struct {
  const Bench     *bench;
  const Contender *contender;
  AmgProblem      *problem;
  Result          *result;
  PetscReal        tolerance;
  void            *state; /* the driver's */
} AmgRun;

typedef struct {
  /* Leaves the matrix on the host, and the vectors on the device. */
  PetscErrorCode (*create)(AmgRun *run);
  /* A solver that knows nothing of the one before it. */
  PetscErrorCode (*renew_solver)(AmgRun *run);
  /* Gives the matrix on the host new values. */
  PetscErrorCode (*scale)(AmgRun *run, PetscReal factor);
  /* These two take the AmgRun, and upload what they lack of the matrix. */
  Work *set_up, *solve;
  /* The solution goes to the problem's x. */
  PetscErrorCode (*get_solution)(AmgRun *run, PetscInt *iterations);
  /* The most device memory in use since create(), on all ranks together; NAN for a contender on the host. */
  PetscErrorCode (*get_peak_bytes)(AmgRun *run, double *bytes);
  PetscErrorCode (*destroy)(AmgRun *run);
} AmgDriver;

extern const AmgDriver amg_petsc_driver, amg_hypre_driver;

/* Whether make was given a hypre for the GPU. */
PetscBool AmgHasHypreModule(void);
/* Empties hypre's memory pool, which outlasts a run. */
void AmgTrimHypre(void);
