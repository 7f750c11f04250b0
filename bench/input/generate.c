/* The generated matrices. A name gives the same matrix on every machine. */
#include "bench/input/pde.h"
#include "bench/input/stencil.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PARAMETERS = 4 };

static uint64_t PairKey(PetscInt a, PetscInt b)
{
  return ((uint64_t)a << 32) + (uint64_t)b;
}

static PetscInt RandomIndex(uint64_t key, PetscInt limit)
{
  return (PetscInt)(RandomFraction(key) * (double)limit);
}

/* A row of a graph's Laplacian with random weights. Neighbours beyond the boundary add to the diagonal alone, as under
   a Dirichlet condition, which makes the matrix positive definite. */
static void FillGridRow(const Stencil *stencil, PetscInt row, int count, const PetscInt neighbours[], Csr *csr)
{
  PetscInt next = csr->row_start[row], diagonal = 0;
  double   sum = (double)(stencil->size - count) * stencil->dof;

  for (int i = 0; i < count; i++) {
    for (PetscInt column = neighbours[i] * stencil->dof; column < (neighbours[i] + 1) * stencil->dof; column++) {
      const double weight = 0.5 + RandomFraction(PairKey(PetscMin(row, column), PetscMax(row, column)));

      if (column == row) diagonal = next;
      else sum += weight;
      csr->column[next]  = column;
      csr->value[next++] = -weight;
    }
  }
  csr->value[diagonal]    = sum;
  csr->row_start[row + 1] = next;
}

