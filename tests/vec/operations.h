/* One call of each Vec operation, to be made alike on sellhip vectors and on their host twins. */
#pragma once

#include "check.h"

#include <petsc/private/petscimpl.h>

/* Longer than a kernel's list. */
enum { LONGEST_LIST = 41 };

typedef struct {
  Vec         w, x, y; /* distinct; only w is written, except by a swap with x */
  PetscScalar a, b, c;
  PetscInt    count; /* of a list, which alternates between x and y */
  PetscScalar results[LONGEST_LIST];
} Call;

/* Those before FIRST_HOST_OPERATION run on the device. Those from FIRST_ROUNDING_OPERATION up to there may round. */
// clang-format off
#define OPERATIONS(X) \
  X(SET) X(COPY) X(SWAP) X(SCALE) X(SHIFT) X(AXPY) X(AYPX) X(WAXPY) X(AXPBY) X(AXPBYPCZ) X(MAXPY) X(MAXPBY) \
  X(MULTIPLY) X(SQUARE_IN_PLACE) X(POINTWISE_MAX) X(POINTWISE_MIN) X(CONJUGATE) X(DOT) X(TDOT) X(MDOT) X(MTDOT) \
  X(DOT_NORM) X(NORMS) X(SPLIT_REDUCTIONS) X(SUM) X(EXTREMES) X(MAX_QUOTIENT) X(LOCAL_VECTORS) X(DIVIDE) \
  X(RECIPROCAL) X(POINTWISE_MAX_ABS) X(ABS) X(SQRT_ABS) X(NORMALIZE) X(READ_ARRAY) X(UPDATE_ARRAY) X(WRITE_ARRAY) \
  X(WORK_WHILE_ARRAY_IS_OUT) X(SET_VALUES) X(PLACE_ARRAY) X(REPLACE_ARRAY) X(CONTIGUOUS_SUBVECTOR) \
  X(SCATTERED_SUBVECTOR) X(HOST_LOCAL_VECTOR) X(SCATTER) X(DUPLICATE) X(SET_SAME_TYPE) X(BIND)
// clang-format on

#define AS_ENUM(name)   OP_##name,
#define AS_STRING(name) #name,

typedef enum {
  OPERATIONS(AS_ENUM) OPERATION_COUNT,
  FIRST_ROUNDING_OPERATION = OP_DIVIDE,
  FIRST_HOST_OPERATION     = OP_READ_ARRAY
} Operation;

static const char *const operation_names[] = {OPERATIONS(AS_STRING)};

