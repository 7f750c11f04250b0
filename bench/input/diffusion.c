/* diffusion:N:EPS:DECADES. Finite volumes on N^3 cells, with zero outside them. */
#include "bench/input/pde.h"
#include "bench/input/stencil.h"

#include <math.h>

enum { PATCH = 8 }; /* cells along a side of a cube of one conductivity */

static void DrawConductivities(PetscInt n, double decades, double conductivity[])
{
  for (PetscInt line = 0; line < n * n; line++) {
    const uint64_t y_and_z = (uint64_t)(line % n / PATCH) << 20 | (uint64_t)(line / n / PATCH);
    double        *along   = conductivity + n * line;

    for (PetscInt x = 0; x < n; x++)
      along[x] = x % PATCH ? along[x - 1] : pow(10, decades * HashFraction((uint64_t)(x / PATCH) << 40 | y_and_z));
  }
}

static void FillRow(const Stencil *stencil, double anisotropy, const double conductivity[], PetscInt cell, Csr *csr)
{
  const PetscInt n = stencil->extent[0], at[3] = {cell % n, cell / n % n, cell / n / n};
  const double   here = conductivity[cell];
  PetscInt       next = csr->row_start[cell], diagonal = 0;
  double         sum = 0;

  for (int i = 0; i < stencil->size; i++) {
    const int      *step = stencil->step[i], axis = step[0] ? 0 : step[1] ? 1 : 2;
    const PetscInt  neighbour = cell + step[0] + n * (step[1] + n * step[2]);
    const PetscBool exists    = (PetscBool)(at[axis] + step[axis] >= 0 && at[axis] + step[axis] < n);
    const double    there     = exists ? conductivity[neighbour] : here;
    const double    flux      = (axis ? anisotropy : 1) * 2 * here * there / (here + there);

    if (step[axis]) sum += flux;
    else diagonal = next;
    if (!exists) continue;
    csr->column[next]  = neighbour;
    csr->value[next++] = -flux;
  }
  csr->value[diagonal]     = sum;
  csr->row_start[cell + 1] = next;
}

PetscErrorCode GenerateDiffusion(const char name[], const double parameters[], const Demand *demand, Csr *csr)
{
  const double n = parameters[0], anisotropy = parameters[1], decades = parameters[2];
  double      *conductivity;
  Stencil      stencil;

  PetscFunctionBeginUser;
  CheckInput(n >= 1 && anisotropy <= 1e15 && decades <= 15,
             "%s: in diffusion:N:EPS:DECADES, N is at least 1, EPS at most 1e15, and DECADES at most 15", name);
  PetscCall(StencilCreate(name, (StencilShape){n, 3, 1, PETSC_FALSE}, demand, &stencil, csr));
  PetscCall(PetscMalloc1(csr->rows, &conductivity));
  DrawConductivities((PetscInt)n, decades, conductivity);
  for (PetscInt cell = 0; cell < csr->rows; cell++) FillRow(&stencil, anisotropy, conductivity, cell, csr);
  PetscCall(PetscFree(conductivity));
  PetscFunctionReturn(PETSC_SUCCESS);
}
