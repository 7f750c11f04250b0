/* Reads the matrices that MatView() writes in PETSc's binary format. MatLoad() trusts a file's sizes and indices. */
#include "bench/input/input.h"

#include <string.h>
#include <sys/stat.h>

/* The bytes of an index in the file: 4 or 8, or 0 if it holds no binary matrix. */
static size_t IndexBytes(const char path[])
{
  static const unsigned char mark[8] = {
      0, 0, 0, 0, 0, MAT_FILE_CLASSID >> 16, MAT_FILE_CLASSID >> 8 & 0xff, MAT_FILE_CLASSID & 0xff};
  unsigned char start[8] = {0};
  struct stat   status;
  /* A pipe cannot be read twice. */
  FILE        *file   = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
  const size_t length = file ? fread(start, 1, sizeof(start), file) : 0;

  if (file) fclose(file);
  if (length < sizeof(start)) return 0;
  return !memcmp(start, mark + 4, 4) ? 4 : !memcmp(start, mark, 8) ? 8 : 0;
}

PetscBool IsPetscBinaryMatrix(const char path[])
{
  return (PetscBool)(IndexBytes(path) != 0);
}

static PetscErrorCode ReadHeader(const char path[], int file, PetscInt *rows, PetscInt *columns, PetscInt *entries)
{
  PetscInt    header[4], rest[1] = {0};
  struct stat status;
  double      bytes;

  PetscFunctionBeginUser;
  CheckInput(IndexBytes(path) == sizeof(PetscInt), "%s has %zu-bit indices, and this PETSc has %zu-bit ones", path,
             8 * IndexBytes(path), 8 * sizeof(PetscInt));
  CheckInput(!fstat(file, &status) && (size_t)status.st_size >= sizeof(header), "%s is truncated", path);
  PetscCall(PetscBinaryRead(file, header, 4, NULL, PETSC_INT));
  *rows = header[1], *columns = header[2], *entries = header[3];
  CheckInput(*rows >= 0 && *columns >= 0 && *entries >= 0, "%s is damaged, or holds a dense matrix", path);
  bytes = (4.0 + *rows + *entries) * sizeof(PetscInt) + (double)*entries * sizeof(PetscScalar);
  CheckInput(status.st_size >= bytes, "%s is truncated, or its values are of a smaller type than this PETSc's", path);
  /* The file does not say its scalar type, but whatever follows the matrix must be another of PETSc's objects. */
  if (status.st_size > bytes) {
    off_t offset;

    PetscCall(PetscBinarySeek(file, (off_t)bytes, PETSC_BINARY_SEEK_SET, &offset));
    if (status.st_size >= bytes + sizeof(rest)) PetscCall(PetscBinaryRead(file, rest, 1, NULL, PETSC_INT));
    CheckInput(rest[0] >= PETSC_SMALLEST_CLASSID && rest[0] < PETSC_SMALLEST_CLASSID + 100,
               "%s is damaged, or its values are complex or of a higher precision than this PETSc's", path);
    PetscCall(PetscBinarySeek(file, sizeof(header), PETSC_BINARY_SEEK_SET, &offset));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadTriplets(const char path[], int file, PetscInt rows, PetscInt columns, Triplets *triplets)
{
  PetscInt lengths[1024], next = 0;

  PetscFunctionBeginUser;
  for (PetscInt row = 0; row < rows; row++) {
    const PetscInt batch = PETSC_STATIC_ARRAY_LENGTH(lengths);

    if (row % batch == 0) PetscCall(PetscBinaryRead(file, lengths, PetscMin(batch, rows - row), NULL, PETSC_INT));
    CheckInput(lengths[row % batch] >= 0 && lengths[row % batch] <= triplets->count - next,
               "%s is damaged: the length of row %" PetscInt_FMT " is out of range", path, row);
    for (PetscInt i = 0; i < lengths[row % batch]; i++) triplets->row[next++] = row;
  }
  CheckInput(next == triplets->count, "%s is damaged: its rows hold fewer entries than its header says", path);
  PetscCall(PetscBinaryRead(file, triplets->column, next, NULL, PETSC_INT));
  PetscCall(PetscBinaryRead(file, triplets->value, next, NULL, PETSC_SCALAR));
  for (PetscInt k = 0; k < next; k++) {
    CheckInput(triplets->column[k] >= 0 && triplets->column[k] < columns,
               "%s is damaged: a column of row %" PetscInt_FMT " is out of range", path, triplets->row[k]);
    CheckInput(!PetscIsInfOrNanScalar(triplets->value[k]),
               "%s: a value of row %" PetscInt_FMT " is not a finite number", path, triplets->row[k]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Read(const char path[], int file, const Demand *demand, Triplets *triplets, Csr *csr)
{
  PetscInt rows = 0, columns = 0, entries = 0;

  PetscFunctionBeginUser;
  PetscCall(ReadHeader(path, file, &rows, &columns, &entries));
  PetscCall(CsrCheckSize(path, (CsrSize){rows, columns, entries, PETSC_TRUE}, demand));
  PetscCall(TripletsAllocate(entries, triplets));
  triplets->count = entries;
  PetscCall(ReadTriplets(path, file, rows, columns, triplets));
  PetscCall(CsrFromTriplets(rows, columns, triplets, csr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CsrReadPetscBinary(const char path[], const Demand *demand, Csr *csr)
{
  Triplets       triplets = {0};
  PetscErrorCode outcome;
  int            file;

  PetscFunctionBeginUser;
  PetscCall(PetscBinaryOpen(path, FILE_MODE_READ, &file));
  outcome = Read(path, file, demand, &triplets, csr);
  PetscCall(PetscBinaryClose(file));
  PetscCall(TripletsDestroy(&triplets));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}
