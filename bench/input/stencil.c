#include "bench/input/stencil.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static Stencil MakeStencil(PetscInt n, PetscInt dimensions, PetscBool box, PetscInt dof)
{
  Stencil stencil = {.extent = {n, dimensions > 1 ? n : 1, dimensions > 2 ? n : 1}, .dof = dof};

  for (int i = 0; i < MAX_NEIGHBOURS; i++) {
    const int step[3] = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};

    if ((step[1] && dimensions < 2) || (step[2] && dimensions < 3)) continue;
    if (box || abs(step[0]) + abs(step[1]) + abs(step[2]) <= 1)
      memcpy(stencil.step[stencil.size++], step, sizeof(step));
  }
  return stencil;
}

PetscErrorCode StencilCreate(const char name[], StencilShape shape, const Demand *demand, Stencil *stencil, Csr *csr)
{
  const double n = shape.n, dimensions = shape.dimensions, rows = pow(n, dimensions) * shape.dof;
  const double pairs =
      shape.is_box ? pow(3 * n - 2, dimensions) : pow(n, dimensions - 1) * (n + 2 * dimensions * (n - 1));
  const double entries = pairs * shape.dof * shape.dof;

  PetscFunctionBeginUser;
  PetscCall(CsrCheckSize(name, (CsrSize){rows, rows, entries, PETSC_FALSE}, demand));
  PetscCall(CsrAllocate((PetscInt)rows, (PetscInt)rows, (PetscInt)entries, csr));
  *stencil        = MakeStencil((PetscInt)n, (PetscInt)dimensions, shape.is_box, (PetscInt)shape.dof);
  csr->block_size = stencil->dof;
  PetscFunctionReturn(PETSC_SUCCESS);
}

int StencilFindNeighbours(const Stencil *stencil, PetscInt point, PetscInt neighbours[])
{
  const PetscInt *extent = stencil->extent;
  const PetscInt  at[3]  = {point % extent[0], point / extent[0] % extent[1], point / extent[0] / extent[1]};
  int             count  = 0;

  for (int i = 0; i < stencil->size; i++) {
    const PetscInt x = at[0] + stencil->step[i][0], y = at[1] + stencil->step[i][1], z = at[2] + stencil->step[i][2];

    if (x >= 0 && x < extent[0] && y >= 0 && y < extent[1] && z >= 0 && z < extent[2])
      neighbours[count++] = x + extent[0] * (y + extent[1] * z);
  }
  return count;
}
