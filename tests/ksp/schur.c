static const char help[] = "Schur complements of our matrices are those of aij, however they came by their blocks.\n";

#include "matrices.h"
#include "problems.h"

enum { N = 11, COLUMNS = 3 };

typedef enum { NEW, SET_UP, UPDATED, UPDATED_AFTER_USE, OTHER_KSP, CONVERTED, SHARED, MOVED, HISTORIES } History;

static const char *const histories[] = {"new",       "set up",    "updated", "updated after use",
                                        "other KSP", "converted", "shared",  "moved"};

static PetscErrorCode CreateBlock(MatType type, PetscReal shift, Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(type, PETSC_DECIDE, N, A));
  PetscCall(MatShift(*A, shift));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The block makes the same vectors as another matrix of its type. */
static PetscErrorCode ExpectSameVectors(Mat block, Mat other, const char what[])
{
  VecType type[2];
  Vec     x[2];

  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) {
    PetscCall(MatCreateVecs(i ? other : block, &x[i], NULL));
    PetscCall(VecGetType(x[i], &type[i]));
  }
  Expect(!strcmp(type[0], type[1]), "%s: the block makes %s vectors, not %s", what, type[0], type[1]);
  for (int i = 0; i < 2; i++) PetscCall(VecDestroy(&x[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateComplement(History history, MatType type, Mat A, Mat B, Mat *S)
{
  const PetscBool is_updated = (PetscBool)(history >= UPDATED);
  Mat             first, other = NULL;
  KSP             ksp;

  PetscFunctionBeginUser;
  PetscCall(CreateBlock(history == CONVERTED ? MATAIJ : type, 3, &first));
  if (history == SHARED) PetscCall(MatCreateSchurComplement(A, A, B, B, A, &other));
  PetscCall(MatCreateSchurComplement(A, A, is_updated ? first : B, B, A, S));
  if (history == OTHER_KSP) {
    PetscCall(CreateSolver(A, "-ksp_type preonly -pc_type jacobi", &ksp));
    PetscCall(KSPSetUp(ksp));
    PetscCall(MatSchurComplementSetKSP(*S, ksp));
    PetscCall(KSPDestroy(&ksp));
  }
  if (history == MOVED) {
    Mat target;

    PetscCall(CreateBlock(MATAIJ, 0, &target));
    PetscCall(MatHeaderReplace(target, S));
    *S = target;
  }
  PetscCall(ReplaceOptions("-ksp_type preonly -pc_type jacobi"));
  PetscCall(MatSchurComplementGetKSP(*S, &ksp));
  PetscCall(KSPSetFromOptions(ksp));
  if (history == UPDATED_AFTER_USE) PetscCall(KSPSetUp(ksp));
  if (history == CONVERTED) PetscCall(MatConvert(first, type, MAT_INPLACE_MATRIX, &first));
  else if (is_updated) PetscCall(MatSchurComplementUpdateSubMatrices(*S, A, A, B, B, A));
  if (history == SET_UP || history == SHARED) PetscCall(KSPSetUp(ksp));
  PetscCall(MatDestroy(&other));
  PetscCall(MatDestroy(&first));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* S x in three ways: as it is, by the explicit operator, and as a column of a product. */
static PetscErrorCode Multiply(History history, MatType type, Vec y[3])
{
  Mat      A, B, S, explicit = NULL, X, Y;
  Vec      x;
  VecType  named[2];
  PetscInt rows;

  PetscFunctionBeginUser;
  PetscCall(CreateBlock(type, 5, &A));
  PetscCall(CreateBlock(type, 1, &B));
  PetscCall(CreateComplement(history, type, A, B, &S));
  PetscCall(MatSchurComplementComputeExplicitOperator(S, &explicit));
  PetscCall(ExpectSameVectors(B, A, histories[history]));
  PetscCall(MatGetLocalSize(A, &rows, NULL));
  PetscCall(MatCreateDense(PETSC_COMM_WORLD, rows, PETSC_DECIDE, N, COLUMNS, NULL, &X));
  PetscCall(MatSetRandom(X, NULL));
  PetscCall(MatCreateVecs(A, &x, NULL));
  PetscCall(MatGetColumnVector(X, x, 1));
  for (int i = 0; i < 3; i++) PetscCall(VecDuplicate(x, &y[i]));
  PetscCall(MatMult(S, x, y[0]));
  PetscCall(MatMult(explicit, x, y[1]));
  PetscCall(MatMatMult(S, X, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &Y));
  PetscCall(MatGetColumnVector(Y, y[2], 1));
  PetscCall(MatDestroy(&Y));
  PetscCall(MatDestroy(&X));
  PetscCall(MatDestroy(&explicit));
  PetscCall(MatDestroy(&S));
  PetscCall(MatGetVecType(A, &named[0]));
  PetscCall(MatGetVecType(B, &named[1]));
  Expect(!strcmp(named[0], named[1]), "%s: the former block names the type %s", histories[history], named[1]);
  PetscCall(VecDestroy(&x));
  PetscCall(MatDestroy(&B));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The matrix, or else a nest of its fields. */
static PetscErrorCode CreateSplittable(MatType type, PetscBool is_nest, Mat *A)
{
  Mat blocks[4];

  PetscFunctionBeginUser;
  if (!is_nest) {
    PetscCall(CreateGridMatrix(PETSC_COMM_WORLD, (GridProblem){3, 2, 0.5}, type, A));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  for (int i = 0; i < 4; i++) PetscCall(CreateBlock(type, i % 3 ? -1 : 5, &blocks[i]));
  PetscCall(MatCreateNest(PETSC_COMM_WORLD, 2, NULL, 2, NULL, blocks, A));
  for (int i = 0; i < 4; i++) PetscCall(MatDestroy(&blocks[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PCLSC reuses its product whatever the pattern, and PETSc 3.22 and 3.23 fail in a second explicit complement. */
static PetscBool AijTakesNewPattern(const char options[])
{
  const PetscBool keeps_complement = (PetscBool)(PETSC_VERSION_GE(3, 22, 0) && PETSC_VERSION_LT(3, 24, 0));

  return (PetscBool)(!strstr(options, "lsc") && !(keeps_complement && strstr(options, "precondition full")));
}

/* A solve, one after a new pattern, which gives the complement new blocks, and one for a block of vectors. */
static PetscErrorCode Split(MatType type, PetscBool is_nest, const char options[], Vec x[3])
{
  Mat      A, B, X;
  Vec      b;
  KSP      ksp;
  PC       pc;
  IS       fields[2];
  PetscInt rows;

  PetscFunctionBeginUser;
  PetscCall(CreateSplittable(type, is_nest, &A));
  PetscCall(MatCreateVecs(A, NULL, &b));
  PetscCall(FillExact(b, 1));
  for (int i = 0; i < 3; i++) PetscCall(VecDuplicate(b, &x[i]));
  PetscCall(CreateSolver(A, options, &ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  if (is_nest) PetscCall(MatNestGetISs(A, fields, NULL));
  for (int i = 0; i < 2 && is_nest; i++) PetscCall(PCFieldSplitSetIS(pc, NULL, fields[i]));
  PetscCall(KSPSolve(ksp, b, x[0]));
  if (!is_nest && AijTakesNewPattern(options)) {
    PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    PetscCall(MatSetValue(A, 0, 17, 0.25, INSERT_VALUES));
    PetscCall(Assemble(A));
  }
  PetscCall(KSPSolve(ksp, b, x[1]));
  PetscCall(MatGetLocalSize(A, &rows, NULL));
  PetscCall(MatCreateDense(PETSC_COMM_WORLD, rows, PETSC_DECIDE, PETSC_DECIDE, COLUMNS, NULL, &B));
  PetscCall(MatSetRandom(B, NULL));
  PetscCall(MatDuplicate(B, MAT_DO_NOT_COPY_VALUES, &X));
  PetscCall(KSPMatSolve(ksp, B, X));
  PetscCall(MatGetColumnVector(X, x[2], 1));
  PetscCall(MatDestroy(&X));
  PetscCall(MatDestroy(&B));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectSameAndDestroy(Vec actual[3], Vec expected[3], PetscInt64 launches, const char what[])
{
  PetscFunctionBeginUser;
  Expect(DeviceIs("cpu") || Counter(SELLHIP_COUNTER_LAUNCHES) > launches, "%s: the device did nothing", what);
  for (int i = 0; i < 3; i++) {
    PetscCall(ExpectNear(actual[i], expected[i], PETSC_SQRT_MACHINE_EPSILON, what));
    PetscCall(VecDestroy(&actual[i]));
    PetscCall(VecDestroy(&expected[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestSplit(PetscBool is_nest, const char preconditioner[])
{
  const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);
  Vec              x[3], expected[3];
  char             options[512];

  PetscFunctionBeginUser;
  PetscCall(
      PetscSNPrintf(options, sizeof(options),
                    "-ksp_type preonly -pc_type fieldsplit -pc_fieldsplit_type schur -fieldsplit_ksp_type preonly "
                    "-fieldsplit_pc_type jacobi -pc_fieldsplit_schur_precondition %s",
                    preconditioner));
  PetscCall(Split(MATAIJ, is_nest, options, expected));
  PetscCall(Split(MATSELLHIP, is_nest, options, x));
  PetscCall(ExpectSameAndDestroy(x, expected, launches, preconditioner));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  const char *const preconditioners[] = {
      "a11",
      "self -fieldsplit_1_pc_type none",
      "self -fieldsplit_1_pc_type lsc -fieldsplit_1_lsc_ksp_type preonly -fieldsplit_1_lsc_pc_type jacobi",
      "selfp",
      "selfp -fieldsplit_1_mat_schur_complement_ainv_type blockdiag",
      "selfp -fieldsplit_1_mat_schur_complement_ainv_type full",
      "full",
      "full -pc_fieldsplit_schur_fact_type lower",
      "full -fieldsplit_1_upper_ksp_type preonly -fieldsplit_1_upper_pc_type jacobi",
      "full -fieldsplit_1_inner_ksp_type preonly -fieldsplit_1_inner_pc_type jacobi",
  };

  PetscCall(StartTest(&argc, &argv, help));
  for (History history = NEW; history < HISTORIES; history++) {
    const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);
    Vec              y[3], expected[3];

    PetscCall(Multiply(history, MATAIJ, expected));
    PetscCall(Multiply(history, MATSELLHIP, y));
    PetscCall(ExpectSameAndDestroy(y, expected, launches, histories[history]));
  }
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(preconditioners); i++) {
    PetscCall(TestSplit(PETSC_FALSE, preconditioners[i]));
    PetscCall(TestSplit(PETSC_TRUE, preconditioners[i]));
  }
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 2}}
    output_file: ../empty.out

TEST*/
