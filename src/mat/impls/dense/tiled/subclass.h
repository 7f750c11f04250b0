/* The Mat type densetiled: PETSc's dense, whose sequential matrices also keep their entries on the device.

   Either copy may be the stale one. PETSc's code reaches the host's through MatDenseGetArray() and its relatives, where
   it is brought up to date; seq.c wraps the few functions that go around them. */
#pragma once

#include "device/buffer.h"
#include "mat/impls/dense/plan.h"
#include "vec/impls/sellhip/hostcopy.h"

#include <petsc/private/matimpl.h>

typedef struct Mat_DenseTiled Mat_DenseTiled;

/* In Mat's spptr. An MPI matrix leaves all but the first part to its local matrix. */
struct Mat_DenseTiled {
  const struct MatTiledClass *class;
  SellHipDenseOptions options;
  SellHipDensePlan    last_product;
  struct {
    Vec           vector;
    PetscInt      number; /* -1 while none is handed out */
    SellHipAccess access;
    char          type[64]; /* that the vector was asked to have */
    PetscBool     is_copy;  /* of the device's column, and not in host_array */
    PetscScalar  *host_array;
  } column;

  SellHipBuffer    buffer;
  PetscScalar     *host, *device; /* the second is where the buffer was at its latest use */
  SellHipHostCopy *host_copy;     /* of the matrix's own array, once that has been handed out */
  PetscInt         rows, columns, host_leading, device_leading;
  PetscBool        host_is_stale, device_is_current;

  /* Whoever has the host's address may use it at any time, so then that copy must never lag. So may an alias. */
  PetscBool user_array, placed_array;
  PetscInt  open_arrays;
  PetscBool open_for_writing;

  /* For the result of MatDenseGetSubMatrix(), which is a window on both copies of its owner. */
  Mat_DenseTiled *owner;
  PetscInt        first_row, first_column;
};

static inline Mat_DenseTiled *MatTiled(Mat A)
{
  return A->spptr;
}

/* A composed function that the type replaces. */
typedef struct {
  const char *name;
  void (*ours)(void);
  void (*parents)(void);
} MatTiledMethod;

enum { MAT_TILED_COLUMN_METHODS = 6 };

/* What seqdensetiled or mpidensetiled adds to its parent. Its methods end in a NULL name. */
typedef struct MatTiledClass {
  MatType         name, parent_name;
  MatTiledMethod *methods;
  void (*install_ops)(Mat A);
  /* Records where the host's array is, without bringing it up to date. Sequential matrices only. */
  PetscErrorCode (*find_host)(Mat A);

  /* The rest is filled in when the first matrix is made. */
  PetscErrorCode (*adopt)(Mat A, PetscBool user_array); /* turns a seqdense or mpidense into ours, with its entries */
  struct _MatOps parent_ops;
  MatTiledMethod column_methods[MAT_TILED_COLUMN_METHODS + 1];
} MatTiledClass;

#define MatTiledOverride(name, function) \
  { \
    name, (void (*)(void))(function), NULL \
  }
/* The parent's version of a composed function, and a call of it. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `types` and `arguments` bring their own */
#define MatTiledParent(method, types)                ((PetscErrorCode(*) types)(method).parents)
#define MatTiledCallParent(method, types, arguments) PetscCall(MatTiledParent(method, types) arguments)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The name under which a product of any other type with ours looks for a method. */
#define MAT_TILED_ANY_PRODUCT "MatProductSetFromOptions_anytype_C"

PETSC_INTERN PetscBool      MatIsDenseTiled(Mat A);
PETSC_INTERN PetscErrorCode MatTiledCheckNoColumn(Mat A);
/* The local matrix, if that is ours: an MPI matrix has none before it has storage. */
PETSC_INTERN PetscErrorCode MatTiledGetLocal(Mat A, Mat *local);

/* Gives a matrix of the parent type its context, destructor and composed functions. */
PETSC_INTERN PetscErrorCode MatTiledBecomeSubclass(Mat A, const MatTiledClass *class);
/* Takes all that is ours away again, and with it any entries that are only on the device. */
PETSC_INTERN PetscErrorCode MatTiledBecomeParent(Mat A);
