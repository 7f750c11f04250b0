static const char help[] = "A ghosted vector keeps its ghosts when it is asked to be ours, and mixes with ours.\n";

#include "check.h"

enum { OWNED = 5 };

typedef enum { CREATE_GHOST, AROUND_ARRAY, GHOSTS_FOR_MPI, GHOSTS_FOR_OURS } Origin;

/* Each rank has one ghost, the first entry of the next. */
static PetscInt Ghost(void)
{
  return (PetscInt)OWNED * ((PetscGlobalRank + 1) % PetscGlobalSize);
}

static PetscErrorCode Create(VecType type, Vec *v)
{
  PetscFunctionBeginUser;
  PetscCall(VecCreate(PETSC_COMM_WORLD, v));
  PetscCall(VecSetSizes(*v, OWNED, PETSC_DECIDE));
  PetscCall(VecSetType(*v, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Entry i becomes offset + i, by way of a vector of ours. */
static PetscErrorCode Fill(Vec ghosted, PetscReal offset)
{
  PetscInt first;
  Vec      ours;

  PetscFunctionBeginUser;
  PetscCall(Create(VECSELLHIP, &ours));
  PetscCall(VecGetOwnershipRange(ours, &first, NULL));
  for (PetscInt i = first; i < first + OWNED; i++) PetscCall(VecSetValue(ours, i, (PetscReal)i, INSERT_VALUES));
  PetscCall(VecAssemblyBegin(ours));
  PetscCall(VecAssemblyEnd(ours));
  PetscCall(VecShift(ours, offset));
  PetscCall(VecSwap(ours, ghosted));
  PetscCall(VecGhostUpdateBegin(ghosted, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecGhostUpdateEnd(ghosted, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecDestroy(&ours));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectFilled(Vec ghosted, PetscReal offset, const PetscScalar array[])
{
  const PetscScalar *entries;
  Vec                local;

  PetscFunctionBeginUser;
  PetscCall(VecGhostGetLocalForm(ghosted, &local));
  Expect(local, "The ghosts are gone");
  PetscCall(VecGetArrayRead(local, &entries));
  Expect(entries[1] == offset + (PetscReal)(OWNED * PetscGlobalRank + 1), "An owned entry is wrong");
  Expect(entries[OWNED] == offset + (PetscReal)Ghost(), "The ghost entry is wrong");
  Expect(!array || entries == array, "The vector has let go of the program's array");
  PetscCall(VecRestoreArrayRead(local, &entries));
  PetscCall(VecGhostRestoreLocalForm(ghosted, &local));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckGhostsSurvive(Origin origin)
{
  const PetscInt ghost              = Ghost();
  PetscScalar    storage[OWNED + 1] = {0}, *array = origin == AROUND_ARRAY ? storage : NULL;
  Vec            v, twin, bystander, *bystanders;

  PetscFunctionBeginUser;
  if (origin == CREATE_GHOST) PetscCall(VecCreateGhost(PETSC_COMM_WORLD, OWNED, PETSC_DECIDE, 1, &ghost, &v));
  else if (array) PetscCall(VecCreateGhostWithArray(PETSC_COMM_WORLD, OWNED, PETSC_DECIDE, 1, &ghost, array, &v));
  else {
    PetscCall(Create(origin == GHOSTS_FOR_MPI ? VECMPI : VECMPISELLHIP, &v));
    PetscCall(Create(VECMPI, &bystander));
    PetscCall(VecDuplicateVecs(bystander, 40, &bystanders));
    PetscCall(VecShift(v, 1));
    PetscCall(VecMPISetGhost(v, 1, &ghost));
    PetscCall(VecDestroyVecs(40, &bystanders));
    PetscCall(VecDestroy(&bystander));
  }
  PetscCall(VecDuplicate(v, &twin));
  PetscCall(Fill(v, 100));
  PetscCall(VecSetFromOptions(v));
  PetscCall(ExpectFilled(v, 100, array));
  PetscCall(VecSetFromOptions(v));
  PetscCall(VecSetRandom(v, NULL));
  PetscCall(Fill(v, 200));
  PetscCall(ExpectFilled(v, 200, array));
  PetscCall(VecDestroy(&v));

  PetscCall(VecSetFromOptions(twin));
  PetscCall(VecSetValueLocal(twin, OWNED, 1, ADD_VALUES));
  PetscCall(VecAssemblyBegin(twin));
  PetscCall(VecAssemblyEnd(twin));
  PetscCall(Fill(twin, 300));
  PetscCall(ExpectFilled(twin, 300, NULL));
  PetscCall(VecDestroy(&twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckNewGhosts(void)
{
  const PetscInt ghost = Ghost(), former = 1;
  Vec            v;

  PetscFunctionBeginUser;
  PetscCall(VecCreateGhost(PETSC_COMM_WORLD, OWNED, PETSC_DECIDE, 1, &former, &v));
  PetscCall(VecMPISetGhost(v, 1, &ghost));
  PetscCall(VecSetFromOptions(v));
  PetscCall(Fill(v, 100));
  PetscCall(ExpectFilled(v, 100, NULL));
  PetscCall(VecDestroy(&v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckOthersBecomeOurs(void)
{
  PetscBool is_ours, is_logging;
  Vec       v;

  PetscFunctionBeginUser;
  PetscCall(Create(VECMPI, &v));
  PetscCall(VecSetFromOptions(v));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)v, &is_ours, VECSEQSELLHIP, VECMPISELLHIP, ""));
  Expect(is_ours, "A vector without ghosts kept its type");
  PetscCall(VecSetRandom(v, NULL));
  PetscCall(VecDestroy(&v));
  PetscCall(PetscLogIsActive(&is_logging));
  Expect(!is_logging, "Watching for ghosts passes for a log");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* As FEniCSx assembles on one rank. */
static PetscErrorCode CheckLocalFormOfMatrixVectors(PetscBool is_converted)
{
  ISLocalToGlobalMapping numbering;
  PetscScalar            sum;
  Mat                    A;
  Vec                    vectors[3], local;

  PetscFunctionBeginUser;
  PetscCall((is_converted ? MatCreateAIJ : MatCreateSELLHIP)(PETSC_COMM_SELF, 2, 2, 2, 2, 1, NULL, 0, NULL, &A));
  PetscCall(ISLocalToGlobalMappingCreate(PETSC_COMM_SELF, 1, 2, (PetscInt[]){0, 1}, PETSC_COPY_VALUES, &numbering));
  PetscCall(MatSetLocalToGlobalMapping(A, numbering, numbering));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatConvert(A, MATSELLHIP, MAT_INPLACE_MATRIX, &A));
  PetscCall(MatSetVecType(A, VECSELLHIP));
  PetscCall(MatCreateVecs(A, &vectors[0], &vectors[1]));
  PetscCall(VecDuplicate(vectors[1], &vectors[2]));
  PetscCall(VecSetFromOptions(vectors[0]));
  for (int i = 0; i < 3; i++) {
    const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);

    PetscCall(VecGhostGetLocalForm(vectors[i], &local));
    Expect(local, "Vector %d has no local form", i);
    PetscCall(VecSet(local, 3));
    PetscCall(VecGhostRestoreLocalForm(vectors[i], &local));
    PetscCall(VecGhostUpdateBegin(vectors[i], ADD_VALUES, SCATTER_REVERSE));
    PetscCall(VecGhostUpdateEnd(vectors[i], ADD_VALUES, SCATTER_REVERSE));
    PetscCall(VecSum(vectors[i], &sum));
    Expect(sum == 6, "A write to the local form of vector %d was lost", i);
    Expect(DeviceIs("cpu") || Counter(SELLHIP_COUNTER_LAUNCHES) > launches, "Vector %d is not on the device", i);
    PetscCall(VecDestroy(&vectors[i]));
  }
  PetscCall(ISLocalToGlobalMappingDestroy(&numbering));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(CheckGhostsSurvive(CREATE_GHOST));
  PetscCall(CheckGhostsSurvive(AROUND_ARRAY));
  PetscCall(CheckGhostsSurvive(GHOSTS_FOR_MPI));
  /* An older PETSc adds ghosts to no type but its own mpi. */
  if (PETSC_VERSION_GE(3, 25, 0)) PetscCall(CheckGhostsSurvive(GHOSTS_FOR_OURS));
  PetscCall(CheckNewGhosts());
  PetscCall(CheckOthersBecomeOurs());
  PetscCall(CheckLocalFormOfMatrixVectors(PETSC_FALSE));
  PetscCall(CheckLocalFormOfMatrixVectors(PETSC_TRUE));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 2}}
    # The harness's -petsc_ci would start a log.
    args: -vec_type sellhip -petsc_ci 0
    output_file: ../empty.out

TEST*/
