/* The Mat type sellhip: PETSc's AIJ, with a SELL mirror on the device for products with vectors. */
#pragma once

#include "mat/impls/sell/seq/mirrors.h"
#include "sys/sellhipimpl.h"

#include <petsc/private/matimpl.h>

/* PETSc knows a subclass by the start of its name, so the public names are aliases of these. */
#define MATSEQAIJSELLHIP "seqaijsellhip"
#define MATMPIAIJSELLHIP "mpiaijsellhip"

/* Exported, but declared only in headers that PETSc does not install. */
PETSC_EXTERN PetscErrorCode MatCreate_SeqAIJ(Mat);
PETSC_EXTERN PetscErrorCode MatCreate_MPIAIJ(Mat);

typedef struct _n_SellHipHalo *SellHipHalo;

typedef enum { SELLHIP_UNCHANGED, SELLHIP_NEW_VALUES, SELLHIP_ANY_CHANGE } SellHipChange;

/* In spptr, from its first use on. */
typedef struct {
  SellHipSettings settings;
  PetscBool       options_are_read;
  PetscErrorCode (*replaced_view)(Mat, PetscViewer); /* a DMDA's */
  PetscBool staged_vectors;                          /* in the latest product */

  /* What was last looked at. MatHeaderReplace() moves a context to another object, with a state of its own. */
  Mat              seen_object;
  PetscObjectState seen_state, seen_nonzero_state;
  SellHipChange    noted_change; /* since then, which the states need not show */
  PetscBool        assembly_keeps_pattern;
  int              seen_shortages; /* after another, the mirrors may hold spilled memory */

  SellHipMatMirrors mirrors; /* of a sequential matrix */
  SellHipHalo       halo;    /* of a parallel one */
  PetscBool         assembled_since_halo;
} Mat_SellHip;

/* type.c */
PETSC_INTERN PetscErrorCode MatRegister_SellHip(void);
PETSC_INTERN PetscErrorCode MatIsSellHip(Mat A, PetscBool *is_sellhip);
PETSC_INTERN PetscErrorCode MatSellHipGetContext(Mat A, Mat_SellHip **context);
/* Turn a matrix of the exact type seqaij or mpiaij into ours and back, in place. */
PETSC_INTERN PetscErrorCode MatSellHipInstall(Mat A);
PETSC_INTERN PetscErrorCode MatSellHipUninstall(Mat A);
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

/* changes.c */
/* For a change that may have left the object's state alone. */
PETSC_INTERN PetscErrorCode MatSellHipNoteChange(Mat A, SellHipChange change);
PETSC_INTERN PetscErrorCode MatSellHipNoteAssembly(Mat A);
/* Promises that the next assembly brings new values alone, which spares a look at the pattern. A may have any type. */
PETSC_INTERN PetscErrorCode MatSellHipVouchForPattern(Mat A);
/* What may have changed since the last call. */
PETSC_INTERN SellHipChange MatSellHipTakeChange(Mat A, Mat_SellHip *context);

/* convert.c */
PETSC_INTERN PetscErrorCode MatConvert_AIJ_SellHip(Mat A, MatType type, MatReuse reuse, Mat *B);
PETSC_INTERN PetscErrorCode MatConvert_SellHip_Any(Mat A, MatType type, MatReuse reuse, Mat *B);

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

/* options.c */
PETSC_INTERN PetscErrorCode MatSellHipShowHelp(void);
PETSC_INTERN PetscErrorCode MatSetFromOptions_SellHip(Mat A, SellHipOptionItems PetscOptionsObject);
/* Reads the options first if MatSetFromOptions() has not. */
PETSC_INTERN PetscErrorCode MatSellHipGetSettings(Mat A, const SellHipSettings **settings);
PETSC_INTERN PetscErrorCode MatSellHipSetSettings(Mat A, const SellHipSettings *settings);
PETSC_INTERN PetscErrorCode MatSeqSELLSetSliceHeight_SellHip(Mat A, PetscInt height);
/* Writes the options that give this plan. */
PETSC_INTERN PetscErrorCode MatSellHipFormatOptions(Mat A, const SellHipSettings *plan, char text[], size_t size);

/* mult.c */
PETSC_INTERN void MatSellHipSetMultOps(struct _MatOps *ops);

/* view.c */
PETSC_INTERN PetscErrorCode MatView_SellHip(Mat A, PetscViewer viewer);
/* Wraps a view method that has replaced ours, so that the device and the kernel are still shown. */
PETSC_INTERN PetscErrorCode MatSellHipWrapView(Mat A);
PETSC_INTERN PetscErrorCode MatSellHipDescribeKernel(const SellHipSettings *plan, char text[], size_t size);

/* seq/seqsellhip.c */
PETSC_INTERN PetscErrorCode MatRegisterEvents_SellHip(void);
/* The host arrays of a seqaij matrix or a subclass that keeps them there. */
PETSC_INTERN PetscErrorCode MatSeqAIJGetSellHipCsr(Mat A, SellHipCsrView *csr);
/* Opens the device, and makes or refreshes the mirror if need be. It is valid until A next changes. */
PETSC_INTERN PetscErrorCode MatSeqSellHipGetMirror(Mat A, PetscBool transposed, const SellHipMatMirror **mirror);
/* y = addend + op(A) x, where the addend may be y or NULL. */
PETSC_INTERN PetscErrorCode MatSeqSellHipMultiply(Mat A, SellHipOperation operation, Vec x, Vec addend, Vec y);

/* seq/axpy.c */
/* For plain seqaij too: PETSc takes its fast paths only where two matrices have the same method. */
PETSC_INTERN void MatSeqAIJWrapAXPY(Mat A);

/* seq/diagonal.c */
PETSC_INTERN PetscErrorCode MatGetDiagonal_SeqSellHip(Mat A, Vec diagonal);

/* seq/query.c */
PETSC_INTERN PetscErrorCode MatSeqSellHipComposeQueries(Mat A, PetscBool install);

/* mpi/ordering.c */
PETSC_INTERN PetscErrorCode MatRegisterOrderings_SellHip(void);

/* mpi/mpisellhip.c */
/* The diagonal and off-diagonal blocks, of our type and told of the parent's settings and changes. Not collective. */
PETSC_INTERN PetscErrorCode MatMPISellHipGetBlocks(Mat A, Mat *diagonal, Mat *off_diagonal);
/* Collective. */
PETSC_INTERN PetscErrorCode MatMPISellHipGetHalo(Mat A, SellHipHalo *halo);
PETSC_INTERN PetscErrorCode MatMPISellHipMultiply(Mat A, SellHipOperation operation, Vec x, Vec addend, Vec y);
PETSC_INTERN void           MatMPISellHipSetOps(struct _MatOps *ops);
