#include "ksp/pc/amg/modes.h"

#include "amg/launch.h"
#include "vec/impls/sellhip/access.h"

#include <petsc/private/matimpl.h>
#include <petsc/private/vecimpl.h>

/* Programs give the coordinates of each node, or of each row. */
static PetscErrorCode CreateRigidBodyModes(Mat A, const AmgCoordinates *coordinates, MatNullSpace *space)
{
  const PetscInt size = coordinates->dimension, nodes = A->rmap->n / size;
  int            fits = coordinates->count == nodes || coordinates->count == A->rmap->n;
  PetscScalar   *array;
  Vec            places;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &fits, 1, MPI_INT, MPI_LAND, A->rmap->comm));
  PetscCheck(fits, A->rmap->comm, PETSC_ERR_ARG_SIZ,
             "PCSetCoordinates() needs a point for each node or each row of a rank. This one has %" PetscInt_FMT
             " points and %" PetscInt_FMT " nodes",
             coordinates->count, nodes);
  PetscCall(VecCreate(A->rmap->comm, &places));
  PetscCall(VecSetSizes(places, A->rmap->n, A->rmap->N));
  PetscCall(VecSetBlockSize(places, size));
  PetscCall(VecSetType(places, VECSTANDARD));
  PetscCall(VecGetArrayWrite(places, &array));
  for (PetscInt i = 0; i < A->rmap->n; i++)
    array[i] = coordinates->values[coordinates->count == nodes ? i : (int64_t)i * size + i % size];
  PetscCall(VecRestoreArrayWrite(places, &array));
  PetscCall(MatNullSpaceCreateRigidBody(places, space));
  PetscCall(VecDestroy(&places));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgFindNearNullSpace(Mat A, const AmgCoordinates *coordinates, MatNullSpace *space)
{
  PetscInt block_size;

  PetscFunctionBegin;
  PetscCall(MatGetBlockSize(A, &block_size));
  PetscCall(MatGetNearNullSpace(A, space));
  if (*space && (*space)->n == 0) *space = NULL; /* a constant is what is assumed anyway */
  if (*space) PetscCall(PetscObjectReference((PetscObject)*space));
  else if (block_size > 1 && block_size == coordinates->dimension)
    PetscCall(CreateRigidBodyModes(A, coordinates, space));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgCreateModes(Mat A, MatNullSpace space, SellHipCsr **modes)
{
  const PetscInt rows    = A->rmap->n;
  AmgModeSource  step    = {.period = 1};
  AmgFullRows    pattern = {0};

  PetscFunctionBegin;
  if (!space) PetscCall(MatGetBlockSize(A, &step.period));
  pattern.length = step.mode_count = space ? space->n + (PetscInt)space->has_cnst : step.period;
  for (PetscInt i = 0; space && i < space->n; i++) {
    PetscBool fits;

    PetscCall(PetscLayoutCompare(space->vecs[i]->map, A->rmap, &fits));
    PetscCheck(fits, A->rmap->comm, PETSC_ERR_ARG_SIZ,
               "Vector %" PetscInt_FMT
               " of the near-null space is not laid out as the matrix's rows. Get it from MatCreateVecs()",
               i);
  }
  SellHipCall(AmgCreateFullRows(rows, pattern.length, &pattern, modes));
  step.modes = pattern.to.value;
  for (; step.mode < step.mode_count; step.mode++) {
    SellHipVecView view = {.vector = space && step.mode < space->n ? space->vecs[step.mode] : NULL,
                           .access = SELLHIP_READ};

    PetscCall(SellHipVecsOpen(1, &view));
    step.vector = view.array;
    PetscCall(SellHipVecsClose(1, &view, AmgForItems(AmgSetMode, &step, rows)));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
