#include "compat/dense/register.h"

#include "compat/dense/aliases.h"
#include "compat/dense/columns.h"
#include "compat/dense/userarray.h"
#include "mat/impls/dense/tiled/type.h"

static PetscErrorCode (*create_seq)(Mat), (*create_mpi)(Mat);

static PetscErrorCode CreateSeq(Mat A)
{
  PetscFunctionBegin;
  PetscCall(create_seq(A));
  PetscCall(MatSeqDenseWatchArray(A));
  PetscCall(MatDenseAllowOurVecType(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateMPI(Mat A)
{
  PetscFunctionBegin;
  PetscCall(create_mpi(A));
  PetscCall(MatDenseAllowOurVecType(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatRegisterDenseWorkarounds_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(MatList, MATSEQDENSE, &create_seq));
  PetscCall(PetscFunctionListFind(MatList, MATMPIDENSE, &create_mpi));
  PetscCall(MatRegister(MATSEQDENSE, CreateSeq));
  PetscCall(MatRegister(MATMPIDENSE, CreateMPI));
  MatTiledSetUserArrayTest(MatDenseHasUserArray);
  PetscFunctionReturn(PETSC_SUCCESS);
}
