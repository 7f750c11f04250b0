/* What the modes that solve share. */
#pragma once

#include "bench/bench.h"

#include <petscksp.h>

#define BENCH_TOLERANCE PetscMax(1e-8, 100 * PETSC_MACHINE_EPSILON)

/* CG to a relative residual of BENCH_TOLERANCE, before any option is read. */
PetscErrorCode BenchCreateCg(PCType preconditioner, PetscInt most_iterations, KSP *ksp);
