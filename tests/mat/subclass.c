static const char help[] = "Where PETSc treats a subclass of AIJ as a stranger, sellhip still does as aij does.\n";

#include "matrices.h"

static PetscErrorCode TestTypeAfterPreallocation(void)
{
  MatInfo info;
  Mat     A, twin;

  PetscFunctionBeginUser;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, 40, 40, 3, NULL, 1, NULL, &A));
  PetscCall(SetMatOptions(A, "-mat_type sellhip"));
  PetscCall(FillTridiagonal(A));
  PetscCall(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
  Expect(info.mallocs == 0, "The rows were grown %g times", info.mallocs);
  PetscCall(CreateTridiagonal(MATAIJ, PETSC_DECIDE, 40, &twin));
  PetscCall(ExpectSameProducts(A, twin, "After a change of type"));
  PetscCall(MatDestroy(&A));

  PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
  PetscCall(MatSetSizes(A, PETSC_DECIDE, PETSC_DECIDE, 40, 40));
  PetscCall(MatSetUp(A));
  PetscCall(SetMatOptions(A, "-mat_type sellhip"));
  PetscCall(FillTridiagonal(A));
  PetscCall(ExpectSameProducts(A, twin, "After MatSetUp() and a change of type"));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FillAfterSettingUp(MatType type, MatNullSpace space, Mat *A)
{
  const PetscInt corner[] = {2 * PetscGlobalRank, 2 * PetscGlobalRank + 1};

  PetscFunctionBeginUser;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, 2, 2, PETSC_DECIDE, PETSC_DECIDE, 2, NULL, 0, NULL, A));
  PetscCall(MatSetOption(*A, MAT_ROW_ORIENTED, PETSC_FALSE));
  PetscCall(MatSetOption(*A, MAT_KEEP_NONZERO_PATTERN, PETSC_TRUE));
  PetscCall(MatSetOption(*A, MAT_IGNORE_OFF_PROC_ENTRIES, PETSC_TRUE));
  PetscCall(MatSetOption(*A, MAT_IGNORE_ZERO_ENTRIES, PETSC_TRUE));
  PetscCall(MatSetOption(*A, MAT_IGNORE_ZERO_ENTRIES, PETSC_FALSE));
  PetscCall(MatSetNullSpace(*A, space));
  PetscCall(MatSetNearNullSpace(*A, space));
  PetscCall(SetMatOptions(*A, "-mat_type %s", type));
  PetscCall(MatSetValues(*A, 2, corner, 2, corner, SCALARS(1, 2, 0, 4), ADD_VALUES));
  PetscCall(MatSetValue(*A, 0, 0, 1, ADD_VALUES));
  PetscCall(Assemble(*A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestTypeAfterOptions(void)
{
  MatNullSpace space, null_space, near_null_space;
  MatInfo      info;
  PetscReal    norm;
  Mat          A, twin;

  PetscFunctionBeginUser;
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &space));
  PetscCall(FillAfterSettingUp(MATAIJ, space, &twin));
  PetscCall(FillAfterSettingUp(MATSELLHIP, space, &A));
  PetscCall(ExpectSameProducts(A, twin, "After options and a change of type"));
  PetscCall(MatZeroRows(A, 1, (PetscInt[]){1}, 1, NULL, NULL));
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  Expect(info.nz_used == 4, "%g entries are stored, not 4", info.nz_used);
  PetscCall(MatGetNullSpace(A, &null_space));
  PetscCall(MatGetNearNullSpace(A, &near_null_space));
  Expect(null_space == space && near_null_space == space, "The change of type dropped a null space");
  PetscCall(MatNullSpaceDestroy(&space));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&twin));

  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, 2, 2, PETSC_DECIDE, PETSC_DECIDE, 1, NULL, 0, NULL, &A));
  PetscCall(MatSetValue(A, 0, 0, 1, INSERT_VALUES));
  PetscCall(MatSetType(A, MATSELLHIP));
  PetscCall(Assemble(A));
  PetscCall(MatNorm(A, NORM_INFINITY, &norm));
  Expect(norm == 1, "The change of type dropped an entry");
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestOrdering(Mat A, Mat twin, MatOrderingType type)
{
  IS        rows[2], columns[2];
  PetscBool same_rows, same_columns;

  PetscFunctionBeginUser;
  PetscCall(MatGetOrdering(A, type, &rows[0], &columns[0]));
  PetscCall(MatGetOrdering(twin, type, &rows[1], &columns[1]));
  PetscCall(ISEqualUnsorted(rows[0], rows[1], &same_rows));
  PetscCall(ISEqualUnsorted(columns[0], columns[1], &same_columns));
  Expect(same_rows && same_columns, "The ordering %s is not aij's", type);
  PetscCall(ExpectSellHip(A, type));
  for (int i = 0; i < 2; i++) {
    PetscCall(ISDestroy(&rows[i]));
    PetscCall(ISDestroy(&columns[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestTripleProduct(MatProductType type, Mat operands[3], Mat twins[3])
{
  PetscBool equal;
  Mat       results[2];

  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) {
    const Mat *m = i ? twins : operands;

    PetscCall(MatProductCreate(m[0], m[1], m[2], &results[i]));
    PetscCall(MatProductSetType(results[i], type));
    PetscCall(MatProductSetFromOptions(results[i]));
    PetscCall(MatProductSymbolic(results[i]));
    PetscCall(MatProductNumeric(results[i]));
    PetscCall(MatProductNumeric(results[i]));
  }
  PetscCall(MatMultEqual(results[0], results[1], 2, &equal));
  Expect(equal, "The product %s is not aij's", MatProductTypes[type]);
  for (int i = 0; i < 2; i++) PetscCall(MatDestroy(&results[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestProductsWithDense(Mat A, Mat twin, MatType type)
{
  PetscMPIInt ranks;
  Mat         D, plain;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(MatTranspose(twin, MAT_INITIAL_MATRIX, &plain));
  PetscCall(MatConvert(plain, MATDENSE, MAT_INPLACE_MATRIX, &plain));
  PetscCall(MatConvert(plain, type, MAT_INITIAL_MATRIX, &D));
  PetscCall(TestTripleProduct(MATPRODUCT_PtAP, (Mat[3]){D, A}, (Mat[3]){plain, twin}));
  PetscCall(TestTripleProduct(MATPRODUCT_PtAP, (Mat[3]){A, D}, (Mat[3]){twin, plain}));
  PetscCall(TestTripleProduct(MATPRODUCT_ABC, (Mat[3]){A, A, D}, (Mat[3]){twin, twin, plain}));
  if (ranks == 1) { /* PETSc has these on one rank only */
    PetscCall(TestTripleProduct(MATPRODUCT_RARt, (Mat[3]){A, D}, (Mat[3]){twin, plain}));
    PetscCall(TestTripleProduct(MATPRODUCT_ABC, (Mat[3]){A, D, A}, (Mat[3]){twin, plain, twin}));
  }
  PetscCall(MatDestroy(&D));
  PetscCall(MatDestroy(&plain));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestKronecker(Mat A, Mat twin)
{
  PetscBool equal;
  Mat       ours, plain, C, expected;

  PetscFunctionBeginUser;
  PetscCall(MatGetDiagonalBlock(A, &ours));
  PetscCall(MatGetDiagonalBlock(twin, &plain));
  PetscCall(MatSeqAIJKron(plain, plain, MAT_INITIAL_MATRIX, &expected));
  PetscCall(MatSeqAIJKron(plain, ours, MAT_INITIAL_MATRIX, &C));
  PetscCall(MatZeroEntries(C));
  PetscCall(MatSeqAIJKron(plain, ours, MAT_REUSE_MATRIX, &C));
  PetscCall(MatEqual(C, expected, &equal));
  Expect(equal, "The Kronecker product with aij on the left is not aij's");
  PetscCall(ExpectSellHip(A, "A Kronecker product's factor"));
  PetscCall(MatDestroy(&C));
  PetscCall(MatDestroy(&expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#if defined(PETSC_HAVE_MUMPS)
/* MUMPS takes a sparse right-hand side from the first rank. */
static PetscErrorCode CreateIdentity(MatType type, PetscInt n, Mat *B)
{
  PetscFunctionBeginUser;
  PetscCall(CreateMatrix(type, PetscGlobalRank ? 0 : n, PETSC_DECIDE, n, n, 1, B));
  for (PetscInt i = 0; i < n && !PetscGlobalRank; i++) PetscCall(MatSetValue(*B, i, i, 1, INSERT_VALUES));
  PetscCall(Assemble(*B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The inverse of tridiag(-1, 2, -1) starts with n / (n + 1). */
static PetscErrorCode ExpectInverse(Mat X, PetscInt n, const char what[])
{
  PetscScalar corner;

  PetscFunctionBeginUser;
  if (PetscGlobalRank) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetValue(X, 0, 0, &corner));
  Expect(PetscAbsScalar(corner * (n + 1) - n) < PETSC_SQRT_MACHINE_EPSILON, "%s is wrong", what);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestMumps(MatType type, MatFactorType kind)
{
  const PetscInt n = 12;
  MatFactorInfo  info;
  Mat            A, F, B, transposed, X;

  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(type, PETSC_DECIDE, n, &A));
  PetscCall(MatFactorInfoInitialize(&info));
  PetscCall(MatGetFactor(A, MATSOLVERMUMPS, kind, &F));
  if (kind == MAT_FACTOR_LU) PetscCall(MatLUFactorSymbolic(F, A, NULL, NULL, &info));
  else PetscCall(MatCholeskyFactorSymbolic(F, A, NULL, &info));
  PetscCall((kind == MAT_FACTOR_LU ? MatLUFactorNumeric : MatCholeskyFactorNumeric)(F, A, &info));
  PetscCall(CreateIdentity(MATSELLHIP, n, &B));
  PetscCall(MatCreateDense(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, n, n, NULL, &X));
  PetscCall(MatMatTransposeSolve(F, B, X));
  PetscCall(ExpectInverse(X, n, "MatMatTransposeSolve()"));
  PetscCall(MatCreateTranspose(B, &transposed));
  PetscCall(MatMumpsGetInverse(F, transposed));
  PetscCall(ExpectInverse(B, n, "MatMumpsGetInverse()"));
  PetscCall(ExpectSellHip(B, "MUMPS's right-hand side"));
  /* This looks at the name before it calls any method. */
  ExpectError(MatMumpsGetInverseTranspose(F, B), "MATAIJ");
  PetscCall(MatSetType(B, MATAIJ));
  PetscCall(MatZeroEntries(B));
  PetscCall(MatMumpsGetInverseTranspose(F, B));
  PetscCall(ExpectInverse(B, n, "MatMumpsGetInverseTranspose()"));
  PetscCall(MatDestroy(&transposed));
  PetscCall(MatDestroy(&X));
  PetscCall(MatDestroy(&B));
  PetscCall(MatDestroy(&F));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
#endif

int main(int argc, char **argv)
{
  Mat A, twin;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(TestTypeAfterPreallocation());
  PetscCall(TestTypeAfterOptions());
  PetscCall(CreateTwins(60, &A, &twin));
  PetscCall(TestOrdering(A, twin, MATORDERINGRCM));
  PetscCall(TestOrdering(A, twin, MATORDERINGND));
  PetscCall(TestOrdering(A, twin, MATORDERINGNATURAL));
  PetscCall(TestKronecker(A, twin));
#if defined(PETSC_HAVE_MUMPS)
  PetscCall(TestMumps(MATSELLHIP, MAT_FACTOR_LU));
  PetscCall(TestMumps(MATAIJ, PetscDefined(USE_COMPLEX) ? MAT_FACTOR_LU : MAT_FACTOR_CHOLESKY));
#endif
  PetscCall(TestProductsWithDense(A, twin, MATDENSE));
  PetscCall(TestProductsWithDense(A, twin, MATDENSETILED));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&twin));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
