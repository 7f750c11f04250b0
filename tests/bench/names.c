static const char help[] = "Generators, tilings and PETSc's binary files give the matrices that their names promise.\n";

#include "check.h"

#include "bench/input/input.h"

#include <petscksp.h>

#include <unistd.h>

#define BINARY "matrix.petsc"

static const Demand no_demand;

/* PETSc copies the entries one by one, so it also proves them in range and distinct. */
static PetscErrorCode Load(const char name[], Mat *A)
{
  MatInfo info;
  Csr     csr;

  PetscFunctionBeginUser;
  PetscCall(CsrLoad(name, ".", &no_demand, &csr));
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, csr.rows, csr.columns, 0, NULL, A));
  PetscCall(MatSeqAIJSetPreallocationCSR(*A, csr.row_start, csr.column, csr.value));
  PetscCall(MatGetInfo(*A, MAT_LOCAL, &info));
  Expect(info.nz_used == csr.entries, "%s repeats a column", name);
  for (PetscInt row = 0; row < csr.rows; row++)
    for (PetscInt k = csr.row_start[row] + 1; k < csr.row_start[row + 1]; k++)
      Expect(csr.column[k - 1] < csr.column[k], "%s is unsorted", name);
  PetscCall(CsrDestroy(&csr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectPositiveDefinite(const char name[], PetscInt rows, PetscInt entries, PetscReal asymmetry)
{
  MatInfo       info;
  MatFactorInfo settings;
  PetscBool     symmetric;
  PetscInt      positive = 0;
  Mat           A, factor;
  IS            order, same;

  PetscFunctionBeginUser;
  PetscCall(Load(name, &A));
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  Expect(info.nz_used == entries, "%s has %g entries", name, info.nz_used);
  PetscCall(MatIsSymmetric(A, asymmetry, &symmetric));
  Expect(symmetric, "%s is not symmetric", name);
  PetscCall(MatFactorInfoInitialize(&settings));
  settings.fill = 5;
  PetscCall(MatGetOrdering(A, MATORDERINGNATURAL, &order, &same));
  PetscCall(MatGetFactor(A, MATSOLVERPETSC, MAT_FACTOR_CHOLESKY, &factor));
  PetscCall(MatCholeskyFactorSymbolic(factor, A, order, &settings));
  PetscCall(MatCholeskyFactorNumeric(factor, A, &settings));
  PetscCall(MatGetInertia(factor, NULL, NULL, &positive));
  Expect(positive == rows, "%s has %" PetscInt_FMT " positive eigenvalues", name, positive);
  PetscCall(ISDestroy(&order));
  PetscCall(ISDestroy(&same));
  PetscCall(MatDestroy(&factor));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The sum weighs each entry by its place. The expected ones are those of a separate program for the definitions. */
static PetscErrorCode ExpectChecksum(const char name[], double expected)
{
  double sum = 0;
  Csr    csr;

  PetscFunctionBeginUser;
  PetscCall(CsrLoad(name, ".", &no_demand, &csr));
  for (PetscInt row = 0; row < csr.rows; row++)
    for (PetscInt k = csr.row_start[row]; k < csr.row_start[row + 1]; k++)
      sum += PetscAbsScalar(csr.value[k]) * (double)(1 + (row + 2 * csr.column[k]) % 7);
  Expect(fabs(sum / expected - 1) < 1000 * PETSC_MACHINE_EPSILON, "%s has the checksum %.15g", name, sum);
  PetscCall(CsrDestroy(&csr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A rotation about the z axis strains nothing, away from the fixed face. */
static PetscErrorCode TestCoordinates(void)
{
  enum { ROWS = 3 * 4 * 4 * 4 };
  PetscScalar rotation[ROWS] = {0}, force[ROWS];
  Csr         csr;

  PetscFunctionBeginUser;
  PetscCall(CsrLoad("elasticity:4", ".", &no_demand, &csr));
  Expect(csr.block_size == 3 && csr.coordinates[ROWS - 1] == 3, "The solid has another shape");
  for (int row = 0; row < ROWS; row += 3) {
    rotation[row]     = -csr.coordinates[row + 1];
    rotation[row + 1] = csr.coordinates[row];
  }
  CsrMultiply(&csr, rotation, force);
  for (int row = 0; row < ROWS; row++)
    Expect(row / 3 % 4 < 2 || PetscAbsScalar(force[row]) < 100 * PETSC_MACHINE_EPSILON, "A rotation strains row %d",
           row);
  PetscCall(CsrDestroy(&csr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestBand(void)
{
  PetscInt shortest = PETSC_MAX_INT, longest = 0, farthest = 0;
  Csr      csr;
  Mat      A;

  PetscFunctionBeginUser;
  PetscCall(CsrLoad("band:500:3:9:20", ".", &no_demand, &csr));
  for (PetscInt row = 0; row < csr.rows; row++) {
    shortest = PetscMin(shortest, csr.row_start[row + 1] - csr.row_start[row]);
    longest  = PetscMax(longest, csr.row_start[row + 1] - csr.row_start[row]);
    for (PetscInt k = csr.row_start[row]; k < csr.row_start[row + 1]; k++)
      farthest = PetscMax(farthest, PetscAbsInt(csr.column[k] - row));
  }
  Expect(csr.rows == 500 && shortest == 3 && longest == 9 && farthest == 20, "The band has another shape");
  PetscCall(CsrDestroy(&csr));
  PetscCall(Load("band:20:0:50:4", &A)); /* more entries than the band has room for */
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A row is empty with the chance (1 - p)^edges, where p = .76^(10 - k) .24^k for k ones among its 10 bits. */
static PetscErrorCode TestRmat(void)
{
  double   expected = 0, rows_with_k_ones = 1;
  PetscInt empty = 0;
  Csr      csr;

  PetscFunctionBeginUser;
  for (int k = 0; k <= 10; rows_with_k_ones *= (10.0 - k) / (k + 1), k++)
    expected += rows_with_k_ones * pow(1 - pow(0.76, 10 - k) * pow(0.24, k), 8 * 1024);
  PetscCall(CsrLoad("rmat:10:8", ".", &no_demand, &csr));
  for (PetscInt row = 0; row < csr.rows; row++) empty += csr.row_start[row] == csr.row_start[row + 1];
  Expect(csr.rows == 1024 && csr.entries > 6000 && csr.entries <= 8192, "The graph has another size");
  Expect(fabs(empty - expected) < 0.1 * expected, "%" PetscInt_FMT " empty rows, not about %g", empty, expected);
  PetscCall(CsrDestroy(&csr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Overwrite(PetscInt position, PetscInt value)
{
  FILE *file = fopen(BINARY, "r+b");

  PetscFunctionBeginUser;
  if (!PetscBinaryBigEndian()) PetscCall(PetscByteSwap(&value, PETSC_INT, 1));
  Expect(file && !fseek(file, position * (long)sizeof(value), SEEK_SET) && fwrite(&value, sizeof(value), 1, file) &&
             !fclose(file),
         "Cannot write " BINARY);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestBinary(void)
{
  PetscViewer viewer;
  PetscBool   equal;
  Mat         A, B;
  Vec         b;
  Csr         csr;

  PetscFunctionBeginUser;
  PetscCall(Load("band:1500:1:5:30", &A));
  PetscCall(MatCreateVecs(A, NULL, &b));
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_SELF, BINARY, FILE_MODE_WRITE, &viewer));
  PetscCall(MatView(A, viewer));
  PetscCall(VecView(b, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscCall(Load(BINARY, &B));
  PetscCall(MatEqual(A, B, &equal));
  Expect(equal, "The binary file gives another matrix");
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&B));
  PetscCall(VecDestroy(&b));

  PetscCall(Overwrite(4 + 1500, 1500));
  ExpectError(CsrLoad(BINARY, ".", &no_demand, &csr), BINARY, "a column of row 0");
  PetscCall(Overwrite(4 + 7, -1));
  ExpectError(CsrLoad(BINARY, ".", &no_demand, &csr), BINARY, "length of row 7");
  Expect(!truncate(BINARY, 1000), "Cannot truncate " BINARY);
  ExpectError(CsrLoad(BINARY, ".", &no_demand, &csr), BINARY, "truncated");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestTiledFile(void)
{
  FILE *file = fopen("box2x3.mtx", "w");
  Csr   csr;

  PetscFunctionBeginUser;
  fputs("%%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 3\n2 1\n", file);
  fclose(file);
  PetscCall(CsrLoad("box2x3", ".", &no_demand, &csr));
  Expect(csr.rows == 2 && csr.columns == 3, "A name that ends like a tiling was tiled");
  PetscCall(CsrDestroy(&csr));
  PetscCall(CsrLoad("box2x3×1e1", ".", &no_demand, &csr));
  Expect(csr.rows == 10 && csr.columns == 15 && csr.entries == 10 && csr.column[8] == 14 && csr.column[9] == 12,
         "The tiles do not lie along the diagonal");
  Expect(csr.value[0] != csr.value[2], "The tiles have the same values");
  PetscCall(CsrDestroy(&csr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  static const char *const refused[][2] = {{"grid:3:3:0", "grid:N:DIM:BOX:DOF"},
                                           {"grid:3:3:0:1:1", "form"},
                                           {"grid:2.5:3:0:1", "whole"},
                                           {"grid:3:4:0:1", "DIM is 1 to 3"},
                                           {"grid:1e9:3:1:1", "memory"},
                                           {"band:9:5:4:3", "LO at most HI"},
                                           {"rmat:-1:2", "rmat:S:D"},
                                           {"rmat:5000:0", "memory"},
                                           {"diffusion:2.5:1:0", "whole N"},
                                           {"diffusion:4:-1:0", "diffusion:N:EPS:DECADES"},
                                           {"diffusion:4:1:400", "DECADES at most"},
                                           {"mesh:1", "at least 2"},
                                           {"mesh:1e7", "memory"},
                                           {"elasticity:1", "at least 2"},
                                           {"elasticity:1e7", "memory"},
                                           {"grid:2:1:0:1x1e30", "memory"},
                                           {"absentx1e5", "no such file"}};
  Csr                      csr;

  PetscCall(StartTest(&argc, &argv, help));
  PetscCall(ExpectPositiveDefinite("grid:1:3:1:1", 1, 1, 0));
  PetscCall(ExpectPositiveDefinite("grid:5:1:0:1", 5, 13, 0));
  PetscCall(ExpectPositiveDefinite("grid:4:2:0:1", 16, 64, 0));
  PetscCall(ExpectPositiveDefinite("grid:4:3:0:2", 128, 1408, 0));
  PetscCall(ExpectPositiveDefinite("grid:3:3:1:3", 81, 3087, 0));
  PetscCall(ExpectPositiveDefinite("grid:4:2:0:1x190", 48, 192, 0));
  PetscCall(ExpectPositiveDefinite("diffusion:1:1:0", 1, 1, 0));
  PetscCall(ExpectPositiveDefinite("diffusion:9:1e-3:2.5", 729, 4617, 1000 * PETSC_MACHINE_EPSILON));
  PetscCall(ExpectPositiveDefinite("mesh:2", 8, 46, 0));
  PetscCall(ExpectPositiveDefinite("mesh:9", 729, 9097, 0));
  PetscCall(ExpectPositiveDefinite("elasticity:4", 192, 9000, PETSC_MACHINE_EPSILON));
  PetscCall(ExpectChecksum("diffusion:10:0.01:3", 3890224.92373966));
  PetscCall(ExpectChecksum("mesh:9", 18369.7025810514));
  PetscCall(ExpectChecksum("elasticity:4", 2092.57799145302));
  PetscCall(TestCoordinates());
  PetscCall(TestBand());
  PetscCall(TestRmat());
  PetscCall(TestBinary());
  PetscCall(TestTiledFile());
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(refused); i++)
    ExpectError(CsrLoad(refused[i][0], ".", &no_demand, &csr), refused[i][0], refused[i][1]);
  PetscCall(FinishTest());
  return 0;
}

/*TEST

  test:
    suffix: on_cpu
    output_file: ../empty.out

TEST*/
