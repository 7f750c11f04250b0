/* A product's way from the device into a Mat. AIJ code reads its arrays unannounced, so this happens at once. */
#pragma once

#include "mat/product/stage.h"

/* This rank's rows on the host, with global columns. */
typedef struct {
  PetscInt     rows, columns, entries;
  PetscInt    *row_start, *column;
  PetscScalar *value;
  PetscBool    is_in_mat; /* the columns and values are those of a sequential C, with no copy between */
} Result;

/* Runs the second half of the symbolic pass of `last`, a product that has been counted, and fetches the pattern. Unless
   `home` is NULL, it is a SeqAIJ matrix with its sizes set, and the result goes straight into its arrays. */
PETSC_INTERN PetscErrorCode ResultCreate(Stage *last, Mat home, Result **result);
PETSC_INTERN PetscErrorCode ResultDestroy(Result **result);
/* Whether the result was in C, and C has other arrays now. */
PETSC_INTERN PetscErrorCode ResultHasLostArrays(const Result *result, Mat C, PetscBool *has_lost);
PETSC_INTERN PetscErrorCode ResultFetchValues(const Result *result, const Stage *last);

/* Makes C, an AIJ matrix with its sizes set, an assembled one in the result's pattern. Collective. */
PETSC_INTERN PetscErrorCode ResultSetPattern(const Result *result, Mat C);
/* Fails if C lacks a place for some entry. */
PETSC_INTERN PetscErrorCode ResultCheckFits(const Result *result, Mat C);
/* Sets and assembles C. Its entries outside the result's pattern become 0. Collective. */
PETSC_INTERN PetscErrorCode ResultSetValues(const Result *result, Mat C);
