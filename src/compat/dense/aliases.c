/* Limit: as in compat/vec/aliases.c, nothing tells a vector or a matrix that a dense matrix has been laid in its array,
   by MatCreateDense() or MatDensePlaceArray().
   Versions: all. Test: tests/dense/aliases.c. */
#include "compat/dense/aliases.h"

#include "compat/vec/aliases.h"

#include <petsc/private/matimpl.h>

static struct {
  PetscErrorCode (*preallocate)(Mat, PetscScalar *);
  PetscErrorCode (*place)(Mat, const PetscScalar *);
  PetscErrorCode (*replace)(Mat, const PetscScalar *);
  PetscErrorCode (*reset)(Mat);
  PetscErrorCode (*get_array)(Mat, PetscScalar **);
  PetscErrorCode (*destroy)(Mat);
} petscs;

static PetscErrorCode LeaveArray(Mat A)
{
  return SellHipAliasEnd(A->data, ((PetscObject)A)->state);
}

/* `pending` is what the public function adds to the state after the method has returned. */
static PetscErrorCode NoteNewArray(Mat A, PetscObjectState pending)
{
  PetscScalar *array = NULL;

  PetscFunctionBegin;
  PetscCall(LeaveArray(A));
  if (A->rmap->n > 0 && A->cmap->n > 0) PetscCall(petscs.get_array(A, &array));
  PetscCall(SellHipAliasBegin(A->data, array, ((PetscObject)A)->state + pending));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Preallocate(Mat A, PetscScalar *array)
{
  const PetscErrorCode error = petscs.preallocate(A, array);

  return error ? error : NoteNewArray(A, 0);
}

static PetscErrorCode Place(Mat A, const PetscScalar *array)
{
  const PetscErrorCode error = petscs.place(A, array);

  return error ? error : NoteNewArray(A, 1);
}

static PetscErrorCode Reset(Mat A)
{
  const PetscErrorCode error = petscs.reset(A);

  return error ? error : NoteNewArray(A, 1);
}

static PetscErrorCode Replace(Mat A, const PetscScalar *array)
{
  const PetscErrorCode error = petscs.replace(A, array);

  return error ? error : LeaveArray(A);
}

static PetscErrorCode Destroy(Mat A)
{
  const PetscErrorCode error = LeaveArray(A);

  return error ? error : petscs.destroy(A);
}

static PetscErrorCode LearnMethods(Mat A)
{
  const PetscObject object = (PetscObject)A;

  PetscFunctionBegin;
  PetscCall(PetscObjectQueryFunction(object, "MatDenseGetArrayRead_C", &petscs.get_array));
  PetscCall(PetscObjectQueryFunction(object, "MatSeqDenseSetPreallocation_C", &petscs.preallocate));
  PetscCall(PetscObjectQueryFunction(object, "MatDensePlaceArray_C", &petscs.place));
  PetscCall(PetscObjectQueryFunction(object, "MatDenseResetArray_C", &petscs.reset));
  PetscCall(PetscObjectQueryFunction(object, "MatDenseReplaceArray_C", &petscs.replace));
  petscs.destroy = A->ops->destroy;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSeqDenseWatchArray(Mat A)
{
  const PetscObject object = (PetscObject)A;

  PetscFunctionBegin;
  if (!petscs.destroy) PetscCall(LearnMethods(A));
  PetscCall(PetscObjectComposeFunction(object, "MatSeqDenseSetPreallocation_C", Preallocate));
  PetscCall(PetscObjectComposeFunction(object, "MatDensePlaceArray_C", Place));
  PetscCall(PetscObjectComposeFunction(object, "MatDenseResetArray_C", Reset));
  PetscCall(PetscObjectComposeFunction(object, "MatDenseReplaceArray_C", Replace));
  A->ops->destroy = Destroy;
  PetscFunctionReturn(PETSC_SUCCESS);
}