static PetscErrorCode UseList(Operation operation, Call *call)
{
  Vec         list[LONGEST_LIST];
  PetscScalar factors[LONGEST_LIST];

  PetscFunctionBeginUser;
  for (PetscInt j = 0; j < call->count; j++) {
    list[j]    = j % 3 == 1 ? call->y : call->x;
    factors[j] = call->a + (PetscReal)(j % 5);
  }
  if (operation == OP_MDOT) PetscCall(VecMDot(call->w, call->count, list, call->results));
  else if (operation == OP_MTDOT) PetscCall(VecMTDot(call->w, call->count, list, call->results));
#if PETSC_VERSION_GE(3, 20, 0)
  else if (operation == OP_MAXPBY) PetscCall(VecMAXPBY(call->w, call->count, factors, call->b, list));
#endif
  else PetscCall(VecMAXPY(call->w, call->count, factors, list));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* From 3.19.0 to 3.23.0, PETSc's own vectors give each rank its own maximum. */
static PetscErrorCode MaxQuotient(Vec x, Vec y, PetscReal *largest)
{
  PetscBool is_petscs;

  PetscFunctionBeginUser;
  PetscCall(VecMaxPointwiseDivide(x, y, largest));
  PetscCall(PetscObjectTypeCompare((PetscObject)x, VECMPI, &is_petscs));
  if (is_petscs) PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, largest, 1, MPIU_REAL, MPIU_MAX, PETSC_COMM_WORLD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Measure(Operation operation, Call *call)
{
  PetscReal reals[5]   = {0};
  PetscInt  indices[2] = {0};

  PetscFunctionBeginUser;
  /* Or PETSc might remember the norms. */
  PetscCall(PetscObjectStateIncrease((PetscObject)call->x));
  if (operation == OP_NORMS) {
    PetscCall(VecNorm(call->x, NORM_1, &reals[0]));
    PetscCall(VecNorm(call->x, NORM_2, &reals[1]));
    PetscCall(VecNorm(call->x, NORM_INFINITY, &reals[2]));
    PetscCall(VecNorm(call->x, NORM_1_AND_2, &reals[3]));
  } else if (operation == OP_SPLIT_REDUCTIONS) {
    PetscCall(VecNormBegin(call->x, NORM_2, &reals[0]));
    PetscCall(VecDotBegin(call->x, call->y, &call->results[7]));
    PetscCall(VecMDotBegin(call->x, 2, (Vec[]){call->y, call->w}, &call->results[8]));
    PetscCall(VecNormEnd(call->x, NORM_2, &reals[0]));
    PetscCall(VecDotEnd(call->x, call->y, &call->results[7]));
    PetscCall(VecMDotEnd(call->x, 2, (Vec[]){call->y, call->w}, &call->results[8]));
  } else if (operation == OP_EXTREMES) {
    PetscCall(VecMax(call->x, &indices[0], &reals[0]));
    PetscCall(VecMin(call->x, &indices[1], &reals[1]));
    PetscCall(VecMax(call->x, NULL, &reals[2]));
    PetscCall(VecMin(call->x, NULL, &reals[3]));
  } else if (operation == OP_DOT_NORM) PetscCall(VecDotNorm2(call->x, call->y, &call->results[7], &reals[0]));
  else PetscCall(MaxQuotient(call->x, call->y, &reals[0]));
  for (int i = 0; i < 5; i++) call->results[i] = reals[i];
  for (int i = 0; i < 2; i++) call->results[5 + i] = (PetscReal)indices[i];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UseLocalVectors(PetscBool on_host, Call *call)
{
  Vec      x, w;
  PetscInt n;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(call->x, &n));
  if (on_host) PetscCall(VecCreateSeq(PETSC_COMM_SELF, n, &x));
  else PetscCall(VecCreateLocalVector(call->x, &x));
  PetscCall(VecDuplicate(x, &w));
  PetscCall(VecGetLocalVectorRead(call->x, x));
  PetscCall(VecGetLocalVector(call->w, w));
  PetscCall(VecAXPY(w, call->a, x));
  PetscCall(VecDot(w, x, call->results));
  PetscCall(VecRestoreLocalVector(call->w, w));
  PetscCall(VecRestoreLocalVectorRead(call->x, x));
  PetscCall(VecDestroy(&w));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UseArray(Operation operation, Call *call)
{
  PetscScalar *array;
  PetscInt     n;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(call->w, &n));
  if (operation == OP_READ_ARRAY) {
    PetscCall(VecGetArrayRead(call->x, (const PetscScalar **)&array));
    for (PetscInt i = 0; i < n; i++) call->results[i % 7] += array[i];
    PetscCall(VecRestoreArrayRead(call->x, (const PetscScalar **)&array));
  } else if (operation == OP_WRITE_ARRAY) {
    PetscCall(VecGetArrayWrite(call->w, &array));
    for (PetscInt i = 0; i < n; i += 2) array[i] = call->a + (PetscReal)(i % 3);
    PetscCall(VecRestoreArrayWrite(call->w, &array));
  } else if (operation == OP_REPLACE_ARRAY) {
    PetscCall(PetscMalloc1(n, &array));
    for (PetscInt i = 0; i < n; i++) array[i] = call->b - (PetscReal)(i % 4);
    PetscCall(VecReplaceArray(call->w, array));
  } else {
    PetscCall(VecGetArray(call->w, &array));
    if (operation == OP_WORK_WHILE_ARRAY_IS_OUT) PetscCall(VecAXPY(call->w, call->b, call->x));
    for (PetscInt i = 0; i < n; i += 2) array[i] += call->a;
    if (operation == OP_WORK_WHILE_ARRAY_IS_OUT) PetscCall(VecDot(call->w, call->y, call->results));
    PetscCall(VecRestoreArray(call->w, &array));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The program owns a placed array, and reads and writes it without a word to PETSc. */
static PetscErrorCode UsePlacedArray(Call *call)
{
  PetscScalar *array;
  PetscInt     n;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(call->x, &n));
  PetscCall(PetscCalloc1(n, &array));
  PetscCall(VecPlaceArray(call->x, array));
  PetscCall(VecCopy(call->y, call->x));
  PetscCall(VecDot(call->y, call->x, call->results));
  for (PetscInt i = 0; i < n; i += 3) array[i] -= call->a;
  PetscCall(VecAXPY(call->w, call->b, call->x));
  PetscCall(VecResetArray(call->x));
  PetscCall(PetscFree(array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UseSubvector(PetscInt stride, Call *call)
{
  IS       is;
  Vec      x, w;
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(call->w, &first, &end));
  PetscCall(ISCreateStride(PetscObjectComm((PetscObject)call->w), (end - first) / 2, first + 1, stride, &is));
  PetscCall(VecGetSubVector(call->x, is, &x));
  PetscCall(VecGetSubVector(call->w, is, &w));
  PetscCall(VecDot(call->w, call->y, call->results));
  PetscCall(VecAXPY(w, call->a, x));
  PetscCall(VecRestoreSubVector(call->w, is, &w));
  PetscCall(VecRestoreSubVector(call->x, is, &x));
  PetscCall(ISDestroy(&is));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Both of these reach across ranks. */
static PetscErrorCode AddAtOtherEnd(PetscBool by_scatter, Call *call)
{
  PetscInt first, end, size;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(call->w, &first, &end));
  PetscCall(VecGetSize(call->w, &size));
  if (by_scatter) {
    IS         from, to;
    VecScatter scatter;

    PetscCall(ISCreateStride(PetscObjectComm((PetscObject)call->w), end - first, first, 1, &from));
    PetscCall(ISCreateStride(PetscObjectComm((PetscObject)call->w), end - first, size - 1 - first, -1, &to));
    PetscCall(VecScatterCreate(call->x, from, call->w, to, &scatter));
    PetscCall(VecScatterBegin(scatter, call->x, call->w, ADD_VALUES, SCATTER_FORWARD));
    PetscCall(VecScatterEnd(scatter, call->x, call->w, ADD_VALUES, SCATTER_FORWARD));
    PetscCall(VecScatterDestroy(&scatter));
    PetscCall(ISDestroy(&to));
    PetscCall(ISDestroy(&from));
  } else {
    for (PetscInt i = first; i < end; i += 5) PetscCall(VecSetValue(call->w, size - 1 - i, call->a, ADD_VALUES));
    PetscCall(VecAssemblyBegin(call->w));
    PetscCall(VecAssemblyEnd(call->w));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UseDuplicates(Call *call)
{
  Vec *twins;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicateVecs(call->x, 2, &twins));
  PetscCall(VecCopy(call->x, twins[0]));
  PetscCall(VecAXPY(twins[1], call->a, twins[0]));
  PetscCall(VecMAXPY(call->w, 2, (PetscScalar[]){call->b, call->c}, twins));
  PetscCall(VecDestroyVecs(2, &twins));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetSameType(Vec v)
{
  PetscBool is_ours;

  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)v, &is_ours, VECSEQSELLHIP, VECMPISELLHIP, ""));
  PetscCall(VecSetType(v, is_ours ? VECSELLHIP : VECSTANDARD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WorkWhileBound(Call *call)
{
  PetscFunctionBeginUser;
  PetscCall(VecBindToCPU(call->w, PETSC_TRUE));
  PetscCall(VecAXPY(call->w, call->a, call->x));
  PetscCall(VecBindToCPU(call->w, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Perform(Operation operation, Call *call)
{
  Vec               w = call->w, x = call->x, y = call->y;
  const PetscScalar a = call->a, b = call->b, c = call->c;

  for (int i = 0; i < LONGEST_LIST; i++) call->results[i] = 0;
  // clang-format off
  switch (operation) {
  case OP_SET:                  return VecSet(w, a);
  case OP_COPY:                 return VecCopy(x, w);
  case OP_SWAP:                 return VecSwap(w, x);
  case OP_SCALE:                return VecScale(w, a);
  case OP_SHIFT:                return VecShift(w, a);
  case OP_AXPY:                 return VecAXPY(w, a, x);
  case OP_AYPX:                 return VecAYPX(w, a, x);
  case OP_WAXPY:                return VecWAXPY(w, a, x, y);
  case OP_AXPBY:                return VecAXPBY(w, a, b, x);
  case OP_AXPBYPCZ:             return VecAXPBYPCZ(w, a, b, c, x, y);
  case OP_MULTIPLY:             return VecPointwiseMult(w, x, y);
  case OP_SQUARE_IN_PLACE:      return VecPointwiseMult(w, w, w);
  case OP_POINTWISE_MAX:        return VecPointwiseMax(w, x, y);
  case OP_POINTWISE_MIN:        return VecPointwiseMin(w, x, w);
  case OP_CONJUGATE:            return VecConjugate(w);
  case OP_DOT:                  return VecDot(x, y, call->results);
  case OP_TDOT:                 return VecTDot(x, y, call->results);
  case OP_SUM:                  return VecSum(x, call->results);
  case OP_DIVIDE:               return VecPointwiseDivide(w, x, y);
  case OP_RECIPROCAL:           return VecReciprocal(w);
  case OP_POINTWISE_MAX_ABS:    return VecPointwiseMaxAbs(w, x, y);
  case OP_ABS:                  return VecAbs(w);
  case OP_SQRT_ABS:             return VecSqrtAbs(w);
  case OP_NORMALIZE:            return VecNormalize(w, NULL);
  case OP_LOCAL_VECTORS:        return UseLocalVectors(PETSC_FALSE, call);
  case OP_HOST_LOCAL_VECTOR:    return UseLocalVectors(PETSC_TRUE, call);
  case OP_PLACE_ARRAY:          return UsePlacedArray(call);
  case OP_CONTIGUOUS_SUBVECTOR: return UseSubvector(1, call);
  case OP_SCATTERED_SUBVECTOR:  return UseSubvector(2, call);
  case OP_SCATTER:              return AddAtOtherEnd(PETSC_TRUE, call);
  case OP_SET_VALUES:           return AddAtOtherEnd(PETSC_FALSE, call);
  case OP_DUPLICATE:            return UseDuplicates(call);
  case OP_SET_SAME_TYPE:        return SetSameType(w);
  case OP_BIND:                 return WorkWhileBound(call);
  case OP_MAXPY: case OP_MAXPBY: case OP_MDOT: case OP_MTDOT:
    return UseList(operation, call);
  case OP_DOT_NORM: case OP_NORMS: case OP_SPLIT_REDUCTIONS: case OP_EXTREMES: case OP_MAX_QUOTIENT:
    return Measure(operation, call);
  default:
    return UseArray(operation, call);
  }
  // clang-format on
}

static PetscErrorCode ExpectSameResults(const Call *call, const Call *twin, const char what[])
{
  PetscFunctionBeginUser;
  for (int i = 0; i < LONGEST_LIST; i++) {
    const PetscScalar have = call->results[i], want = twin->results[i];

    Expect(have == want || PetscAbsScalar(have - want) <= 1000 * PETSC_MACHINE_EPSILON * PetscAbsScalar(want),
           "%s: result %d is %.17g%+.17gi, not %.17g%+.17gi", what, i, (double)PetscRealPart(have),
           (double)PetscImaginaryPart(have), (double)PetscRealPart(want), (double)PetscImaginaryPart(want));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's matrix-vector form of VecMDot() fails on a list that repeats a vector, as ours do. */
static PetscErrorCode AllowRepeatsInLists(void)
{
  return PetscOptionsSetValue(NULL, "-vec_mdot_use_gemv", "0");
}

/* The middle one of three ranks holds nothing. */
static PetscInt LocalSize(PetscInt n)
{
  int rank = 0, size = 1;

  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  MPI_Comm_size(PETSC_COMM_WORLD, &size);
  return size == 3 && rank == 1 ? 0 : n / (rank + 1);
}

static PetscErrorCode CreateVector(VecType type, PetscInt n, Vec *v)
{
  PetscFunctionBeginUser;
  PetscCall(VecCreate(PETSC_COMM_WORLD, v));
  PetscCall(VecSetSizes(*v, LocalSize(n), PETSC_DETERMINE));
  PetscCall(VecSetType(*v, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}
