/* Tells a sellhip matrix from others, and gives the methods of the AIJ that it is. */
#pragma once

#include "sys/sellhipimpl.h"

#include <petsc/private/matimpl.h>

/* PETSc knows a subclass by the start of its name, so the public names are aliases of these. */
#define MATSEQAIJSELLHIP "seqaijsellhip"
#define MATMPIAIJSELLHIP "mpiaijsellhip"

/* seqaij or mpiaij: its methods, and the composed functions that we replace. */
typedef struct {
  MatType        name;
  struct _MatOps ops;
  PetscErrorCode (*retrieve_values)(Mat);
  PetscErrorCode (*preallocate_coo)(Mat, PetscCount, PetscInt[], PetscInt[]);
  PetscErrorCode (*set_values_coo)(Mat, const PetscScalar[], InsertMode);
} MatSellHipParent;

/* A new seqaij or mpiaij without sizes, whatever -mat_seqaij_type says. */
PETSC_INTERN PetscErrorCode MatCreatePlainAIJ(MPI_Comm comm, PetscBool is_parallel, Mat *A);

/* Before the first matrix of ours is made. */
PETSC_INTERN PetscErrorCode          MatSellHipLearnParent(PetscBool is_parallel);
PETSC_INTERN const MatSellHipParent *MatSellHipGetParent(PetscBool is_parallel);

PETSC_INTERN PetscErrorCode MatIsSellHip(Mat A, PetscBool *is_sellhip);
/* The methods of seqaij or mpiaij, whichever A derives from. */
PETSC_INTERN const struct _MatOps *MatSellHipParentOps(Mat A);
/* By its name, so not for a destructor: MatHeaderMerge() takes the name first. */
PETSC_INTERN PetscBool MatSellHipIsParallel(Mat A);

/* MatBoundToCPU() is of no use here: a PETSc without GPUs always says true. */
static inline PetscBool MatSellHipIsBoundToCpu(Mat A)
{
#if defined(PETSC_HAVE_DEVICE)
  return A->boundtocpu;
#else
  (void)A;
  return PETSC_FALSE;
#endif
}
