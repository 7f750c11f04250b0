/* The workarounds that concern matrices. */
#pragma once

#include "sys/sellhipimpl.h"

/* exactname.c */
PETSC_INTERN PetscErrorCode MatRegisterExactName_SellHip(void);
/* Between these a matrix of ours goes by its parent's name. The second raises `outcome`, that of the work between. */
PETSC_INTERN PetscErrorCode MatSellHipBeginAsAIJ(Mat A, PetscBool *renamed);
PETSC_INTERN PetscErrorCode MatSellHipEndAsAIJ(Mat A, PetscBool renamed, PetscErrorCode outcome);

/* kaij.c */
PETSC_INTERN PetscErrorCode MatRegisterKAIJ_SellHip(void);
/* Gives our matrices their names back, if a KAIJ is being made. */
PETSC_INTERN PetscErrorCode MatSellHipMendNames(void);

/* matrixfree.c */
PETSC_INTERN PetscErrorCode MatRegisterMatrixFree_SellHip(void);

/* retype.c */
PETSC_INTERN PetscErrorCode MatRegisterRetyping_SellHip(void);
/* Sets up a new matrix as the AIJ was whose type has just been changed, if it was one. */
PETSC_INTERN PetscErrorCode MatSellHipInheritSetUp(Mat A, InsertMode former_mode);
/* For a matrix that has just been made anew. Its mode must be read before that, since MPIAIJ's constructor resets it. */
PETSC_INTERN PetscErrorCode MatSellHipCheckNoEntriesLost(Mat A, InsertMode former_mode);

/* revert.c */
/* For our destructor. If A is only changing its type, leaves it empty and keeps what it held. */
PETSC_INTERN PetscErrorCode MatSellHipSetAside(Mat A);
/* For AIJ's constructor. */
PETSC_INTERN PetscErrorCode MatSellHipTakeBack(Mat A, InsertMode former_mode);

/* axpy.c */
/* For plain seqaij too: PETSc takes its fast paths only where two matrices have the same method. */
PETSC_INTERN void MatSeqAIJWrapAXPY(Mat A);

/* ordering.c */
PETSC_INTERN PetscErrorCode MatRegisterOrderings_SellHip(void);
