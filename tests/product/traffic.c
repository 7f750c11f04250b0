static const char help[] =
    "A matrix's pattern and values cross the bus once, whichever of a mirror, a product and a factor "
    "needs them first, and a product's result does not go up again.\n";

#include "products.h"

enum { N = 600, BAND = 8 };

typedef enum { MULT, MULT_TRANSPOSE, PRODUCT, FACTOR, USES } Use;

typedef struct {
  Mat A, square, factor;
  Vec x, y;
} Users;

static double Band(PetscInt row, PetscInt column)
{
  return row == column ? 32 : PetscAbsInt(row - column) <= BAND ? (double)(1 + (row + 2 * column) % 3) / 4 : NAN;
}

static double Pairs(PetscInt row, PetscInt column)
{
  return row / 2 == column ? 1 : NAN;
}

static PetscInt64 BytesUp(void)
{
  return Counter(SELLHIP_COUNTER_UPLOAD_BYTES);
}

static PetscInt64 Entries(Mat A)
{
  MatInfo info;

  PetscCallAbort(PETSC_COMM_SELF, MatGetInfo(A, MAT_LOCAL, &info));
  return (PetscInt64)info.nz_used;
}

static PetscErrorCode Factor(Users *users)
{
  MatFactorInfo info;
  IS            rows, columns;

  PetscFunctionBeginUser;
  PetscCall(MatFactorInfoInitialize(&info));
  info.fill = 1;
  if (!users->factor) {
    PetscCall(MatGetOrdering(users->A, MATORDERINGNATURAL, &rows, &columns));
    PetscCall(MatGetFactor(users->A, MATSOLVERSELLHIP, MAT_FACTOR_ILU, &users->factor));
    PetscCall(MatILUFactorSymbolic(users->factor, users->A, rows, columns, &info));
    PetscCall(ISDestroy(&rows));
    PetscCall(ISDestroy(&columns));
  }
  PetscCall(MatLUFactorNumeric(users->factor, users->A, &info));
  PetscCall(MatSolve(users->factor, users->x, users->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UseMatrix(Users *users, Use use)
{
  PetscFunctionBeginUser;
  if (use == MULT) PetscCall(MatMult(users->A, users->x, users->y));
  if (use == MULT_TRANSPOSE) PetscCall(MatMultTranspose(users->A, users->x, users->y));
  if (use == FACTOR) PetscCall(Factor(users));
  if (use == PRODUCT)
    PetscCall(MatMatMult(users->A, users->A, users->square ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX, PETSC_DEFAULT,
                         &users->square));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* ILU(0) of a full band is its LU. */
static PetscErrorCode CheckResults(Users *users, const char what[])
{
  Mat expected;
  Vec b;

  PetscFunctionBeginUser;
  PetscCall(MultiplyByPetsc(MATPRODUCT_AB, (Mat[]){users->A, users->A, NULL}, &expected));
  PetscCall(ExpectSameMatrix(users->square, expected, what));
  PetscCall(MatDestroy(&expected));
  PetscCall(MatConvert(users->A, MATAIJ, MAT_INITIAL_MATRIX, &expected));
  PetscCall(ExpectSameProducts(users->A, expected, what));
  PetscCall(VecDuplicate(users->x, &b));
  PetscCall(MatMult(expected, users->x, b));
  PetscCall(MatSolve(users->factor, b, users->y));
  PetscCall(ExpectClose(users->y, users->x, what));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Besides the entries, a few integers for each row may go up. */
static PetscErrorCode CheckOrder(Use first, Use second)
{
  const PetscInt64 for_rows = 4 * (N + 1) * (PetscInt64)sizeof(PetscInt);
  Users            users    = {0};
  char             what[64];

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(what, sizeof(what), "Use %d before %d", (int)first, (int)second));
  PetscCall(CreateByRule(N, N, Band, &users.A));
  PetscCall(MatCreateVecs(users.A, &users.x, &users.y));
  PetscCall(VecSet(users.x, 1));
  for (int pass = 0; pass < 2; pass++) {
    const PetscInt64 values = Entries(users.A) * (PetscInt64)sizeof(PetscScalar);
    const PetscInt64 once   = pass ? values : values + Entries(users.A) * (PetscInt64)sizeof(PetscInt) + for_rows;
    PetscInt64       bytes  = -BytesUp();

    PetscCall(MatScale(users.A, 2));
    PetscCall(UseMatrix(&users, first));
    PetscCall(UseMatrix(&users, second));
    for (Use use = 0; use < USES; use++) PetscCall(UseMatrix(&users, use));
    bytes += BytesUp();
    Expect(bytes >= values && bytes <= once, "%s: %d bytes went up in pass %d, and not %d", what, (int)bytes, pass,
           (int)once);
    PetscCall(CheckResults(&users, what));
  }
  PetscCall(VecDestroy(&users.x));
  PetscCall(VecDestroy(&users.y));
  PetscCall(MatDestroy(&users.factor));
  PetscCall(MatDestroy(&users.square));
  PetscCall(MatDestroy(&users.A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The coarse matrix is multiplied with a vector and with itself. Only rows of other ranks and lists of rows go up. */
static PetscErrorCode CheckGalerkin(void)
{
  Users coarse = {0};
  Mat   A, P, expected;

  PetscFunctionBeginUser;
  PetscCall(CreateByRule(N, N, Band, &A));
  PetscCall(CreateByRule(N, N / 2, Pairs, &P));
  for (int pass = 0; pass < 2; pass++) {
    PetscInt64 bytes;

    PetscCall(MatScale(A, 2));
    PetscCall(MatPtAP(A, P, pass ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX, PETSC_DEFAULT, &coarse.A));
    if (!pass) PetscCall(MatCreateVecs(coarse.A, &coarse.x, &coarse.y));
    PetscCall(VecSet(coarse.x, 1));
    bytes = -BytesUp();
    PetscCall(UseMatrix(&coarse, MULT));
    PetscCall(UseMatrix(&coarse, PRODUCT));
    bytes += BytesUp();
    Expect(bytes <= (PetscGlobalSize > 1 ? Entries(coarse.A) * (PetscInt64)sizeof(PetscInt) : 0),
           "%d bytes went up for a product's %d entries in pass %d", (int)bytes, (int)Entries(coarse.A), pass);
    PetscCall(MultiplyByPetsc(MATPRODUCT_PtAP, (Mat[]){A, P, NULL}, &expected));
    PetscCall(ExpectSameProducts(coarse.A, expected, "A coarse matrix"));
    PetscCall(MatDestroy(&expected));
    PetscCall(MultiplyByPetsc(MATPRODUCT_AB, (Mat[]){coarse.A, coarse.A, NULL}, &expected));
    PetscCall(ExpectSameMatrix(coarse.square, expected, "Its square"));
    PetscCall(MatDestroy(&expected));
  }
  PetscCall(VecDestroy(&coarse.x));
  PetscCall(VecDestroy(&coarse.y));
  PetscCall(MatDestroy(&coarse.square));
  PetscCall(MatDestroy(&coarse.A));
  PetscCall(MatDestroy(&P));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  static const Use orders[][2] = {{MULT, PRODUCT}, {MULT, FACTOR},    {PRODUCT, FACTOR},
                                  {FACTOR, MULT},  {FACTOR, PRODUCT}, {PRODUCT, MULT_TRANSPOSE}};

  PetscCall(StartTest(&argc, &argv, help));
  for (size_t i = 0; PetscGlobalSize == 1 && i < PETSC_STATIC_ARRAY_LENGTH(orders); i++)
    PetscCall(CheckOrder(orders[i][0], orders[i][1]));
  PetscCall(CheckGalerkin());
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    suffix: on_device
    nsize: {{1 2}}
    args: -mat_sellhip_triangular_solve sellhip
    output_file: ../empty.out

TEST*/
