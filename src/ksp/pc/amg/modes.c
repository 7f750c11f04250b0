#include "ksp/pc/amg/modes.h"

#include "amg/launch.h"
#include "vec/impls/sellhip/access.h"

#include <petsc/private/matimpl.h>
#include <petsc/private/vecimpl.h>

static PetscErrorCode CreateVector(MPI_Comm comm, PetscInt rows, PetscInt block_size, Vec *vector)
{
  PetscFunctionBegin;
  PetscCall(VecCreate(comm, vector));
  PetscCall(VecSetSizes(*vector, rows, PETSC_DETERMINE));
  PetscCall(VecSetBlockSize(*vector, block_size));
  PetscCall(VecSetType(*vector, VECSTANDARD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A gathered matrix has its rows on other ranks than those that gave their coordinates. */
static PetscErrorCode LayOutAsRows(Mat A, PetscInt block_size, Vec *places)
{
  PetscBool  is_laid_out;
  VecScatter scatter;
  IS         rows;
  Vec        given = *places;

  PetscFunctionBegin;
  PetscCall(PetscLayoutCompare(given->map, A->rmap, &is_laid_out));
  if (is_laid_out) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CreateVector(A->rmap->comm, A->rmap->n, block_size, places));
  PetscCall(ISCreateStride(A->rmap->comm, given->map->n, given->map->rstart, 1, &rows));
  PetscCall(VecScatterCreate(given, rows, *places, rows, &scatter));
  PetscCall(VecScatterBegin(scatter, given, *places, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(scatter, given, *places, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterDestroy(&scatter));
  PetscCall(ISDestroy(&rows));
  PetscCall(VecDestroy(&given));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Programs give the coordinates of each node, or of each row. */
static PetscErrorCode CreateRigidBodyModes(Mat A, const AmgCoordinates *coordinates, MatNullSpace *space)
{
  const PetscInt size = coordinates->dimension, nodes = A->rmap->N / size;
  PetscInt       all[] = {coordinates->count, coordinates->count % size}; /* the points, and those of no whole node */
  PetscScalar   *array;
  Vec            places = NULL;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, all, 2, MPIU_INT, MPI_SUM, A->rmap->comm));
  PetscCheck(all[0] == nodes || (all[0] == A->rmap->N && !all[1]), A->rmap->comm, PETSC_ERR_ARG_SIZ,
             "PCSetCoordinates() needs a point for each node or each row of a rank. It has %" PetscInt_FMT
             " points for %" PetscInt_FMT " nodes",
             all[0], nodes);
  PetscCall(CreateVector(A->rmap->comm, coordinates->count * (all[0] == nodes ? size : 1), size, &places));
  PetscCall(VecGetArrayWrite(places, &array));
  for (PetscInt i = 0; i < places->map->n; i++)
    array[i] = coordinates->values[all[0] == nodes ? i : (int64_t)i * size + i % size];
  PetscCall(VecRestoreArrayWrite(places, &array));
  PetscCall(LayOutAsRows(A, size, &places));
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
