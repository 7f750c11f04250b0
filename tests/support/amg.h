/* Matrices for the multigrid's tests, and plain dense copies of its levels. */
#pragma once

#include "problems.h"

/* A nine-point stencil on a square grid. The couplings are random, and symmetric but for the wind. */
typedef struct {
  PetscInt  side, block_size;
  PetscReal shift;      /* added to a diagonal that balances the row, with the couplings beyond the grid */
  PetscReal wind;       /* added to the coupling to the left */
  PetscReal anisotropy; /* the couplings that leave a line of the grid are divided by 1 + this */
  PetscReal phase;      /* with complex scalars, turns the couplings while the matrix stays Hermitian */
} Stencil;

PetscErrorCode CreateStencilMatrix(MPI_Comm comm, Stencil stencil, MatType type, Mat *A);
/* For a matrix of the same side and block size. */
PetscErrorCode SetStencil(Stencil stencil, Mat A);
/* The rigid-body modes of the grid, for block size 2. */
PetscErrorCode AttachRigidBodyModes(Stencil stencil, Mat A);

/* CG to 1e-8 with sellhipamg, unless the options say otherwise. */
PetscErrorCode CreateAmg(Mat A, const char options[], KSP *ksp);
/* Solves for a right-hand side of its own, and checks the true residual. */
PetscErrorCode SolveAndCheck(KSP ksp, PetscInt *iterations);

/* All of a matrix, on each rank. */
typedef struct {
  PetscInt     rows, columns;
  PetscScalar *value;
} Table;

#define At(table, i, j) ((table).value[(i) * (table).columns + (j)])

PetscErrorCode CreateTable(PetscInt rows, PetscInt columns, Table *table);
PetscErrorCode TableOfMatrix(Mat A, Table *table);
/* C = A B, or A^H B */
PetscErrorCode MultiplyTables(Table A, PetscBool is_adjoint, Table B, Table *C);
/* B = A^-1 B, for an A that needs no pivoting, which is overwritten. */
void SolveTables(Table A, Table B);
/* They agree to within the share `tolerance` of the largest entry. */
PetscErrorCode ExpectSameTable(Table actual, Table expected, PetscReal tolerance, const char what[]);

typedef struct {
  PetscInt count;
  Table    A[25], P[25];
} Levels;

/* Sets the solver up, if need be. */
PetscErrorCode GetLevels(KSP ksp, Levels *levels);
PetscErrorCode DestroyLevels(Levels *levels);
