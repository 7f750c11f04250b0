static const char help[] = "Every way to get a sellhip matrix gives one, and every way back leaves none.\n";

#include "matrices.h"

#include <petscdmda.h>
#include <string.h>

enum { N = 30 };

static PetscErrorCode ExpectPlain(Mat A, MatType type, Mat twin)
{
  const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);
  MatType          actual;
  PetscBool        equal;

  PetscFunctionBeginUser;
  PetscCall(MatGetType(A, &actual));
  Expect(strcmp(actual + strlen("seq"), type) == 0, "Converting to %s gave %s", type, actual);
  PetscCall(MatMultEqual(A, twin, 2, &equal));
  Expect(equal, "Converting to %s changed the matrix", type);
  Expect(Counter(SELLHIP_COUNTER_LAUNCHES) == launches, "A matrix of type %s ran our kernels", type);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ThereAndBack(MatType type)
{
  Mat A, twin, other, back;

  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(MATAIJ, PETSC_DECIDE, N, &twin));
  PetscCall(CreateTridiagonal(MATSELLHIP, PETSC_DECIDE, N, &A));
  PetscCall(MatSetOption(A, MAT_SYMMETRIC, PETSC_TRUE));
  PetscCall(ExpectSameProducts(A, twin, type));
  PetscCall(MatConvert(A, type, MAT_INITIAL_MATRIX, &other));
  PetscCall(ExpectPlain(other, type, twin));
  PetscCall(MatConvert(other, MATSELLHIP, MAT_INITIAL_MATRIX, &back));
  PetscCall(ExpectSameProducts(back, twin, type));

  PetscCall(MatScale(twin, 2));
  PetscCall(MatScale(A, 2));
  PetscCall(MatConvert(A, type, MAT_REUSE_MATRIX, &other));
  PetscCall(ExpectPlain(other, type, twin));
  PetscCall(MatConvert(other, MATSELLHIP, MAT_REUSE_MATRIX, &back));
  PetscCall(ExpectSameProducts(back, twin, type));

  PetscCall(MatConvert(A, type, MAT_INPLACE_MATRIX, &A));
  PetscCall(ExpectPlain(A, type, twin));
  PetscCall(MatConvert(A, MATSELLHIP, MAT_INPLACE_MATRIX, &A));
  PetscCall(ExpectSameProducts(A, twin, type));
  PetscCall(MatDestroy(&back));
  PetscCall(MatDestroy(&other));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The same number of entries in other places: the diagonal, and those `offset` to the right of it. */
