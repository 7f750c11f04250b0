/* A product's way from the device into a Mat. AIJ code reads its arrays unannounced, so it goes there at once. A sellhip
   matrix also takes the device's copy for its own, from which its mirrors and further products are made. */
#pragma once

#include "mat/product/stage.h"

#include <petscmat.h>

typedef struct ResultData *Result;

/* Finishes the pattern of `rows`, the chain's last matrix, and fetches it. Unless `home` is NULL, it is a seqaij matrix
   with its sizes set, and the pattern goes straight into its arrays. May fail on one rank alone. */
PETSC_INTERN PetscErrorCode ResultCreate(Chain *chain, SellHipCsr *rows, Mat home, Result *result);
PETSC_INTERN PetscErrorCode ResultDestroy(Result *result);

/* One of these ties the result to C. The first gives a new C its pattern, and is collective. The second fails if C
   lacks a place for some entry. */
PETSC_INTERN PetscErrorCode ResultSetPattern(Result result, Mat C);
PETSC_INTERN PetscErrorCode ResultCheckFits(Result result, Mat C);
/* Whether C is no longer as it was then. */
PETSC_INTERN PetscErrorCode ResultHasLostMatrix(Result result, Mat C, PetscBool *has_lost);

/* Takes the memory that the next function needs. May fail on one rank alone. */
PETSC_INTERN PetscErrorCode ResultReserve(Result result, Mat C);
/* Collective. Sets and assembles C. Its entries outside the result's pattern become 0. */
PETSC_INTERN PetscErrorCode ResultSetValues(Result result, Mat C);
/* For the end of MatProductNumeric(). */
PETSC_INTERN PetscErrorCode ResultHandOver(Result result, Mat C);
