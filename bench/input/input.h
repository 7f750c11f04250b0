/* The matrices that sellhip-bench measures: generated, or read from a file. Each rank holds all of one. */
#pragma once

#include "sys/versions.h"

#include <petscmat.h>
#include <stdint.h>

/* Compressed sparse rows, with sorted and distinct columns. */
typedef struct {
  PetscInt     rows, columns, entries, block_size;
  PetscInt    *row_start, *column;
  PetscScalar *value;
  PetscScalar *coordinates; /* by row, of a solid whose unknowns are displacements; else NULL */
} Csr;

/* Entries in any order. Those at one place add up. */
typedef struct {
  PetscInt     count;
  PetscInt    *row, *column;
  PetscScalar *value;
} Triplets;

/* The memory that a rank will want beside the matrix once it has it, so that one too large is refused unread. */
typedef struct {
  double entry_bytes, row_bytes, column_bytes;
  int    other_ranks; /* on the same machine */
} Demand;

/* A mistake of the user's, which sellhip-bench reports in one line. */
#define CheckInput(condition, ...) PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_USER_INPUT, __VA_ARGS__)

/* `name` is a generator, a file, or NAME×ENTRIES. A file may also be `folder`/NAME.mtx or `folder`/NAME.mtx.gz. */
PetscErrorCode CsrLoad(const char name[], const char folder[], const Demand *demand, Csr *csr);
/* Whether `name` needs a file that is not there. */
PetscBool CsrFileIsMissing(const char name[], const char folder[]);

PetscErrorCode CsrReadMatrixMarket(const char path[], const Demand *demand, Csr *csr);
PetscBool      IsPetscBinaryMatrix(const char path[]);
PetscErrorCode CsrReadPetscBinary(const char path[], const Demand *demand, Csr *csr);

PetscBool      IsGeneratorName(const char name[]);
PetscErrorCode CsrGenerate(const char name[], const Demand *demand, Csr *csr);
/* Repeats `tile` along the diagonal, to about `entries` entries. `name` is for messages. */
PetscErrorCode CsrTile(const char name[], const Csr *tile, double entries, const Demand *demand, Csr *csr);

/* Sizes are doubles so that absurd ones do not wrap. */
typedef struct {
  double    rows, columns, entries;
  PetscBool is_from_triplets;
} CsrSize;

/* Refuses a matrix that is too large for the memory or for PETSc's indices. `source` opens the message. */
PetscErrorCode CsrCheckSize(const char source[], CsrSize size, const Demand *demand);
PetscErrorCode CsrAllocate(PetscInt rows, PetscInt columns, PetscInt entries, Csr *csr);
PetscErrorCode CsrDestroy(Csr *csr);
PetscErrorCode CsrFromTriplets(PetscInt rows, PetscInt columns, const Triplets *triplets, Csr *csr);
PetscErrorCode CsrTranspose(const Csr *csr, Csr *transpose);
/* y = A x, by the plainest loop, to check others against. */
void CsrMultiply(const Csr *csr, const PetscScalar x[], PetscScalar y[]);
/* |b - A x| / |b|, likewise. */
double CsrRelativeResidual(const Csr *csr, const PetscScalar b[], const PetscScalar x[]);
double CsrBytes(const Csr *csr);
/* The entries, padding included, of plain sliced ELLPACK. */
double CsrPaddedEntries(const Csr *csr, PetscInt slice_height);

PetscErrorCode TripletsAllocate(PetscInt capacity, Triplets *triplets);
void           TripletsAppend(Triplets *triplets, PetscInt row, PetscInt column, PetscScalar value);
PetscErrorCode TripletsDestroy(Triplets *triplets);

#define RANDOM_INCREMENT 0x9e3779b97f4a7c15u

/* The SplitMix64 generator's next output in this state: the same on every platform. */
static inline uint64_t HashBits(uint64_t state)
{
  uint64_t bits = state + RANDOM_INCREMENT;

  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
  return bits ^ bits >> 31;
}

/* From 0 to 1. */
static inline double HashFraction(uint64_t state)
{
  return (double)(int64_t)(HashBits(state) >> 11) * 0x1p-53;
}

/* That generator's output number `key`, free to take in any order. */
static inline uint64_t RandomBits(uint64_t key)
{
  return HashBits(key * RANDOM_INCREMENT);
}

static inline double RandomFraction(uint64_t key)
{
  return HashFraction(key * RANDOM_INCREMENT);
}

/* From -1 to 1, in the imaginary part too if PETSc has one. */
static inline PetscScalar RandomScalar(uint64_t key)
{
#if defined(PETSC_USE_COMPLEX)
  return PetscCMPLX(2 * RandomFraction(key) - 1, 2 * RandomFraction(~key) - 1);
#else
  return 2 * RandomFraction(key) - 1;
#endif
}
