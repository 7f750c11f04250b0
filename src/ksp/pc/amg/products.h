/* The sparse products of a set-up. Their right factors and results have global columns. All calls are collective, and
   fail on all ranks or none. */
#pragma once

#include "ksp/pc/amg/level.h"

/* *result = rows X, or transpose X, with a left factor as in mat/product/chain.h. */
PETSC_INTERN PetscErrorCode AmgMultiplyOnce(SellHipParallelCsr *M, const SellHipCsr *rows, SellHipCsr *X,
                                            SellHipCsr **result);
PETSC_INTERN PetscErrorCode AmgMultiplyTransposedOnce(SellHipParallelCsr *M, const SellHipCsr *transpose, SellHipCsr *X,
                                                      SellHipCsr **result);
/* A row of X for each column that the rank has of M. */
PETSC_INTERN PetscErrorCode AmgFetchRows(SellHipParallelCsr *M, SellHipCsr *X, SellHipCsr **result);

/* Gives the next level its matrix P^H A P and its gross. After the first time only values are computed. */
PETSC_INTERN PetscErrorCode AmgFormCoarseMatrix(AmgLevel *level, AmgLevel *coarse);
