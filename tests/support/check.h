/* Assertions for the test programs, which are silent when right and end in a PETSc error when not. */
#pragma once

#include <sellhip.h>

#include "sys/versions.h"

#define Expect(condition, ...) PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_PLIB, __VA_ARGS__)

/* `call` must fail, with a message that holds each of the strings after it. */
#define ExpectError(call, ...) \
  do { \
    PetscErrorCode error_; \
    PetscCall(StartCatchingErrors()); \
    error_ = (call); \
    PetscCall(CheckCaughtError(error_, #call, (const char *const[]){__VA_ARGS__, NULL})); \
  } while (0)

PetscErrorCode StartCatchingErrors(void);
PetscErrorCode CheckCaughtError(PetscErrorCode error, const char call[], const char *const words[]);

/* PetscInitialize() and SellHipRegisterAll(). */
PetscErrorCode StartTest(int *argc, char ***argv, const char help[]);
/* PetscFinalize(), after checking that no device memory is still in use. */
PetscErrorCode FinishTest(void);

/* Has tests/run report this run as skipped, unless it fails. */
PetscErrorCode Skip(const char reason[]);

PetscInt64 Counter(SellHipCounter counter);
PetscInt64 Transfers(void);               /* uploads and downloads */
PetscInt   EventCount(const char name[]); /* in the main stage of the log */
PetscBool  DeviceIs(const char name[]);

/* The vectors agree to rounding, relative to the largest entry of `expected`. NaN agrees with nothing. */
PetscErrorCode ExpectClose(Vec actual, Vec expected, const char what[]);
/* The vector has exactly these values, indexed globally. */
PetscErrorCode ExpectValues(Vec actual, const PetscScalar expected[], const char what[]);

/* A fixed sequence for each seed, on every platform. */
typedef struct {
  uint64_t state;
} Random;

PetscInt RandomBelow(Random *random, PetscInt limit);
/* A small multiple of 1/4, with an imaginary part if PETSc has one, so that sums of products are exact in any order. */
PetscScalar    RandomExactScalar(Random *random);
PetscErrorCode FillExact(Vec vector, uint64_t seed);
