/* The graph of strong couplings, and the choice of coarse points in it. All calls are collective. */
#pragma once

#include "ksp/pc/amg/matrix.h"

/* Set `matrix`, and the rest to zero. It must be destroyed even after a failure. */
typedef struct {
  SellHipParallelCsr *matrix;
  SellHipCsr         *strong;          /* with the matrix's numbering of the columns */
  PetscReal           mean_couplings;  /* in a row of it, over all ranks */
  SellHipBuffer       row;             /* an AmgRowStrength for each */
  SellHipBuffer       label, spare;    /* an index for each column */
  SellHipBuffer       shared, message; /* for exchanges */
} AmgGraph;

/* See amg/strength.h; `measure` says what is strong, and the rest of it is zero. Labels each point with its influence. */
PETSC_INTERN PetscErrorCode AmgGraphFindStrong(AmgGraph *graph, AmgStrength measure);
/* See amg/select.h. Labels each point with its coarse number. The layout has `block_size` rows for each. */
PETSC_INTERN PetscErrorCode AmgGraphSelect(AmgGraph *graph, int distance, PetscInt block_size, PetscLayout *coarse);
/* Then each point within the distance 2 takes the number of a selected one. */
PETSC_INTERN PetscErrorCode AmgGraphAggregate(AmgGraph *graph);
PETSC_INTERN void           AmgGraphDestroy(AmgGraph *graph);
