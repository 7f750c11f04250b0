static const char help[] = "COO values from device memory give the matrix that aij makes of them on the host.\n";

#include "failures.h"

/* The last of several ranks gives no entries. */
enum { ROWS = 40, COLUMNS = 33, MOST_ENTRIES = 700 };

typedef struct {
  Mat         A, reference;
  PetscInt    count, rows[MOST_ENTRIES], columns[MOST_ENTRIES];
  PetscScalar values[MOST_ENTRIES];
  Vec         on_device; /* the values */
} Problem;

typedef PetscErrorCode Setter(Mat, const PetscScalar[], InsertMode);

static PetscMPIInt rank, ranks;

static PetscErrorCode Preallocate(const Problem *problem, Mat A)
{
  Problem overwritten = *problem;

  return MatSetPreallocationCOO(A, overwritten.count, overwritten.rows, overwritten.columns);
}

/* With repeats, negative indices and other ranks' rows. */
static PetscErrorCode SetPattern(Problem *problem, uint64_t seed)
{
  Random random = {seed + 100 * (uint64_t)rank};

  PetscFunctionBeginUser;
  problem->count = rank > 0 && rank == ranks - 1 ? 0 : MOST_ENTRIES;
  for (PetscInt k = 0; k < problem->count; k++) {
    problem->rows[k]    = RandomBelow(&random, ROWS + 1) - 2;
    problem->columns[k] = RandomBelow(&random, COLUMNS + 2) - 2;
  }
  PetscCall(Preallocate(problem, problem->A));
  PetscCall(Preallocate(problem, problem->reference));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateMatrix(MatType type, Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetSizes(*A, PETSC_DECIDE, PETSC_DECIDE, ROWS, COLUMNS));
  PetscCall(MatSetType(*A, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(Problem *problem)
{
  PetscFunctionBeginUser;
  *problem = (Problem){0};
  PetscCall(CreateMatrix(MATSELLHIP, &problem->A));
  PetscCall(CreateMatrix(MATAIJ, &problem->reference));
  PetscCall(VecCreate(PETSC_COMM_SELF, &problem->on_device));
  PetscCall(VecSetSizes(problem->on_device, MOST_ENTRIES, MOST_ENTRIES));
  PetscCall(VecSetType(problem->on_device, VECSELLHIP));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(Problem *problem)
{
  PetscFunctionBeginUser;
  PetscCall(MatDestroy(&problem->A));
  PetscCall(MatDestroy(&problem->reference));
  PetscCall(VecDestroy(&problem->on_device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UploadValues(Problem *problem)
{
  const PetscScalar *device;
  PetscScalar       *host;

  PetscFunctionBeginUser;
  PetscCall(VecGetArray(problem->on_device, &host));
  PetscCall(PetscArraycpy(host, problem->values, MOST_ENTRIES));
  PetscCall(VecRestoreArray(problem->on_device, &host));
  PetscCall(VecSellHipGetArrayRead(problem->on_device, &device));
  PetscCall(VecSellHipRestoreArrayRead(problem->on_device, &device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NewValues(Problem *problem)
{
  static Random random = {7};

  for (PetscInt k = 0; k < MOST_ENTRIES; k++) problem->values[k] = RandomExactScalar(&random) + rank;
  return UploadValues(problem);
}

static PetscErrorCode SetFromDevice(const Problem *problem, Setter *set, InsertMode mode)
{
  const PetscScalar *values;
  PetscErrorCode     error;

  PetscFunctionBeginUser;
  PetscCall(VecSellHipGetArrayRead(problem->on_device, &values));
  error = set(problem->A, problem->count ? values : NULL, mode);
  PetscCall(VecSellHipRestoreArrayRead(problem->on_device, &values));
  PetscFunctionReturn(error);
}

static PetscErrorCode ExpectSameProduct(const Problem *problem, PetscBool transposed, const char what[])
{
  const Mat matrices[] = {problem->A, problem->reference};
  Vec       x[2], y[2];

  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) {
    PetscCall(MatCreateVecs(matrices[i], transposed ? &y[i] : &x[i], transposed ? &x[i] : &y[i]));
    PetscCall(FillExact(x[i], 3));
    PetscCall((transposed ? MatMultTranspose : MatMult)(matrices[i], x[i], y[i]));
  }
  PetscCall(ExpectClose(y[0], y[1], what));
  for (int i = 0; i < 2; i++) {
    PetscCall(VecDestroy(&x[i]));
    PetscCall(VecDestroy(&y[i]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On the host, and in both mirrors. */
static PetscErrorCode ExpectSame(const Problem *problem, const char what[])
{
  PetscBool is_equal;

  PetscFunctionBeginUser;
  PetscCall(MatEqual(problem->reference, problem->A, &is_equal));
  Expect(is_equal, "%s: the host's copy is not aij's", what);
  PetscCall(ExpectSameProduct(problem, PETSC_FALSE, what));
  PetscCall(ExpectSameProduct(problem, PETSC_TRUE, what));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckStep(Problem *problem, Setter *set, InsertMode mode, const char what[])
{
  PetscFunctionBeginUser;
  PetscCall(NewValues(problem));
  PetscCall(SetFromDevice(problem, set, mode));
  PetscCall(MatSetValuesCOO(problem->reference, problem->values, mode));
  PetscCall(ExpectSame(problem, what));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CountReceived(const Problem *problem, PetscInt *received)
{
  const PetscInt *range;
  PetscInt        sent[8] = {0};

  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRanges(problem->A, &range));
  for (PetscMPIInt owner = 0; owner < ranks; owner++)
    for (PetscInt k = 0; k < problem->count && owner != rank; k++)
      sent[owner] +=
          problem->columns[k] >= 0 && problem->rows[k] >= range[owner] && problem->rows[k] < range[owner + 1];
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, sent, ranks, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
  *received = sent[rank];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* New values and a product upload the other ranks' terms and the halo, and nothing else. */
static PetscErrorCode CheckTraffic(Problem *problem, Setter *set, InsertMode mode)
{
  PetscInt   received = 0;
  PetscInt64 before, halo, downloaded, expected;
  Vec        x, y;

  PetscFunctionBeginUser;
  PetscCall(CountReceived(problem, &received));
  PetscCall(MatCreateVecs(problem->A, &x, &y));
  before = Counter(SELLHIP_COUNTER_UPLOAD_BYTES);
  PetscCall(MatMult(problem->A, x, y));
  halo       = Counter(SELLHIP_COUNTER_UPLOAD_BYTES) - before;
  expected   = before + 2 * halo + (DeviceIs("cpu") ? 0 : received * (PetscInt64)sizeof(PetscScalar));
  downloaded = Counter(SELLHIP_COUNTER_DOWNLOAD_BYTES);
  PetscCall(SetFromDevice(problem, set, mode));
  Expect(DeviceIs("cpu") || Counter(SELLHIP_COUNTER_DOWNLOAD_BYTES) > downloaded,
         "The sums were not made on the device");
  PetscCall(MatMult(problem->A, x, y));
  Expect(Counter(SELLHIP_COUNTER_UPLOAD_BYTES) == expected, "%" PetscInt64_FMT " bytes too many were uploaded",
         Counter(SELLHIP_COUNTER_UPLOAD_BYTES) - expected);
  PetscCall(MatSetValuesCOO(problem->reference, problem->values, mode));
  PetscCall(ExpectSame(problem, "After counting"));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSetter(Setter *set)
{
  Problem problem;

  PetscFunctionBeginUser;
  PetscCall(Create(&problem));
  PetscCall(SetPattern(&problem, 1));
  PetscCall(CheckStep(&problem, set, INSERT_VALUES, "The first values"));
  PetscCall(CheckTraffic(&problem, set, ADD_VALUES));
  PetscCall(CheckTraffic(&problem, set, INSERT_VALUES));
  PetscCall(MatScale(problem.A, 2));
  PetscCall(MatScale(problem.reference, 2));
  PetscCall(ExpectSame(&problem, "A change on the host"));
  PetscCall(MatScale(problem.A, 2));
  PetscCall(MatScale(problem.reference, 2));
  PetscCall(CheckStep(&problem, set, ADD_VALUES, "Adding to a change on the host"));
  PetscCall(MatSetValuesCOO(problem.A, problem.values, ADD_VALUES));
  PetscCall(MatSetValuesCOO(problem.reference, problem.values, ADD_VALUES));
  PetscCall(ExpectSame(&problem, "Values from the host"));
  PetscCall(SetPattern(&problem, 2));
  PetscCall(CheckStep(&problem, set, ADD_VALUES, "Adding to a new pattern"));
  PetscCall(Destroy(&problem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A product holds the CSR that the sums are written to. */
static PetscErrorCode CheckSparseProduct(Problem *problem)
{
  Problem product = {0};

  PetscFunctionBeginUser;
  for (MatReuse reuse = MAT_INITIAL_MATRIX; reuse <= MAT_REUSE_MATRIX; reuse++) {
    PetscCall(CheckStep(problem, MatSellHipSetValuesCOO, INSERT_VALUES, "An operand"));
    PetscCall(MatTransposeMatMult(problem->A, problem->A, reuse, 2, &product.A));
    PetscCall(MatTransposeMatMult(problem->reference, problem->reference, reuse, 2, &product.reference));
    PetscCall(ExpectSameProduct(&product, PETSC_FALSE, "A sparse product"));
  }
  PetscCall(Destroy(&product));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckDuplicate(Problem *problem)
{
  Problem twin = *problem;

  PetscFunctionBeginUser;
  PetscCall(MatDuplicate(problem->A, MAT_COPY_VALUES, &twin.A));
  PetscCall(CheckStep(&twin, MatSellHipSetValuesCOO, ADD_VALUES, "A duplicate"));
  PetscCall(MatDestroy(&twin.A));
  PetscCall(CheckStep(problem, MatSellHipSetValuesCOO, INSERT_VALUES, "The original"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only the first rank has its values on the host, and all must hear of it. */
static PetscErrorCode CheckHostPointer(Problem *problem)
{
  const PetscScalar *values;

  PetscFunctionBeginUser;
  if (DeviceIs("cpu")) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecSellHipGetArrayRead(problem->on_device, &values));
  ExpectError(MatSellHipSetValuesCOO(problem->A, rank ? values : problem->values, ADD_VALUES),
              rank ? "another rank" : "host memory", rank ? "" : "MatSetValuesCOO()");
  PetscCall(ExpectSame(problem, "After a host pointer"));
  PetscCall(MatSetValuesCOO(problem->A, rank ? values : problem->values, ADD_VALUES));
  PetscCall(MatSetValuesCOO(problem->reference, problem->values, ADD_VALUES));
  PetscCall(ExpectSame(problem, "Values of both kinds"));
  PetscCall(VecSellHipRestoreArrayRead(problem->on_device, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckWrongStates(Problem *problem)
{
  const PetscInt row   = 0;
  Problem        other = *problem;

  PetscFunctionBeginUser;
  ExpectError(MatSellHipSetValuesCOO(problem->reference, NULL, INSERT_VALUES), "Only a sellhip matrix");
  ExpectError(MatSellHipSetValuesCOO(problem->A, NULL, INSERT_VALUES), problem->count ? "NULL" : "another rank");
  ExpectError(SetFromDevice(problem, MatSellHipSetValuesCOO, MAX_VALUES), "INSERT_VALUES or ADD_VALUES");
  PetscCall(MatConvert(problem->reference, MATSELLHIP, MAT_INITIAL_MATRIX, &other.A));
  ExpectError(SetFromDevice(&other, MatSellHipSetValuesCOO, INSERT_VALUES), "MatSetPreallocationCOO()");
  PetscCall(MatDestroy(&other.A));
  PetscCall(MatZeroRows(problem->A, 1, &row, 0, NULL, NULL));
  ExpectError(SetFromDevice(problem, MatSellHipSetValuesCOO, INSERT_VALUES), rank ? "another rank" : "no longer has");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckFullDevice(Problem *problem)
{
  PetscBool failed = PETSC_TRUE;

  PetscFunctionBeginUser;
  for (PetscInt64 n = 1; failed; n++) {
    PetscCall(SetPattern(problem, 1 + (uint64_t)n % 2));
    PetscCall(MatSetValuesCOO(problem->A, problem->values, INSERT_VALUES));
    PetscCall(MatSetValuesCOO(problem->reference, problem->values, INSERT_VALUES));
    CallWithFailure(n, SetFromDevice(problem, MatSellHipSetValuesCOO, ADD_VALUES), "COO values", &failed);
    Expect(failed || n > 1, "Nothing was allocated on the device");
    if (failed) PetscCall(SetFromDevice(problem, MatSellHipSetValuesCOO, ADD_VALUES));
    PetscCall(MatSetValuesCOO(problem->reference, problem->values, ADD_VALUES));
    PetscCall(ExpectSameProduct(problem, PETSC_FALSE, "After a full device"));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckIgnoredOffRankEntries(Problem *problem)
{
  PetscFunctionBeginUser;
  PetscCall(MatSetOption(problem->A, MAT_IGNORE_OFF_PROC_ENTRIES, PETSC_TRUE));
  PetscCall(MatSetOption(problem->reference, MAT_IGNORE_OFF_PROC_ENTRIES, PETSC_TRUE));
  PetscCall(SetPattern(problem, 3));
  PetscCall(CheckStep(problem, MatSellHipSetValuesCOO, INSERT_VALUES, "Without other ranks' entries"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each rank's terms come to 1 in the order given, and to 0 in most others. */
static PetscErrorCode CheckOrderOfSums(void)
{
  const PetscScalar terms[] = {1, 1e30, 1, -1e30, 1};
  Problem           problem;
  PetscScalar       sum;

  PetscFunctionBeginUser;
  PetscCall(Create(&problem));
  problem.count = PETSC_STATIC_ARRAY_LENGTH(terms);
  PetscCall(PetscArraycpy(problem.values, terms, problem.count));
  PetscCall(UploadValues(&problem));
  PetscCall(Preallocate(&problem, problem.A));
  PetscCall(SetFromDevice(&problem, MatSellHipSetValuesCOO, INSERT_VALUES));
  if (rank == 0) {
    PetscCall(MatGetValue(problem.A, 0, 0, &sum));
    Expect(sum == (ranks > 1 ? 2 : 1), "The terms were summed in another order, to %g", (double)PetscRealPart(sum));
  }
  PetscCall(Destroy(&problem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  Problem problem;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(CheckSetter(MatSellHipSetValuesCOO));
  PetscCall(CheckSetter(MatSetValuesCOO));
  PetscCall(CheckOrderOfSums());
  PetscCall(Create(&problem));
  PetscCall(SetPattern(&problem, 4));
  PetscCall(CheckSparseProduct(&problem));
  PetscCall(CheckDuplicate(&problem));
  PetscCall(CheckHostPointer(&problem));
  PetscCall(CheckWrongStates(&problem));
  PetscCall(CheckFullDevice(&problem));
  PetscCall(CheckIgnoredOffRankEntries(&problem));
  PetscCall(Destroy(&problem));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    nsize: {{1 3}}
    output_file: ../empty.out

TEST*/
