/* Tells a sellhip matrix from others, and gives the methods of the AIJ that it is. */
#pragma once

#include "sys/sellhipimpl.h"

#include <petsc/private/matimpl.h>

/* PETSc knows a subclass by the start of its name, so the public names are aliases of these. */
#define MATSEQAIJSELLHIP "seqaijsellhip"
#define MATMPIAIJSELLHIP "mpiaijsellhip"

/* Exported, but declared only in headers that PETSc does not install. */
PETSC_EXTERN PetscErrorCode MatCreate_SeqAIJ(Mat);
PETSC_EXTERN PetscErrorCode MatCreate_MPIAIJ(Mat);

PETSC_INTERN PetscErrorCode MatIsSellHip(Mat A, PetscBool *is_sellhip);
/* The methods of seqaij or mpiaij, whichever A derives from. */
PETSC_INTERN const struct _MatOps *MatSellHipParentOps(Mat A);
PETSC_INTERN PetscBool             MatSellHipIsParallel(Mat A);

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
