#include "problems.h"

#include <stdio.h>
#include <string.h>

/* Between 1 and 2, and the same from either end. */
static PetscReal Conductance(PetscInt p, PetscInt q)
{
  Random random = {(uint64_t)((PetscInt64)p * q + p + q)};

  (void)RandomBelow(&random, 1);
  return 1 + (PetscReal)RandomBelow(&random, 64) / 64;
}

static PetscErrorCode SetGridRow(Mat A, GridProblem problem, PetscInt row)
{
  const PetscInt n = problem.side, bs = problem.block_size, point = row / bs, x = point % n, y = point / n;
  const PetscInt steps[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
  PetscScalar    wind = problem.wind, diagonal = 0;

  PetscFunctionBeginUser;
#if defined(PETSC_USE_COMPLEX)
  wind *= 1 + PETSC_i / 2;
#endif
  for (int s = 0; s < 4; s++) {
    const PetscInt  u = x + steps[s][0], v = y + steps[s][1], neighbour = v * n + u;
    const PetscBool inside = (PetscBool)(u >= 0 && u < n && v >= 0 && v < n);
    const PetscReal weight = inside ? Conductance(point, neighbour) : 1;

    diagonal += weight;
    if (inside) PetscCall(MatSetValue(A, row, neighbour * bs + row % bs, -weight + wind * steps[s][0], INSERT_VALUES));
  }
  for (PetscInt column = point * bs; column < (point + 1) * bs; column++) {
    const PetscScalar coupling = (PetscReal)-0.25 + (column < row ? wind / 4 : 0);

    PetscCall(
        MatSetValue(A, row, column, column == row ? diagonal + (PetscReal)(bs - 1) / 2 : coupling, INSERT_VALUES));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateGridMatrix(MPI_Comm comm, GridProblem problem, MatType type, Mat *A)
{
  const PetscInt rows = problem.side * problem.side * problem.block_size, longest = problem.block_size + 4;
  PetscInt       first, end;

  PetscFunctionBeginUser;
  PetscCall(MatCreate(comm, A));
  PetscCall(MatSetSizes(*A, PETSC_DECIDE, PETSC_DECIDE, rows, rows));
  PetscCall(MatSetBlockSize(*A, problem.block_size));
  PetscCall(MatSetType(*A, type));
  PetscCall(MatSeqAIJSetPreallocation(*A, longest, NULL));
  PetscCall(MatMPIAIJSetPreallocation(*A, longest, NULL, longest, NULL));
  PetscCall(MatGetOwnershipRange(*A, &first, &end));
  for (PetscInt row = first; row < end; row++) PetscCall(SetGridRow(*A, problem, row));
  PetscCall(MatAssemblyBegin(*A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReplaceOptions(const char options[])
{
  static char previous[1024];

  PetscFunctionBeginUser;
  for (const char *word = strtok(previous, " "); word; word = strtok(NULL, " "))
    if (word[0] == '-') PetscCall(PetscOptionsClearValue(NULL, word));
  snprintf(previous, sizeof(previous), "%s", options);
  PetscCall(PetscOptionsInsertString(NULL, options));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateSolver(Mat A, const char options[], KSP *ksp)
{
  PetscFunctionBeginUser;
  PetscCall(ReplaceOptions(options));
  PetscCall(KSPCreate(PetscObjectComm((PetscObject)A), ksp));
  PetscCall(KSPSetOperators(*ksp, A, A));
  PetscCall(KSPSetFromOptions(*ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ViewSays(void *object, const char words[], PetscBool *says)
{
  const MPI_Comm comm = PetscObjectComm(object);
  FILE          *file = tmpfile();
  PetscViewer    viewer;
  char           line[1024];
  int            found = 0;

  PetscFunctionBeginUser;
  Expect(file, "No temporary file");
  PetscCall(PetscViewerASCIIOpenWithFILE(comm, file, &viewer));
  PetscCall(PetscObjectView(object, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  rewind(file);
  while (fgets(line, sizeof(line), file)) found |= strstr(line, words) != NULL;
  fclose(file);
  PetscCallMPI(MPI_Bcast(&found, 1, MPI_INT, 0, comm));
  *says = (PetscBool)found;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectNear(Vec actual, Vec expected, PetscReal tolerance, const char what[])
{
  PetscReal size, error;
  Vec       difference;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(expected, &difference));
  PetscCall(VecWAXPY(difference, -1, expected, actual));
  PetscCall(VecNorm(difference, NORM_2, &error));
  PetscCall(VecNorm(expected, NORM_2, &size));
  PetscCall(VecDestroy(&difference));
  Expect(size > 0 && error <= tolerance * size, "%s: off by %g in %g", what, (double)error, (double)size);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateSystem(MPI_Comm comm, GridProblem problem, MatType type, const char options[], System *system)
{
  PetscFunctionBeginUser;
  PetscCall(CreateGridMatrix(comm, problem, type, &system->A));
  PetscCall(MatCreateVecs(system->A, &system->x, &system->b));
  PetscCall(FillExact(system->b, 1));
  PetscCall(CreateSolver(system->A, options, &system->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DestroySystem(System *system)
{
  PetscFunctionBeginUser;
  PetscCall(KSPDestroy(&system->ksp));
  PetscCall(VecDestroy(&system->x));
  PetscCall(VecDestroy(&system->b));
  PetscCall(MatDestroy(&system->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
