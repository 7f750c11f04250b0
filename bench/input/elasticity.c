/* elasticity:N. Linear elasticity by trilinear unit cubes on N^3 vertices, fixed at x = 0. The bits of a cube's corner
   are its x, y and z. */
#include "bench/input/pde.h"
#include "bench/input/stencil.h"

#include <math.h>

enum { CORNERS = 8 };

/* The force along one axis that a displacement along another gives. */
typedef struct {
  double entry[3][3];
} Block;

typedef struct {
  Block between[CORNERS][CORNERS];
} Element;

/* Of a corner's shape function, at the Gauss point next to the corner `near`. */
static void GetGradient(int corner, int near, double gradient[3])
{
  for (int axis = 0; axis < 3; axis++) {
    gradient[axis] = corner >> axis & 1 ? 1 : -1;
    for (int across = 0; across < 3; across++)
      if (across != axis) gradient[axis] *= 0.5 + ((corner ^ near) >> across & 1 ? -0.5 : 0.5) / sqrt(3);
  }
}

static Block IntegrateBlock(int corner, int other)
{
  const double lambda = 0.3 / (1.3 * 0.4), mu = 1 / 2.6; /* for Young's modulus 1 and Poisson's ratio 0.3 */
  Block        block = {0};

  for (int near = 0; near < CORNERS; near++) {
    double u[3], v[3], dot;

    GetGradient(corner, near, u);
    GetGradient(other, near, v);
    dot = u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 3; j++)
        block.entry[i][j] += (lambda * u[i] * v[j] + mu * u[j] * v[i] + (i == j ? mu * dot : 0)) / CORNERS;
  }
  return block;
}

/* The place of the step from one corner to another in a box stencil. */
static int StepBetween(int corner, int other)
{
  int step = 0;

  for (int axis = 2; axis >= 0; axis--) step = 3 * step + 1 + (other >> axis & 1) - (corner >> axis & 1);
  return step;
}

static void FillRows(const Stencil *stencil, const Element *element, PetscInt vertex, Csr *csr)
{
  const PetscInt n = stencil->extent[0], at[3] = {vertex % n, vertex / n % n, vertex / n / n};
  Block          sum[MAX_NEIGHBOURS]    = {0};
  PetscBool      exists[MAX_NEIGHBOURS] = {PETSC_FALSE};

  for (int corner = 0; corner < CORNERS; corner++) { /* which the vertex is, of each cube around it */
    PetscBool has_cube = PETSC_TRUE;

    for (int axis = 0; axis < 3; axis++)
      if (at[axis] == (corner >> axis & 1 ? 0 : n - 1)) has_cube = PETSC_FALSE;
    for (int other = 0; other < CORNERS && has_cube; other++) {
      const int step = StepBetween(corner, other);

      exists[step] = PETSC_TRUE;
      for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) sum[step].entry[i][j] += element->between[corner][other].entry[i][j];
    }
  }
  for (int i = 0; i < 3; i++) {
    const PetscInt row  = 3 * vertex + i;
    PetscInt       next = csr->row_start[row];

    for (int step = 0; step < MAX_NEIGHBOURS; step++) {
      const int *by = stencil->step[step];

      for (int j = 0; j < 3 && exists[step]; j++) {
        csr->column[next]  = 3 * (vertex + by[0] + n * (by[1] + n * by[2])) + j;
        csr->value[next++] = sum[step].entry[i][j];
      }
    }
    csr->row_start[row + 1] = next;
    csr->coordinates[row]   = (PetscReal)at[i];
  }
}

PetscErrorCode GenerateElasticity(const char name[], const double parameters[], const Demand *demand, Csr *csr)
{
  Element element;
  Stencil stencil;
  char   *is_fixed;

  PetscFunctionBeginUser;
  CheckInput(parameters[0] >= 2, "%s: in elasticity:N, N is at least 2", name);
  PetscCall(StencilCreate(name, (StencilShape){parameters[0], 3, 3, PETSC_TRUE}, demand, &stencil, csr));
  PetscCall(PetscMalloc1(csr->rows, &csr->coordinates));
  for (int corner = 0; corner < CORNERS; corner++)
    for (int other = 0; other < CORNERS; other++) element.between[corner][other] = IntegrateBlock(corner, other);
  for (PetscInt vertex = 0; vertex < csr->rows / 3; vertex++) FillRows(&stencil, &element, vertex, csr);

  PetscCall(PetscMalloc1(csr->rows, &is_fixed));
  for (PetscInt row = 0; row < csr->rows; row++) is_fixed[row] = (char)(row / 3 % stencil.extent[0] == 0);
  CsrFixUnknowns(csr, is_fixed);
  PetscCall(PetscFree(is_fixed));
  PetscFunctionReturn(PETSC_SUCCESS);
}
