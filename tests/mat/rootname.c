static const char help[] =
    "The name sellhip is ours even where PETSc has registered it first, as one built with HIP has.\n";

#include "matrices.h"

int main(int argc, char **argv)
{
  MatNullSpace space, kept;
  Mat          A, twin;

  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(MatInitializePackage());
  PetscCall(MatRegisterRootName(MATSELLHIP, MATSEQSELLHIP, MATMPISELLHIP));
  PetscCall(CreateTridiagonal(MATAIJ, PETSC_DECIDE, 30, &A)); /* which is older than the registration, too */
  PetscCall(SellHipRegisterAll());

  PetscCall(CreateTridiagonal(MATAIJ, PETSC_DECIDE, 30, &twin));
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &space));
  PetscCall(MatSetNullSpace(A, space));
  PetscCall(MatSetType(A, MATSELLHIP));
  PetscCall(MatGetNullSpace(A, &kept));
  Expect(kept == space, "The change of type dropped the null space");
  PetscCall(ExpectSameProducts(A, twin, "Under PETSc's root name"));
  PetscCall(MatNullSpaceDestroy(&space));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&twin));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 2}}
    args: -options_left 0
    output_file: ../empty.out

TEST*/
