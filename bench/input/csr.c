#include "bench/input/input.h"

#include "bench/input/memory.h"

#include <math.h>

PetscErrorCode CsrCheckSize(const char source[], CsrSize size, const Demand *demand)
{
  const double index = sizeof(PetscInt), entry = index + sizeof(PetscScalar);
  const double matrix = size.entries * entry + size.rows * index;
  /* CsrFromTriplets() holds the triplets, their grouping by column, and an index for each entry. */
  const double sorting = size.is_from_triplets ? 2 * size.entries * (entry + index) + size.columns * index : 0;
  const double use =
      size.entries * demand->entry_bytes + size.rows * demand->row_bytes + size.columns * demand->column_bytes;
  char subject[PETSC_MAX_PATH_LEN + 128];

  PetscFunctionBeginUser;
  snprintf(subject, sizeof(subject), "%s: a matrix of %.15g by %.15g with %.15g entries", source, size.rows,
           size.columns, size.entries);
  PetscCall(CheckHostMemory(subject, matrix + PetscMax(sorting, use), demand->other_ranks));
  CheckInput(PetscMax(size.entries, PetscMax(size.rows, size.columns)) < (double)PETSC_MAX_INT,
             "%s is too large: it needs a PETSc with 64-bit indices", subject);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CsrAllocate(PetscInt rows, PetscInt columns, PetscInt entries, Csr *csr)
{
  PetscFunctionBeginUser;
  *csr = (Csr){.rows = rows, .columns = columns, .entries = entries, .block_size = 1};
  PetscCall(PetscCalloc1(rows + 1, &csr->row_start));
  PetscCall(PetscMalloc1(entries, &csr->column));
  PetscCall(PetscMalloc1(entries, &csr->value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CsrDestroy(Csr *csr)
{
  PetscFunctionBeginUser;
  PetscCall(PetscFree(csr->row_start));
  PetscCall(PetscFree(csr->column));
  PetscCall(PetscFree(csr->value));
  PetscCall(PetscFree(csr->coordinates));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TripletsAllocate(PetscInt capacity, Triplets *triplets)
{
  PetscFunctionBeginUser;
  triplets->count = 0;
  PetscCall(PetscMalloc1(capacity, &triplets->row));
  PetscCall(PetscMalloc1(capacity, &triplets->column));
  PetscCall(PetscMalloc1(capacity, &triplets->value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void TripletsAppend(Triplets *triplets, PetscInt row, PetscInt column, PetscScalar value)
{
  triplets->row[triplets->count]     = row;
  triplets->column[triplets->count]  = column;
  triplets->value[triplets->count++] = value;
}

PetscErrorCode TripletsDestroy(Triplets *triplets)
{
  PetscFunctionBeginUser;
  PetscCall(PetscFree(triplets->row));
  PetscCall(PetscFree(triplets->column));
  PetscCall(PetscFree(triplets->value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A counting sort, which keeps each row's entries in their given order. */
static void GroupByRow(const Triplets *triplets, Csr *csr)
{
  for (PetscInt k = 0; k < triplets->count; k++) csr->row_start[triplets->row[k]]++;
  for (PetscInt row = 0; row < csr->rows; row++) csr->row_start[row + 1] += csr->row_start[row];
  for (PetscInt k = triplets->count - 1; k >= 0; k--) {
    const PetscInt place = --csr->row_start[triplets->row[k]];

    csr->column[place] = triplets->column[k];
    csr->value[place]  = triplets->value[k];
  }
}

static void AddUpDuplicates(Csr *csr)
{
  PetscInt kept = 0;

  for (PetscInt row = 0; row < csr->rows; row++) {
    const PetscInt first = csr->row_start[row], end = csr->row_start[row + 1];

    csr->row_start[row] = kept;
    for (PetscInt k = first; k < end; k++) {
      if (k > first && csr->column[k] == csr->column[kept - 1]) csr->value[kept - 1] += csr->value[k];
      else {
        csr->column[kept]  = csr->column[k];
        csr->value[kept++] = csr->value[k];
      }
    }
  }
  csr->row_start[csr->rows] = csr->entries = kept;
}

/* Transposing the entries grouped by column sorts each row. */
PetscErrorCode CsrFromTriplets(PetscInt rows, PetscInt columns, const Triplets *triplets, Csr *csr)
{
  const Triplets swapped = {triplets->count, triplets->column, triplets->row, triplets->value};
  Csr            by_column;

  PetscFunctionBeginUser;
  PetscCall(CsrAllocate(columns, rows, triplets->count, &by_column));
  GroupByRow(&swapped, &by_column);
  PetscCall(CsrTranspose(&by_column, csr));
  PetscCall(CsrDestroy(&by_column));
  AddUpDuplicates(csr);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CsrTranspose(const Csr *csr, Csr *transpose)
{
  Triplets swapped = {.count = csr->entries, .row = csr->column, .value = csr->value};

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(csr->entries, &swapped.column));
  for (PetscInt row = 0; row < csr->rows; row++)
    for (PetscInt k = csr->row_start[row]; k < csr->row_start[row + 1]; k++) swapped.column[k] = row;
  PetscCall(CsrAllocate(csr->columns, csr->rows, csr->entries, transpose));
  GroupByRow(&swapped, transpose);
  transpose->block_size = csr->block_size;
  PetscCall(PetscFree(swapped.column));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscScalar MultiplyRow(const Csr *csr, PetscInt row, const PetscScalar x[])
{
  PetscScalar sum = 0;

  for (PetscInt k = csr->row_start[row]; k < csr->row_start[row + 1]; k++) sum += csr->value[k] * x[csr->column[k]];
  return sum;
}

void CsrMultiply(const Csr *csr, const PetscScalar x[], PetscScalar y[])
{
  for (PetscInt row = 0; row < csr->rows; row++) y[row] = MultiplyRow(csr, row, x);
}

double CsrRelativeResidual(const Csr *csr, const PetscScalar b[], const PetscScalar x[])
{
  double residual = 0, right = 0;

  for (PetscInt row = 0; row < csr->rows; row++) {
    const PetscScalar difference = b[row] - MultiplyRow(csr, row, x);

    residual += PetscSqr((double)PetscAbsScalar(difference));
    right += PetscSqr((double)PetscAbsScalar(b[row]));
  }
  return right > 0 ? sqrt(residual / right) : 0;
}

double CsrBytes(const Csr *csr)
{
  return (double)csr->entries * (sizeof(PetscInt) + sizeof(PetscScalar)) + (csr->rows + 1.0) * sizeof(PetscInt);
}

double CsrPaddedEntries(const Csr *csr, PetscInt slice_height)
{
  double entries = 0;

  for (PetscInt64 first = 0; first < csr->rows; first += slice_height) {
    PetscInt width = 0;

    for (PetscInt64 row = first; row < PetscMin(first + slice_height, csr->rows); row++)
      width = PetscMax(width, csr->row_start[row + 1] - csr->row_start[row]);
    entries += (double)width * slice_height;
  }
  return entries;
}