static PetscErrorCode GenerateGrid(const char name[], const double parameters[], const Demand *demand, Csr *csr)
{
  const double n = parameters[0], dimensions = parameters[1], box = parameters[2], dof = parameters[3];
  Stencil      stencil;

  PetscFunctionBeginUser;
  CheckInput(n >= 1 && dimensions >= 1 && dimensions <= 3 && box <= 1 && dof >= 1,
             "%s: in grid:N:DIM:BOX:DOF, N and DOF are at least 1, DIM is 1 to 3, and BOX is 0 or 1", name);
  PetscCall(StencilCreate(name, (StencilShape){n, dimensions, dof, (PetscBool)(box == 1)}, demand, &stencil, csr));
  for (PetscInt point = 0; point < csr->rows / stencil.dof; point++) {
    PetscInt  neighbours[MAX_NEIGHBOURS];
    const int count = StencilFindNeighbours(&stencil, point, neighbours);

    for (PetscInt i = 0; i < stencil.dof; i++) FillGridRow(&stencil, point * stencil.dof + i, count, neighbours, csr);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GenerateBand(const char name[], const double parameters[], const Demand *demand, Csr *csr)
{
  const double n = parameters[0], reach = PetscMin(parameters[3], n);
  const double least = PetscMin(parameters[1], n), most = PetscMin(parameters[2], n);

  PetscFunctionBeginUser;
  CheckInput(n >= 1 && parameters[1] <= parameters[2], "%s: in band:N:LO:HI:W, N is at least 1 and LO at most HI",
             name);
  PetscCall(CsrCheckSize(name, (CsrSize){n, n, n * most, PETSC_FALSE}, demand));
  PetscCall(CsrAllocate((PetscInt)n, (PetscInt)n, (PetscInt)(n * most), csr));
  for (PetscInt row = 0; row < csr->rows; row++) {
    const PetscInt left = (PetscInt)PetscMax(row - reach, 0), window = (PetscInt)PetscMin(row + reach + 1, n) - left;
    const PetscInt wanted = (PetscInt)least + RandomIndex(PairKey(row, 0), (PetscInt)(most - least) + 1);
    const PetscInt first = csr->row_start[row], length = PetscMin(wanted, window);

    /* Sorted draws from a narrower window, each moved right by its rank, are distinct. */
    for (PetscInt i = 0; i < length; i++)
      csr->column[first + i] = RandomIndex(PairKey(row, i + 1), window - length + 1);
    if (length) PetscCall(PetscSortInt(length, csr->column + first));
    for (PetscInt i = 0; i < length; i++) {
      csr->column[first + i] += left + i;
      csr->value[first + i] = RandomScalar(PairKey(row, length + i + 1));
    }
    csr->row_start[row + 1] = first + length;
  }
  csr->entries = csr->row_start[csr->rows];
  PetscFunctionReturn(PETSC_SUCCESS);
}

enum { LEVELS_A_DRAW = 3, DRAWS = 1 << 16 };

/* The block of an 8 by 8 partition to which a draw leads, through a quadrant at each level. */
typedef struct {
  uint8_t row, column;
} Descent;

static Descent Descend(double fraction)
{
  static const double chance[] = {0.57, 0.19, 0.19, 0.05};
  Descent             descent  = {0, 0};

  for (int level = 0; level < LEVELS_A_DRAW; level++) {
    int quadrant = 0;

    for (; quadrant < 3 && fraction >= chance[quadrant]; quadrant++) fraction -= chance[quadrant];
    fraction /= chance[quadrant];
    descent = (Descent){(uint8_t)(2 * descent.row + quadrant / 2), (uint8_t)(2 * descent.column + quadrant % 2)};
  }
  return descent;
}

static PetscErrorCode DrawEdges(int levels, Triplets *edges)
{
  const int draws = (levels + LEVELS_A_DRAW - 1) / LEVELS_A_DRAW, surplus = draws * LEVELS_A_DRAW - levels;
  Descent  *descents;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(DRAWS, &descents));
  for (int draw = 0; draw < DRAWS; draw++) descents[draw] = Descend((draw + 0.5) / DRAWS);
  for (PetscInt k = 0; k < edges->count; k++) {
    uint64_t row = 0, column = 0, bits = 0;

    for (int draw = 0; draw < draws; draw++, bits /= DRAWS) {
      if (draw % 4 == 0) bits = RandomBits(64 * (uint64_t)k + (uint64_t)draw);
      row    = row << LEVELS_A_DRAW | descents[bits % DRAWS].row;
      column = column << LEVELS_A_DRAW | descents[bits % DRAWS].column;
    }
    edges->row[k]    = (PetscInt)(row >> surplus);
    edges->column[k] = (PetscInt)(column >> surplus);
    edges->value[k]  = RandomScalar(64 * (uint64_t)k + 1);
  }
  PetscCall(PetscFree(descents));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ShuffleVertices(PetscInt vertices, Triplets *edges)
{
  PetscInt *label;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(vertices, &label));
  for (PetscInt i = 0; i < vertices; i++) {
    const PetscInt other = RandomIndex(~(uint64_t)i, i + 1);

    label[i]     = other < i ? label[other] : i;
    label[other] = i;
  }
  for (PetscInt k = 0; k < edges->count; k++) {
    edges->row[k]    = label[edges->row[k]];
    edges->column[k] = label[edges->column[k]];
  }
  PetscCall(PetscFree(label));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GenerateRmat(const char name[], const double parameters[], const Demand *demand, Csr *csr)
{
  const double vertices = pow(2, parameters[0]), count = parameters[1] ? vertices * parameters[1] : 0;
  Triplets     edges = {0};

  PetscFunctionBeginUser;
  PetscCall(CsrCheckSize(name, (CsrSize){vertices, vertices, count, PETSC_TRUE}, demand));
  PetscCall(TripletsAllocate((PetscInt)count, &edges));
  edges.count = (PetscInt)count;
  PetscCall(DrawEdges((int)parameters[0], &edges));
  PetscCall(ShuffleVertices((PetscInt)vertices, &edges));
  PetscCall(CsrFromTriplets((PetscInt)vertices, (PetscInt)vertices, &edges, csr));
  PetscCall(TripletsDestroy(&edges));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  const char *form;
  int         parameters, whole_parameters; /* the latter come first */
  PetscErrorCode (*generate)(const char name[], const double parameters[], const Demand *demand, Csr *csr);
} Generator;

static const Generator *FindGenerator(const char name[])
{
  static const Generator generators[] = {
      {"grid:N:DIM:BOX:DOF", 4, 4, GenerateGrid},
      {"band:N:LO:HI:W", 4, 4, GenerateBand},
      {"rmat:S:D", 2, 2, GenerateRmat},
      {"diffusion:N:EPS:DECADES", 3, 1, GenerateDiffusion},
      {"mesh:N", 1, 1, GenerateMesh},
      {"elasticity:N", 1, 1, GenerateElasticity},
  };

  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(generators); i++)
    if (!strncmp(name, generators[i].form, strcspn(generators[i].form, ":") + 1)) return &generators[i];
  return NULL;
}

PetscBool IsGeneratorName(const char name[])
{
  return (PetscBool)(FindGenerator(name) != NULL);
}

PetscErrorCode CsrGenerate(const char name[], const Demand *demand, Csr *csr)
{
  const Generator *generator                  = FindGenerator(name);
  double           parameters[MAX_PARAMETERS] = {0};
  char            *rest                       = strchr(name, ':');
  int              count                      = 0;

  PetscFunctionBeginUser;
  while (count < generator->parameters && rest[0] == ':' && isdigit((unsigned char)rest[1])) {
    parameters[count] = strtod(rest + 1, &rest);
    if (count < generator->whole_parameters && parameters[count] != floor(parameters[count])) break;
    count++;
  }
  CheckInput(count == generator->parameters && !*rest, "%s is not of the form %s, %s", name, generator->form,
             generator->whole_parameters < generator->parameters ? "with a whole N" : "in whole numbers");
  PetscCall(generator->generate(name, parameters, demand, csr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Row i and column i are scaled by one random factor: no two copies are alike, yet symmetry and definiteness stay. */
PetscErrorCode CsrTile(const char name[], const Csr *tile, double entries, const Demand *demand, Csr *csr)
{
  const double copies = tile->entries ? PetscMax(round(entries / tile->entries), 1) : 1;
  PetscInt     next   = 0;

  PetscFunctionBeginUser;
  PetscCall(CsrCheckSize(
      name, (CsrSize){copies * tile->rows, copies * tile->columns, copies * tile->entries, PETSC_FALSE}, demand));
  PetscCall(CsrAllocate((PetscInt)copies * tile->rows, (PetscInt)copies * tile->columns,
                        (PetscInt)copies * tile->entries, csr));
  csr->block_size = tile->block_size;
  for (PetscInt row = 0; row < csr->rows; row++) {
    const PetscInt source = row % tile->rows, shift = row / tile->rows * tile->columns;
    const double   scale = 0.5 + RandomFraction((uint64_t)row);

    for (PetscInt k = tile->row_start[source]; k < tile->row_start[source + 1]; k++, next++) {
      csr->column[next] = tile->column[k] + shift;
      csr->value[next]  = tile->value[k] * (PetscReal)(scale * (0.5 + RandomFraction((uint64_t)csr->column[next])));
    }
    csr->row_start[row + 1] = next;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
