/* The user's matrix on the device, and what the automatic choices need to know of it. */
#pragma once

#include "comm/halo.h"
#include "mat/product/operand.h"

/* It starts as zeros. */
typedef struct {
  Mat           matrix; /* which the operand references */
  Operand       operand;
  SellHipHalo   halo;      /* NULL on one rank */
  SellHipBuffer signature; /* of its rows, as in amg/survey.h, when the interpolation was made */
  SellHipBuffer latest_signature;
  double        cancelled_bits, latest_cancelled_bits; /* the same two, for the mean of its rows */

  PetscBool has_new_pattern;    /* since the last call */
  PetscBool has_new_character;  /* since the interpolation was made */
  PetscBool is_hermitian;       /* nearly, if its rows are scaled as the next says */
  PetscBool needs_row_scaling;  /* its rows are in different units */
  PetscBool has_complex_phases; /* its couplings are far from real multiples of the diagonal */
  PetscBool has_contrary_signs; /* much of its couplings has the sign of the diagonal */
} AmgInput;

/* Collective. A matrix that multigrid cannot use is an error on all ranks. */
PETSC_INTERN PetscErrorCode AmgInputLoad(AmgInput *input, Mat matrix);
/* The interpolation is made from the present values. */
PETSC_INTERN void           AmgInputKeepSignature(AmgInput *input);
PETSC_INTERN PetscErrorCode AmgInputDestroy(AmgInput *input);
