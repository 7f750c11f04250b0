/* -sellhip for the set-up and the solve of a KSP: a call of its PC, in which b and x give way to copies too. */
#pragma once

#include "ksp/offload/placement.h"
#include "ksp/offload/vectors.h"

/* What a KSP's work vectors depend on. With zeros they are like the program's own, or mix with those. */
typedef struct {
  uint64_t  gather_id;
  PetscBool shuns_petsc_gpu; /* they are ours, which do not mix with the GPU vectors that this PETSc has too */
} OffloadWorkVectors;

static inline PetscBool OffloadWorkVectorsDiffer(OffloadWorkVectors a, OffloadWorkVectors b)
{
  return (PetscBool)(a.gather_id != b.gather_id || a.shuns_petsc_gpu != b.shuns_petsc_gpu);
}

/* It starts as zeros. */
typedef struct {
  OffloadCall        call;
  OffloadVectors     vectors;
  PetscInt64         downloaded, launches; /* before it */
  OffloadWorkVectors work;
  PetscBool          needs_pc_calls; /* its applications are not covered by this call */
  PetscBool          is_aside;       /* it has stayed on the host before, and nobody wants its figures */
} OffloadSolve;

/* All are collective. An End follows each Begin that has succeeded, and raises `error` when all is as before. */
PETSC_INTERN PetscErrorCode OffloadBeginKSPSetUp(KSP ksp, OffloadSolve *solve);
PETSC_INTERN PetscErrorCode OffloadEndKSPSetUp(KSP ksp, OffloadSolve *solve, PetscErrorCode error);
PETSC_INTERN PetscErrorCode OffloadBeginSolve(KSP ksp, OffloadSolve *solve);
PETSC_INTERN PetscErrorCode OffloadEndSolve(KSP ksp, OffloadSolve *solve, PetscErrorCode error);