static PetscErrorCode CreateBidiagonal(MatType type, PetscInt offset, Mat *A)
{
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(CreateMatrix(MATAIJ, PETSC_DECIDE, PETSC_DECIDE, N, N, 2, A));
  PetscCall(MatGetOwnershipRange(*A, &first, &end));
  for (PetscInt i = first; i < end; i++)
    PetscCall(MatSetValues(*A, 1, &i, 2, (PetscInt[]){i, (i + offset) % N}, SCALARS(i + 1, offset), INSERT_VALUES));
  PetscCall(Assemble(*A));
  if (strcmp(type, MATSHELL) != 0) PetscCall(MatConvert(*A, type, MAT_INPLACE_MATRIX, A));
  else {
    Mat inner = *A;

    PetscCall(MatConvert(inner, type, MAT_INITIAL_MATRIX, A));
    PetscCall(MatDestroy(&inner));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReuseForAnotherPattern(MatType from, MatType to)
{
  Mat A, B, twin;

  PetscFunctionBeginUser;
  PetscCall(CreateBidiagonal(from, N - 2, &A));
  PetscCall(CreateBidiagonal(MATAIJ, N - 2, &twin));
  PetscCall(CreateBidiagonal(to, 1, &B));
  PetscCall(MatConvert(A, to, MAT_REUSE_MATRIX, &B));
  PetscCall(strcmp(to, MATSELLHIP) ? ExpectPlain(B, to, twin) : ExpectSameProducts(B, twin, from));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&B));
  PetscCall(MatDestroy(&twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FillAndCompare(Mat *A, const char what[])
{
  Mat twin;

  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(MATAIJ, PETSC_DECIDE, N, &twin));
  PetscCall(FillTridiagonal(*A));
  PetscCall(ExpectSameProducts(*A, twin, what));
  PetscCall(MatDestroy(&twin));
  PetscCall(MatDestroy(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* MatSetUp() preallocates nothing, which newer PETScs serve with a hash table and other methods. */
static PetscErrorCode ByOption(const char name[])
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
  PetscCall(MatSetSizes(A, PETSC_DECIDE, PETSC_DECIDE, N, N));
  PetscCall(SetMatOptions(A, "-mat_type %s", name));
  PetscCall(MatSetUp(A));
  PetscCall(FillAndCompare(&A, name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BySellFunctions(void)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(MatCreateSELLHIP(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, N, N, 3, NULL, 1, NULL, &A));
  PetscCall(FillAndCompare(&A, "MatCreateSELLHIP"));
  PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
  PetscCall(MatSetSizes(A, PETSC_DECIDE, PETSC_DECIDE, N, N));
  PetscCall(MatSetType(A, MATSELLHIP));
  PetscCall(MatSeqSELLSetPreallocation(A, 3, NULL));
  PetscCall(MatMPISELLSetPreallocation(A, 3, NULL, 1, NULL));
  PetscCall(FillAndCompare(&A, "MatSeqSELLSetPreallocation"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ByConvertOption(void)
{
  Mat A, dense, B;

  PetscFunctionBeginUser;
  PetscCall(CreateTridiagonal(MATAIJ, PETSC_DECIDE, N, &A));
  PetscCall(MatConvert(A, MATDENSE, MAT_INITIAL_MATRIX, &dense));
  PetscCall(PetscOptionsSetValue(NULL, "-matconvert_type", MATSELLHIP));
  PetscCall(MatConvert(dense, MATSAME, MAT_INITIAL_MATRIX, &B));
  PetscCall(PetscOptionsClearValue(NULL, "-matconvert_type"));
  PetscCall(ExpectSameProducts(B, A, "-matconvert_type"));
  PetscCall(MatDestroy(&B));
  PetscCall(MatDestroy(&dense));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatricesOfGrid(MatType type, PetscInt unknowns, Mat *A, Mat *interpolation)
{
  DM coarse, fine;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsSetValue(NULL, "-dm_mat_type", type));
  PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_BOX, 7, 6, PETSC_DECIDE,
                         PETSC_DECIDE, unknowns, 1, NULL, NULL, &coarse));
  PetscCall(DMSetFromOptions(coarse));
  PetscCall(DMSetUp(coarse));
  PetscCall(DMRefine(coarse, PETSC_COMM_WORLD, &fine));
  PetscCall(DMCreateMatrix(fine, A));
  PetscCall(MatShift(*A, 2));
  PetscCall(DMCreateInterpolation(coarse, fine, interpolation, NULL));
  PetscCall(DMDestroy(&fine));
  PetscCall(DMDestroy(&coarse));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ByDm(MatType type)
{
  Mat  A[2], twin[2];
  char view[4096];

  PetscFunctionBeginUser;
  PetscCall(MatricesOfGrid(MATAIJ, 1, &twin[0], &twin[1]));
  PetscCall(MatricesOfGrid(type, 1, &A[0], &A[1]));
  PetscCall(ViewInfo(A[0], view, sizeof(view)));
  Expect(PetscGlobalRank || strstr(view, "sellhip kernel: "), "A DMDA's matrix shows\n%s", view);
  for (int i = 0; i < 2; i++) {
    PetscCall(ExpectSameProducts(A[i], twin[i], i ? "A DMDA's interpolation" : "A DMDA's matrix"));
    PetscCall(MatDestroy(&A[i]));
    PetscCall(MatDestroy(&twin[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectSameOnDevice(Mat P, Mat twin)
{
  PetscErrorCode (*const comparisons[])(Mat, Mat, PetscInt, PetscBool *) = {
      MatMultEqual, MatMultAddEqual, MatMultTransposeEqual, MatMultTransposeAddEqual};

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(comparisons); i++) {
    const PetscInt64 launches = Counter(SELLHIP_COUNTER_LAUNCHES);
    PetscBool        equal;

    PetscCall(comparisons[i](twin, P, 1, &equal));
    Expect(equal && Counter(SELLHIP_COUNTER_LAUNCHES) > launches, "Product %d of a MAIJ is wrong or not ours", (int)i);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With several unknowns at a point, a DMDA's interpolation is a MAIJ. */
static PetscErrorCode ByDmWithFields(MatType type)
{
  Mat A[2], P[2], one_field[2], coarse[2], addend;

  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) PetscCall(MatricesOfGrid(i ? MATAIJ : type, 2, &A[i], &P[i]));
  PetscCall(ExpectSameOnDevice(P[0], P[1]));
  for (int i = 0; i < 2; i++) {
    PetscCall(MatMAIJRedimension(P[i], 1, &one_field[i]));
    PetscCall(MatScale(one_field[i], 2)); /* which P shares */
  }
  PetscCall(ExpectSameProducts(one_field[0], one_field[1], "MatMAIJRedimension()"));
  PetscCall(ExpectSameOnDevice(P[0], P[1]));
  for (int i = 0; i < 2; i++) { /* with several ranks, this leaves the state alone */
    PetscCall(MatDuplicate(one_field[i], MAT_COPY_VALUES, &addend));
    PetscCall(MatAXPY(one_field[i], 2, addend, SAME_NONZERO_PATTERN));
    PetscCall(MatDestroy(&addend));
  }
  PetscCall(ExpectSameOnDevice(P[0], P[1]));
  for (int i = 0; i < 2; i++) PetscCall(MatPtAP(A[i], P[i], MAT_INITIAL_MATRIX, PETSC_DEFAULT, &coarse[i]));
  PetscCall(ExpectSameProducts(coarse[0], coarse[1], "A Galerkin product with a MAIJ"));
  for (int round = 0; round < 2; round++) { /* the MAIJ stays, and then changes on one rank */
    for (int i = 0; i < 2; i++) {
      Mat block;

      PetscCall(MatGetDiagonalBlock(one_field[i], &block));
      if (round && PetscGlobalRank == 0) PetscCall(MatScale(block, 3));
      PetscCall(MatShift(A[i], 1));
    }
    PetscCall(MatPtAP(A[0], P[0], MAT_REUSE_MATRIX, PETSC_DEFAULT, &coarse[0]));
    PetscCall(MatDestroy(&coarse[1]));
    PetscCall(MatDestroy(&P[1])); /* PETSc's product has made it an AIJ */
    PetscCall(MatCreateMAIJ(one_field[1], 2, &P[1]));
    PetscCall(MatPtAP(A[1], P[1], MAT_INITIAL_MATRIX, PETSC_DEFAULT, &coarse[1]));
    PetscCall(ExpectSameProducts(coarse[0], coarse[1], "A reused product with a MAIJ"));
  }
  for (int i = 0; i < 2; i++) {
    PetscCall(MatDestroy(&coarse[i]));
    PetscCall(MatDestroy(&one_field[i]));
    PetscCall(MatDestroy(&P[i]));
    PetscCall(MatDestroy(&A[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  const MatType others[]  = {MATAIJ, MATBAIJ, MATSBAIJ, MATDENSE};
  const MatType sources[] = {MATAIJ, MATBAIJ, MATDENSE, MATSHELL, MATSELLHIP};

  PetscCall(StartTest(&argc, &argv, help));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(others); i++) PetscCall(ThereAndBack(others[i]));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(sources); i++)
    PetscCall(ReuseForAnotherPattern(sources[i], MATSELLHIP));
  PetscCall(ReuseForAnotherPattern(MATSELLHIP, MATAIJ));
  PetscCall(ByOption(MATSELLHIP));
  PetscCall(ByOption(MATMPISELLHIP));
  if (PetscGlobalSize == 1) PetscCall(ByOption(MATSEQSELLHIP));
  PetscCall(BySellFunctions());
  PetscCall(ByConvertOption());
  PetscCall(ByDm("aijsellhip"));
  PetscCall(ByDm(MATSELLHIP));
  PetscCall(ByDmWithFields("aijsellhip"));
  PetscCall(ByDmWithFields(MATSELLHIP));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
