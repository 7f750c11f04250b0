/* The stages in which rows go to other ranks: those that the ghost columns of `factor` name. Both are collective. */
#pragma once

#include "mat/product/stage.h"

/* A row for each column that the rank has: its `own` rows, amid those of other ranks. */
PETSC_INTERN PetscErrorCode ChainAddGhostRows(Chain *chain, SellHipParallelCsr *factor, const SellHipCsr *own,
                                              SellHipCsr **result);
/* The reverse: `rows` has a row for each such column, and the ghosts' are added to their owners'. */
PETSC_INTERN PetscErrorCode ChainAddOwnerSum(Chain *chain, SellHipParallelCsr *factor, const SellHipCsr *rows,
                                             SellHipCsr **result);
