/* An MPI matrix is PETSc's own, around a local matrix of our sequential type. */
#include "mat/impls/dense/tiled/mpi.h"

#include "mat/impls/dense/tiled/access.h"

enum { PREALLOCATE, METHODS };

static MatTiledMethod methods[METHODS + 1];

#define parent (MatTiledMPI.parent_ops)

/* The parent sets the local matrix's type, which would wipe one of ours. */
static PetscErrorCode MatMPIDenseSetPreallocation_MPIDenseTiled(Mat A, PetscScalar *array)
{
  Mat local = NULL;

  PetscFunctionBegin;
  PetscCall(MatTiledCheckNoColumn(A));
  PetscCall(MatDenseGetLocalMatrix(A, &local));
  if (local && MatIsDenseTiled(local)) {
    PetscCall(MatTiledUseHost(local, SELLHIP_READ_WRITE));
    PetscCall(MatTiledBecomeParent(local));
  }
  MatTiledCallParent(methods[PREALLOCATE], (Mat, PetscScalar *), (A, array));
  PetscCall(MatDenseGetLocalMatrix(A, &local));
  PetscCall(MatTiledMPI.adopt(local, (PetscBool)(array != NULL)));
  MatTiled(local)->options = MatTiled(A)->options;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDuplicate_MPIDenseTiled(Mat A, MatDuplicateOption option, Mat *twin)
{
  PetscFunctionBegin;
  PetscCall(parent.duplicate(A, option, twin));
  MatTiled(*twin)->options = MatTiled(A)->options;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The parent reads and writes the arrays without asking for them. */
static PetscErrorCode MatCreateSubMatrices_MPIDenseTiled(Mat A, PetscInt count, const IS rows[], const IS columns[],
                                                         MatReuse reuse, Mat *parts[])
{
  Mat local = NULL;

  PetscFunctionBegin;
  PetscCall(MatDenseGetLocalMatrix(A, &local));
  PetscCall(MatTiledUseHost(local, SELLHIP_READ));
  for (PetscInt i = 0; reuse == MAT_REUSE_MATRIX && i < count; i++)
    if (MatIsDenseTiled((*parts)[i])) PetscCall(MatTiledUseHost((*parts)[i], SELLHIP_READ_WRITE));
  PetscCall(parent.createsubmatrices(A, count, rows, columns, reuse, parts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The block lies in the host's array for as long as the matrix lives. */
static PetscErrorCode MatGetDiagonalBlock_MPIDenseTiled(Mat A, Mat *block)
{
  Mat local = NULL;

  PetscFunctionBegin;
  PetscCall(parent.getdiagonalblock(A, block));
  PetscCall(MatDenseGetLocalMatrix(A, &local));
  PetscCall(MatTiledUseHost(local, SELLHIP_READ_WRITE));
  for (Mat_DenseTiled *tiled = MatTiled(local); tiled; tiled = tiled->owner) tiled->user_array = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void InstallOps(Mat A)
{
  A->ops->duplicate         = MatDuplicate_MPIDenseTiled;
  A->ops->createsubmatrices = MatCreateSubMatrices_MPIDenseTiled;
  A->ops->getdiagonalblock  = MatGetDiagonalBlock_MPIDenseTiled;
}

static MatTiledMethod methods[METHODS + 1] = {
    [PREALLOCATE] = MatTiledOverride("MatMPIDenseSetPreallocation_C", MatMPIDenseSetPreallocation_MPIDenseTiled),
};

MatTiledClass MatTiledMPI = {
    .name = MATMPIDENSETILED, .parent_name = MATMPIDENSE, .methods = methods, .install_ops = InstallOps};
