/* What a sellhip matrix has that its parent has not. */
#pragma once

#include "comm/halo.h"
#include "mat/impls/sell/coo/plan.h"
#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/seq/copies.h"
#include "mat/impls/sell/sorstate.h"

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

  SellHipCopies copies; /* of a sequential matrix */
  SellHipHalo   halo;   /* of a parallel one */
  PetscBool     assembled_since_halo;
  PetscBool     has_multiplied[2]; /* since then, plain and transposed */

  SellHipCoo *coo; /* NULL before MatSetPreallocationCOO() */
  PetscBool   ignores_off_rank_entries;

  SellHipSor sor[2];            /* of a sequential matrix, indexed by the next */
  PetscBool  sor_is_multicolor; /* for the present call */
  PetscBool  ignores_inodes;
} Mat_SellHip;

PETSC_INTERN PetscErrorCode MatSellHipGetContext(Mat A, Mat_SellHip **context);
PETSC_INTERN PetscErrorCode MatSellHipDestroyContext(Mat A);
