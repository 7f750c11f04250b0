/* mesh:N. The Laplacian by linear elements on N^3 vertices, which are displaced and shuffled, with the boundary fixed.

   The bits of a cube's corner are its x, y and z. Each of the cube's six tetrahedra is a path along edges from corner 0
   to corner 7, so an edge is the difference of two corners: a number from -7 to 7. */
#include "bench/input/pde.h"

#include <math.h>
#include <stdlib.h>

enum { CORNERS = 8, EDGES = 15, SHUFFLED_RUN = 512 };

typedef struct {
  PetscInt  n, offset[CORNERS]; /* from a cube's first vertex to each corner */
  PetscInt *row_of, *vertex_of;
} Mesh;

static void Shuffle(PetscInt vertices, Mesh *mesh)
{
  for (PetscInt row = 0; row < vertices; row++) {
    const PetscInt place = row % SHUFFLED_RUN;
    const PetscInt other = row - place + (PetscInt)(HashBits((uint64_t)row) % (uint64_t)(place + 1));

    mesh->vertex_of[row]   = other < row ? mesh->vertex_of[other] : row;
    mesh->vertex_of[other] = row;
  }
  for (PetscInt row = 0; row < vertices; row++) mesh->row_of[mesh->vertex_of[row]] = row;
}

/* A bit for each axis on which the vertex lies at `plane`. */
static int AxesAt(const Mesh *mesh, PetscInt vertex, PetscInt plane)
{
  const PetscInt n = mesh->n;

  return (vertex % n == plane) | (vertex / n % n == plane) << 1 | (vertex / n / n == plane) << 2;
}

static double Dot(const double u[3], const double v[3])
{
  return u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
}

static void AddTetrahedron(double position[CORNERS][3], const int path[4], PetscScalar *const by_edge[CORNERS])
{
  double side[3][3], normal[4][3] = {{0}}, weight;

  for (int i = 0; i < 3; i++)
    for (int axis = 0; axis < 3; axis++) side[i][axis] = position[path[i + 1]][axis] - position[path[0]][axis];
  for (int i = 0; i < 3; i++) {
    const double *u = side[(i + 1) % 3], *v = side[(i + 2) % 3];
    double       *opposite = normal[i + 1];

    opposite[0] = u[1] * v[2] - u[2] * v[1];
    opposite[1] = u[2] * v[0] - u[0] * v[2];
    opposite[2] = u[0] * v[1] - u[1] * v[0];
    for (int axis = 0; axis < 3; axis++) normal[0][axis] -= opposite[axis];
  }
  weight = 1 / (6 * fabs(Dot(side[0], normal[1])));
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) by_edge[path[i]][path[j] - path[i]] += weight * Dot(normal[i], normal[j]);
}

/* Until PackRow(), each row has a value for each of the EDGES. */
static void AddCube(const Mesh *mesh, PetscInt first_vertex, Csr *csr)
{
  static const int paths[][4] = {{0, 1, 3, 7}, {0, 1, 5, 7}, {0, 2, 3, 7}, {0, 2, 6, 7}, {0, 4, 5, 7}, {0, 4, 6, 7}};
  double           position[CORNERS][3];
  PetscScalar     *by_edge[CORNERS];

  for (int corner = 0; corner < CORNERS; corner++) {
    const PetscInt vertex = first_vertex + mesh->offset[corner];

    by_edge[corner] = &csr->value[EDGES * mesh->row_of[vertex] + EDGES / 2];
    for (int axis = 0; axis < 3; axis++)
      position[corner][axis] = (corner >> axis & 1) + 0.3 * (HashFraction(3 * (uint64_t)vertex + (uint64_t)axis) - 0.5);
  }
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(paths); i++) AddTetrahedron(position, paths[i], by_edge);
}

/* Keeps the edges that stay in the mesh, in the order of their columns. */
static void PackRow(const Mesh *mesh, PetscInt row, Csr *csr)
{
  const PetscInt vertex = mesh->vertex_of[row];
  const int      low = AxesAt(mesh, vertex, 0), high = AxesAt(mesh, vertex, mesh->n - 1);
  PetscInt       column[EDGES], count                = 0;
  PetscScalar    value[EDGES];

  for (int edge = -EDGES / 2; edge <= EDGES / 2; edge++) {
    if (abs(edge) & (edge < 0 ? low : high)) continue;
    column[count]  = mesh->row_of[edge < 0 ? vertex - mesh->offset[-edge] : vertex + mesh->offset[edge]];
    value[count++] = csr->value[EDGES * row + EDGES / 2 + edge];
  }
  for (PetscInt i = 0; i < count; i++) {
    PetscInt place = csr->row_start[row];

    for (PetscInt j = 0; j < count; j++) place += column[j] < column[i];
    csr->column[place] = column[i];
    csr->value[place]  = value[i];
  }
  csr->row_start[row + 1] = csr->row_start[row] + count;
}

PetscErrorCode GenerateMesh(const char name[], const double parameters[], const Demand *demand, Csr *csr)
{
  const double vertices = pow(parameters[0], 3);
  Mesh         mesh;
  char        *is_fixed;

  PetscFunctionBeginUser;
  CheckInput(parameters[0] >= 2, "%s: in mesh:N, N is at least 2", name);
  PetscCall(CsrCheckSize(name, (CsrSize){vertices, vertices, EDGES * vertices, PETSC_FALSE}, demand));
  PetscCall(CsrAllocate((PetscInt)vertices, (PetscInt)vertices, EDGES * (PetscInt)vertices, csr));
  PetscCall(PetscArrayzero(csr->value, csr->entries));
  PetscCall(PetscMalloc3(csr->rows, &mesh.row_of, csr->rows, &mesh.vertex_of, csr->rows, &is_fixed));
  mesh.n = (PetscInt)parameters[0];
  for (int corner = 0; corner < CORNERS; corner++)
    mesh.offset[corner] = (corner & 1) + mesh.n * ((corner >> 1 & 1) + mesh.n * (corner >> 2));
  Shuffle(csr->rows, &mesh);
  for (PetscInt vertex = 0; vertex < csr->rows; vertex++) {
    const int high = AxesAt(&mesh, vertex, mesh.n - 1);

    is_fixed[mesh.row_of[vertex]] = (char)(high || AxesAt(&mesh, vertex, 0));
    if (!high) AddCube(&mesh, vertex, csr);
  }
  for (PetscInt row = 0; row < csr->rows; row++) PackRow(&mesh, row, csr);
  csr->entries = csr->row_start[csr->rows];
  CsrFixUnknowns(csr, is_fixed);
  PetscCall(PetscFree3(mesh.row_of, mesh.vertex_of, is_fixed));
  PetscFunctionReturn(PETSC_SUCCESS);
}
