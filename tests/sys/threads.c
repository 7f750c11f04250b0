static const char help[] =
    "Threads may take turns at sellhip, unless -sellhip_any_thread is false, as it is by default "
    "on a thread-safe PETSc.\n";

#include "check.h"

#include <petscksp.h>
#include <pthread.h>

enum { N = 4 };

static Mat A;
static Vec x, y;

typedef struct {
  PetscErrorCode (*work)(void);
  PetscErrorCode error;
} Turn;

static void *TakeTurn(void *context)
{
  Turn *turn = context;

  turn->error = turn->work();
  return NULL;
}

/* A new thread has not selected our GPU. */
static PetscErrorCode OnNewThread(PetscErrorCode (*work)(void))
{
  Turn      turn = {.work = work};
  pthread_t thread;

  Expect(!pthread_create(&thread, NULL, TakeTurn, &turn) && !pthread_join(thread, NULL), "Cannot run a thread");
  return turn.error;
}

/* A = diag(1, 2, 3, 4) and x = 2. */
static PetscErrorCode Create(void)
{
  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_SELF, &A));
  PetscCall(MatSetSizes(A, N, N, N, N));
  PetscCall(MatSetType(A, MATSELLHIP));
  PetscCall(MatSetUp(A));
  for (PetscInt i = 0; i < N; i++) PetscCall(MatSetValue(A, i, i, i + 1, INSERT_VALUES));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(VecSet(x, 2));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(void)
{
  const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);

  PetscFunctionBeginUser;
  PetscCall(MatMult(A, x, y));
  Expect(Counter(SELLHIP_COUNTER_LAUNCHES) > launches, "No kernel of ours ran");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadProduct(void)
{
  return ExpectValues(y, (const PetscScalar[]){2, 4, 6, 8}, "The product");
}

static PetscErrorCode Reduce(void)
{
  PetscScalar dot;

  PetscFunctionBeginUser;
  PetscCall(VecDot(x, y, &dot));
  Expect(dot == 40, "The dot product is %g", (double)PetscRealPart(dot));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Square(void)
{
  Mat C;

  PetscFunctionBeginUser;
  PetscCall(MatMatMult(A, A, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(MatMult(C, x, y));
  PetscCall(ExpectValues(y, (const PetscScalar[]){2, 8, 18, 32}, "The square"));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On a GPU this goes through the vendor's library, whose handle the first thread to need it makes. */
static PetscErrorCode Solve(void)
{
  Vec z;
  PC  pc;

  PetscFunctionBeginUser;
  PetscCall(MatMult(A, x, y));
  PetscCall(VecDuplicate(x, &z));
  PetscCall(PCCreate(PETSC_COMM_SELF, &pc));
  PetscCall(PCSetType(pc, PCILU));
  PetscCall(PCSetOperators(pc, A, A));
  PetscCall(PCApply(pc, y, z));
  PetscCall(ExpectClose(z, x, "The solution"));
  PetscCall(PCDestroy(&pc));
  PetscCall(VecDestroy(&z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(void)
{
  PetscFunctionBeginUser;
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TakeTurns(void)
{
  PetscErrorCode (*const turns[])(void) = {Create, Multiply, Reduce, ReadProduct, Square, Solve, Solve, SellHipWait};

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(turns); i++) PetscCall(OnNewThread(turns[i]));
  PetscCall(Multiply());
  PetscCall(ReadProduct());
  PetscCall(OnNewThread(Destroy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OpenDevice(void)
{
  const char *name;

  return SellHipGetDeviceName(&name);
}

static PetscErrorCode KeepToOneThread(void)
{
  PetscFunctionBeginUser;
  PetscCall(Create());
  PetscCall(Multiply());
  if (!DeviceIs("cpu")) ExpectError(OnNewThread(ReadProduct), "another thread", "-sellhip_any_thread");
  PetscCall(ReadProduct());
  ExpectError(OnNewThread(OpenDevice), "another thread", "-sellhip_any_thread");
  PetscCall(Multiply());
  PetscCall(ReadProduct());
  PetscCall(Destroy());
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscBool any_thread = PetscDefined(HAVE_THREADSAFETY) ? PETSC_FALSE : PETSC_TRUE;

  PETSC_MPI_THREAD_REQUIRED = MPI_THREAD_SERIALIZED;
  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-sellhip_any_thread", &any_thread, NULL));
  PetscCall(any_thread ? TakeTurns() : KeepToOneThread());
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  testset:
    output_file: ../empty.out
    test:
      suffix: default
    test:
      suffix: chosen
      args: -sellhip_any_thread {{0 1}}

TEST*/
