/* The generators of multigrid's problems, all symmetric and positive definite. docs/bench.md defines them. */
#pragma once

#include "bench/input/input.h"

PetscErrorCode GenerateDiffusion(const char name[], const double parameters[], const Demand *demand, Csr *csr);
PetscErrorCode GenerateMesh(const char name[], const double parameters[], const Demand *demand, Csr *csr);
PetscErrorCode GenerateElasticity(const char name[], const double parameters[], const Demand *demand, Csr *csr);

/* Makes the rows and columns of the fixed unknowns the identity's. The zeros stay stored, as in finite element codes. */
static inline void CsrFixUnknowns(Csr *csr, const char is_fixed[])
{
  for (PetscInt row = 0; row < csr->rows; row++)
    for (PetscInt k = csr->row_start[row]; k < csr->row_start[row + 1]; k++)
      if (is_fixed[row] || is_fixed[csr->column[k]]) csr->value[k] = csr->column[k] == row;
}
