static const char help[] = "The cost of an operation does not grow with the number of other objects that are alive.\n";

#include "matrices.h"

#include <time.h>

enum { CROWD = 2000, REPEATS = 100, TRIALS = 5 };

/* One of each object that the library keeps a record of. */
typedef struct {
  Mat A, square;
  Vec x, y, alias;
} Member;

static PetscErrorCode CreateVectors(Member *member)
{
  PetscScalar *array;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(member->A, &member->x, &member->y));
  PetscCall(VecSet(member->x, 1));
  PetscCall(VecGetArray(member->x, &array));
  PetscCall(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, 1, array, &member->alias));
  PetscCall(VecRestoreArray(member->x, &array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyVectors(Member *member)
{
  PetscFunctionBeginUser;
  PetscCall(VecDestroy(&member->alias));
  PetscCall(VecDestroy(&member->x));
  PetscCall(VecDestroy(&member->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(Member *member)
{
  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(MATSELLHIP, 2, 2, &member->A));
  PetscCall(MatMatMult(member->A, member->A, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &member->square));
  PetscCall(CreateVectors(member));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(Member *member)
{
  PetscFunctionBeginUser;
  PetscCall(DestroyVectors(member));
  PetscCall(MatDestroy(&member->square));
  PetscCall(MatDestroy(&member->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reassemble(Member *member)
{
  return Assemble(member->A);
}

static PetscErrorCode RenewVectors(Member *member)
{
  PetscFunctionBeginUser;
  PetscCall(DestroyVectors(member));
  PetscCall(CreateVectors(member));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(Member *member)
{
  PetscFunctionBeginUser;
  PetscCall(MatScale(member->A, -1));
  PetscCall(MatMatMult(member->A, member->A, MAT_REUSE_MATRIX, PETSC_DEFAULT, &member->square));
  PetscCall(MatMult(member->square, member->x, member->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode (*const operations[])(Member *) = {Reassemble, RenewVectors, Multiply};
enum { OPERATIONS = PETSC_STATIC_ARRAY_LENGTH(operations) };

/* The processor's time, and the best of several trials, so that a busy machine does not matter. */
static PetscErrorCode Time(Member *member, double seconds[OPERATIONS])
{
  PetscFunctionBeginUser;
  for (int i = 0; i < OPERATIONS; i++)
    for (int trial = 0; trial < TRIALS; trial++) {
      const clock_t start = clock();
      double        spent;

      for (int repeat = 0; repeat < REPEATS; repeat++) PetscCall(operations[i](member));
      spent      = (double)(clock() - start) / CLOCKS_PER_SEC;
      seconds[i] = trial ? PetscMin(seconds[i], spent) : spent;
    }
  PetscCall(ExpectValues(member->y, SCALARS(1, 1), "The square's row sums"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  static Member crowd[CROWD];
  double        alone[OPERATIONS], crowded[OPERATIONS];

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(Create(&crowd[0]));
  PetscCall(Time(&crowd[0], alone));
  for (int i = 1; i < CROWD; i++) PetscCall(Create(&crowd[i]));
  /* A list may be searched from either end. */
  for (int end = 0; end < CROWD; end += CROWD - 1) {
    PetscCall(Time(&crowd[end], crowded));
    for (int i = 0; i < OPERATIONS; i++)
      Expect(crowded[i] < 5 * alone[i] + 1e-4, "Operation %d takes %g s alone, and %g s in a crowd", i, alone[i],
             crowded[i]);
  }
  for (int i = 0; i < CROWD; i++) PetscCall(Destroy(&crowd[i]));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    args: -malloc_debug 0 -malloc_dump 0
    output_file: ../empty.out

TEST*/
