/* Limit: MatDenseGetColumnVec() compares the matrix's vector type with the names of PETSc's own, and refuses ours, which
   MatCreateLRC() asks a program to set. So the matrix makes host vectors for the length of that call.
   Versions: from 3.20 on. Test: CheckPlainWithOurVecType() in tests/dense/aliases.c. */
#include "compat/dense/columns.h"

#include "vec/impls/sellhip/type.h"

#include <petsc/private/matimpl.h>

typedef PetscErrorCode (*GetColumnMethod)(Mat, PetscInt, Vec *);

enum { READ_WRITE, READ, WRITE, KINDS };

static GetColumnMethod seq_methods[KINDS], mpi_methods[KINDS];

static GetColumnMethod *PetscsMethods(Mat A)
{
  return ((PetscObject)A)->type_name[0] == MATMPIDENSE[0] ? mpi_methods : seq_methods;
}

static PetscErrorCode GetHostColumn(int kind, Mat A, PetscInt column, Vec *v)
{
  char *const    vec_type = A->defaultvectype;
  PetscErrorCode error;

  if (SellHipMatHasOurVectors(A)) A->defaultvectype = (char *)VECSTANDARD;
  error             = PetscsMethods(A)[kind](A, column, v);
  A->defaultvectype = vec_type;
  return error;
}

static PetscErrorCode GetColumn(Mat A, PetscInt column, Vec *v)
{
  return GetHostColumn(READ_WRITE, A, column, v);
}

static PetscErrorCode GetColumnRead(Mat A, PetscInt column, Vec *v)
{
  return GetHostColumn(READ, A, column, v);
}

static PetscErrorCode GetColumnWrite(Mat A, PetscInt column, Vec *v)
{
  return GetHostColumn(WRITE, A, column, v);
}

PetscErrorCode MatDenseAllowOurVecType(Mat A)
{
  static const char *const     names[KINDS]    = {"MatDenseGetColumnVec_C", "MatDenseGetColumnVecRead_C",
                                                  "MatDenseGetColumnVecWrite_C"};
  static const GetColumnMethod wrappers[KINDS] = {GetColumn, GetColumnRead, GetColumnWrite};

  PetscFunctionBegin;
  if (PETSC_VERSION_LT(3, 20, 0)) PetscFunctionReturn(PETSC_SUCCESS);
  for (int kind = 0; kind < KINDS; kind++) {
    if (!PetscsMethods(A)[kind])
      PetscCall(PetscObjectQueryFunction((PetscObject)A, names[kind], &PetscsMethods(A)[kind]));
    PetscCall(PetscObjectComposeFunction((PetscObject)A, names[kind], wrappers[kind]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
