/* Matrices for the tests, and comparisons of a sellhip matrix with an aij twin. */
#pragma once

#include "check.h"

#define SCALARS(...) ((const PetscScalar[]){__VA_ARGS__})

/* A matrix that takes entries anywhere. Local sizes may be PETSC_DECIDE. */
PetscErrorCode CreateMatrix(MatType type, PetscInt m, PetscInt n, PetscInt M, PetscInt N, PetscInt row_length, Mat *A);
PetscErrorCode Assemble(Mat A);
/* tridiag(-1, 2, -1), with m local rows. */
PetscErrorCode CreateTridiagonal(MatType type, PetscInt m, PetscInt M, Mat *A);
PetscErrorCode FillTridiagonal(Mat A);
/* An aij matrix with exact values, and stretches of each kind of row that the layout tells apart: empty, ragged,
   of a stencil, in blocks, with far columns, and long. */
PetscErrorCode CreateRagged(PetscInt M, PetscInt N, uint64_t seed, Mat *A);
/* A sellhip and an aij matrix with the same ragged entries and a strong diagonal, which take entries anywhere. */
PetscErrorCode CreateTwins(PetscInt N, Mat *A, Mat *twin);

/* All six products of A, also in place, agree with those of the aij matrix `twin`, and each launches a kernel. */
PetscErrorCode ExpectSameProducts(Mat A, Mat twin, const char what[]);
/* A, and its blocks if it has any, are of our type. */
PetscErrorCode ExpectSellHip(Mat A, const char what[]);
/* What MatView() prints as ascii_info on the first rank. */
PetscErrorCode ViewInfo(Mat A, char text[], size_t size);
/* Gives A the options in `format` through MatSetFromOptions(), and takes them out of the database again. */
PetscErrorCode SetMatOptions(Mat A, const char format[], ...) __attribute__((format(printf, 2, 3)));

/* Sets a vector from values that are indexed globally. */
PetscErrorCode SetValues(Vec vector, const PetscScalar values[]);
/* A is of our type, and turns x, or ones if that is NULL, into exactly `expected`, though y is NaN beforehand. */
PetscErrorCode ExpectProduct(PetscErrorCode (*multiply)(Mat, Vec, Vec), Mat A, const PetscScalar x[],
                             const PetscScalar expected[], const char what[]);
/* Whether this processor and scalar type have the kernel that -mat_sell_spmv_cpu_kernel names. */
PetscBool CpuHas(const char kernel[]);
/* Runs `test` with the automatic choice, and with the option for each other kernel of the device in the database. */
PetscErrorCode WithEachKernel(PetscErrorCode (*test)(void));
