#include "bench/modes/square.h"

const char *const square_gpu_set[] = {"grid:2000:2:0:1",
                                      "grid:128:3:0:1",
                                      "grid:64:3:1:1",
                                      "grid:32:3:1:3",
                                      "band:200000:8:40:2000",
                                      "rmat:16:8",
                                      "cyl6x5e6",
                                      "cage11x5e6",
                                      "bayer10x5e6",
                                      "email-Enron",
                                      NULL};
const char *const square_cpu_set[] = {"grid:64:3:0:1", "grid:32:3:1:1", "grid:16:3:1:3", "rmat:13:8", "cage11", NULL};

PetscErrorCode SquareLoad(const Bench *bench, const char input[], Square *square)
{
  PetscInt n;

  PetscFunctionBeginUser;
  *square = (Square){.entries = -1};
  PetscCall(BenchLoadSquare(bench, input, (Footprint){.matrices = 2, .row_vectors = 2}, &square->matrix));
  n = square->matrix.rows;
  PetscCall(PetscMalloc3(n, &square->x, n, &square->expected, n, &square->actual));
  for (PetscInt i = 0; i < n; i++) square->x[i] = RandomScalar((uint64_t)i);
  CsrMultiply(&square->matrix, square->x, square->actual);
  CsrMultiply(&square->matrix, square->actual, square->expected);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SquareDestroy(Square *square)
{
  PetscFunctionBeginUser;
  PetscCall(PetscFree3(square->x, square->expected, square->actual));
  PetscCall(CsrDestroy(&square->matrix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SquareJudge(Square *square, double entries, Result *result)
{
  PetscReal scale = 0;

  if (square->entries < 0) square->entries = entries;
  if (entries != square->entries) result->is_wrong = PETSC_TRUE;
  for (PetscInt i = 0; i < square->matrix.rows; i++) scale = PetscMax(scale, PetscAbsScalar(square->expected[i]));
  for (PetscInt i = 0; i < square->matrix.rows; i++)
    if (!(PetscAbsScalar(square->actual[i] - square->expected[i]) <= 1e4 * PETSC_MACHINE_EPSILON * scale))
      result->is_wrong = PETSC_TRUE;
}
