static const char help[] = "The Matrix Market reader takes every form of the format, and refuses damage by line.\n";

#include "check.h"

#include "bench/input/input.h"

#include <string.h>
#include <zlib.h>

#define PATH          "input.mtx"
#define BANNER(words) "%%MatrixMarket matrix " words "\n"
#define GENERAL       BANNER("coordinate real general")
#define Values(...)   ((const PetscScalar[]){__VA_ARGS__})

static const Demand no_demand;

/* `mode` is zlib's: "wT" writes plain text. */
static PetscErrorCode Write(const char mode[], const char text[], size_t length)
{
  gzFile file = gzopen(PATH, mode);

  PetscFunctionBeginUser;
  Expect(file && gzwrite(file, text, (unsigned)length) == (int)length && gzclose(file) == Z_OK, "Cannot write " PATH);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Read(const char text[], Csr *csr)
{
  PetscFunctionBeginUser;
  PetscCall(Write("wT", text, strlen(text)));
  PetscCall(CsrReadMatrixMarket(PATH, &no_demand, csr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectWellFormed(const Csr *csr)
{
  PetscFunctionBeginUser;
  Expect(csr->row_start[0] == 0 && csr->row_start[csr->rows] == csr->entries, "The rows do not cover the entries");
  for (PetscInt row = 0; row < csr->rows; row++)
    for (PetscInt k = csr->row_start[row], least = 0; k < csr->row_start[row + 1]; least = csr->column[k++] + 1)
      Expect(csr->column[k] >= least && csr->column[k] < csr->columns, "A row is unsorted or out of range");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `dense` is by rows. The text is read both plain and gzipped. */
static PetscErrorCode ExpectMatrix(const char text[], PetscInt rows, PetscInt columns, PetscInt entries,
                                   const PetscScalar dense[])
{
  PetscFunctionBeginUser;
  for (int zipped = 0; zipped < 2; zipped++) {
    PetscScalar found[16] = {0};
    Csr         csr;

    PetscCall(Write(zipped ? "w" : "wT", text, strlen(text)));
    PetscCall(CsrReadMatrixMarket(PATH, &no_demand, &csr));
    PetscCall(ExpectWellFormed(&csr));
    Expect(csr.rows == rows && csr.columns == columns && csr.entries == entries, "Wrong size for\n%s", text);
    for (PetscInt row = 0; row < rows; row++)
      for (PetscInt k = csr.row_start[row]; k < csr.row_start[row + 1]; k++)
        found[row * columns + csr.column[k]] = csr.value[k];
    for (PetscInt i = 0; i < rows * columns; i++) Expect(found[i] == dense[i], "Wrong values for\n%s", text);
    PetscCall(CsrDestroy(&csr));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestFieldsAndSymmetries(void)
{
  PetscFunctionBeginUser;
  PetscCall(ExpectMatrix(GENERAL "3 4 0\n", 3, 4, 0, (const PetscScalar[12]){0}));
  PetscCall(ExpectMatrix(GENERAL "0 0 0\n", 0, 0, 0, NULL));
  PetscCall(ExpectMatrix(GENERAL "1 2 3\n1 1 0\n1 2 4\n1 2 -4\n", 1, 2, 2, Values(0, 0)));
  PetscCall(ExpectMatrix(BANNER("coordinate integer general") "2 1 1\n2 1 -7\n", 2, 1, 1, Values(0, -7)));
  PetscCall(ExpectMatrix(BANNER("coordinate pattern general") "2 2 1\n1 2\n", 2, 2, 1, Values(0, 1, 0, 0)));
  PetscCall(ExpectMatrix(BANNER("coordinate pattern symmetric") "2 2 2\n2 1\n2 2\n", 2, 2, 3, Values(0, 1, 1, 1)));
  PetscCall(ExpectMatrix(BANNER("coordinate real symmetric") "3 3 3\n2 1 5\n2 3 6\n1 1 7\n", 3, 3, 5,
                         Values(7, 5, 0, 5, 0, 6, 0, 6, 0)));
  PetscCall(ExpectMatrix(BANNER("coordinate real skew-symmetric") "2 2 1\n2 1 5\n", 2, 2, 2, Values(0, -5, 5, 0)));
  PetscCall(ExpectMatrix(BANNER("coordinate real hermitian") "2 2 1\n2 1 5\n", 2, 2, 2, Values(0, 5, 5, 0)));
  PetscCall(ExpectMatrix(BANNER("array real general") "2 3\n1\n2\n3\n4\n5\n6\n", 2, 3, 6, Values(1, 3, 5, 2, 4, 6)));
  PetscCall(ExpectMatrix(BANNER("array integer symmetric") "3 3\n1\n2\n3\n4\n5\n6\n", 3, 3, 9,
                         Values(1, 2, 3, 2, 4, 5, 3, 5, 6)));
  PetscCall(ExpectMatrix(BANNER("array real skew-symmetric") "3 3\n1\n2\n3\n", 3, 3, 6,
                         Values(0, -1, -2, 1, 0, -3, 2, 3, 0)));
#if defined(PETSC_USE_COMPLEX)
  const PetscScalar z = PetscCMPLX(2, -3);

  PetscCall(ExpectMatrix(BANNER("coordinate complex symmetric") "2 2 1\n2 1 2 -3\n", 2, 2, 2, Values(0, z, z, 0)));
  PetscCall(
      ExpectMatrix(BANNER("coordinate complex skew-symmetric") "2 2 1\n2 1 2 -3\n", 2, 2, 2, Values(0, -z, z, 0)));
  PetscCall(
      ExpectMatrix(BANNER("array complex hermitian") "2 2\n1 0\n2 -3\n4 0\n", 2, 2, 4, Values(1, PetscConj(z), z, 4)));
#else
  Csr csr;

  ExpectError(Read(BANNER("coordinate complex general") "1 1 1\n1 1 2 0\n", &csr), PATH ":1:", "complex PETSc");
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const char *const spellings[] = {
    GENERAL "2 3 3\n1 1 1500\n1 3 -0.25\n2 2 8\n",
    GENERAL "2 3 3\n1 1 1500\n1 3 -0.25\n2 2 8",
    GENERAL "2 3 5\n2 2 5\n1 3 -.25\n1 1 1e3\n2 2 +3.\n1 1 500\n",
    GENERAL "2 3 3\n1 1 1.5D+03\n1 3 -2.5d-1\n2 2 0.8Q1\n",
    GENERAL "2 3 3\n1 1 1.5+003\n1 3 -2.5-001\n2 2 8\n",
    GENERAL "2 3 3\n1\u00a01 1500\n1 3 -0.25\n2 2 8\n",
    GENERAL "2.0 3.0 3\n1.0e+00 1.0e+00 1500\n01 03 -0.25\n2 2 8\n",
    "\xef\xbb\xbf%%MatrixMarket matrix coordinate real general\r\n%\r\n2 3 3\r\n1 1 1500\r\n1 3 -0.25\r\n2 2 8\r\n",
    "%%MatrixMarket matrix coordinate real general\r2 3 3\r1 1 1500\r1 3 -0.25\r2 2 8\r",
    "\n%%MATRIXMARKET\tMatrix  COORDINATE Double General \n\n % caf\xe9\n\t2\t3\t3\n\n 1 1  1500 % why\n1 3 -0.25\n"
    "%\n2 2 8\n\n \n",
};

static PetscErrorCode TestRefusals(void)
{
  static const char *const damaged[][3] = {
      {"", ":1:", "empty"},
      {"2 2 1\n1 1 1\n", ":1:", "banner"},
      {BANNER("coordinate real"), ":1:", "needs 5"},
      {BANNER("coordinate real lower"), ":1:", "\"lower\""},
      {BANNER("array pattern general"), ":1:", "pattern"},
      {"%%MatrixMarket vector coordinate real general\n", ":1:", "\"vector\""},
      {GENERAL "%\n", ":2:", "truncated"},
      {GENERAL "2 2\n", ":2:", "needs 3"},
      {GENERAL "-2 2 1\n", ":2:", "\"-2\""},
      {GENERAL "99999999999999999999 2 1\n", ":2:", "too large"},
      {GENERAL "2 2 1e18\n", ":2:", "too large"},
      {BANNER("array real general") "4294967296 4294967296\n", ":2:", "too large"},
      {BANNER("coordinate real symmetric") "2 3 0\n", ":2:", "square"},
      {GENERAL "2 2 2\n1 1 1\n", ":3:", "after 1 of 2"},
      {GENERAL "2 2 2\r\n1 1 1\r\n2 2", ":4:", "2 words"},
      {GENERAL "2 2 1\n1 1 1\n2 2 1\n", ":4:", "goes on"},
      {GENERAL "2 2 1\n0 1 1\n", ":3:", "row 0 is out of range: use 1 to 2"},
      {GENERAL "2 3 1\n1 4294967297 1\n", ":3:", "column 4294967297 is out of range: use 1 to 3"},
      {GENERAL "2 2 1\n1.5 1 1\n", ":3:", "whole number"},
      {GENERAL "2 2 1\n1 1 1 2\n", ":3:", "4 words"},
      {GENERAL "2 2 1\n1 1 1,5\n", ":3:", "decimal point"},
      {GENERAL "2 2 1\n1 1 1.5e\n", ":3:", "\"1.5e\""},
      {GENERAL "2 2 1\n1 1 nan\n", ":3:", "finite"},
      {GENERAL "2 2 1\n1 1 1e999\n", ":3:", "finite"},
      {BANNER("coordinate real skew-symmetric") "2 2 1\n1 1 3\n", ":3:", "diagonal"},
      {BANNER("coordinate real symmetric") "2 2 2\n2 1 3\n1 2 3\n", ":4:", "both triangles"},
  };
  char  text[4096] = GENERAL;
  FILE *file;
  long  length;
  Csr   csr;

  PetscFunctionBeginUser;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(damaged); i++)
    ExpectError(Read(damaged[i][0], &csr), PATH, damaged[i][1], damaged[i][2]);
  ExpectError(CsrReadMatrixMarket("absent.mtx", &no_demand, &csr), "absent.mtx", "No such file");
  ExpectError(CsrReadMatrixMarket(".", &no_demand, &csr), "directory");
  PetscCall(Write("wT", "\xff\xfe%\0%\0M\0", 8));
  ExpectError(CsrReadMatrixMarket(PATH, &no_demand, &csr), ":1:", "UTF-16");
  memset(text + strlen(text), '1', 2000);
  ExpectError(Read(text, &csr), ":2:", "longer");

  PetscCall(Write("w", spellings[0], strlen(spellings[0])));
  file   = fopen(PATH, "rb");
  length = (long)fread(text, 1, sizeof(text), file);
  fclose(file);
  PetscCall(Write("wT", text, (size_t)length - 4));
  ExpectError(CsrReadMatrixMarket(PATH, &no_demand, &csr), "compressed file is truncated");
  text[length - 6] ^= 1; /* in the checksum */
  PetscCall(Write("wT", text, (size_t)length));
  ExpectError(CsrReadMatrixMarket(PATH, &no_demand, &csr), "compressed file is damaged");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Whatever a file holds, it gives a well-formed matrix or a refusal of the input. */
static PetscErrorCode TestMutations(PetscInt count)
{
  static const char *const seeds[] = {BANNER("coordinate real symmetric") "3 3 3\n2 1 5\n2 3 6.5D0\n1 1 7\n",
                                      BANNER("array real skew-symmetric") "3 3\n1\n2\n3\n",
                                      BANNER("coordinate pattern general") "2 3 3\n1 1\n1 3\n2 2\n"};
  static const char        marks[] = "0112233 \n\r%.-+dx\xff";
  Random                   random  = {1};
  PetscInt                 read    = 0;

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < count; i++) {
    char           text[256];
    PetscInt       length = snprintf(text, sizeof(text), "%s", seeds[i % 3]);
    PetscErrorCode error;
    Csr            csr;

    for (PetscInt edits = 1 + RandomBelow(&random, 3); edits > 0; edits--) {
      const PetscInt at = length - 1 - RandomBelow(&random, i % 8 ? 14 : length), change = RandomBelow(&random, 3) - 1;

      memmove(text + at + 1 + change, text + at + 1, (size_t)(length - at));
      length += change;
      if (change >= 0) text[at] = marks[RandomBelow(&random, sizeof(marks))];
    }
    PetscCall(Write("wT", text, (size_t)length));
    PetscCall(StartCatchingErrors());
    error = CsrReadMatrixMarket(PATH, &no_demand, &csr);
    PetscCall(PetscPopErrorHandler());
    Expect(!error || error == PETSC_ERR_USER_INPUT, "Error %d for\n%s", (int)error, text);
    if (error) continue;
    read++;
    PetscCall(ExpectWellFormed(&csr));
    PetscCall(CsrDestroy(&csr));
  }
  Expect(read > 0 && read < count, "The mutations do not reach both outcomes");
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscInt mutations = 2000;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-mutations", &mutations, NULL));
  PetscCall(TestFieldsAndSymmetries());
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(spellings); i++)
    PetscCall(ExpectMatrix(spellings[i], 2, 3, 3, Values(1500, 0, -0.25, 0, 8, 0)));
  PetscCall(TestRefusals());
  PetscCall(TestMutations(mutations));
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    suffix: on_cpu
    output_file: ../empty.out

TEST*/
