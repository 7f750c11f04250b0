/* Limit: a sequential vector is its own local form only under the exact name seq. For ours VecGhostGetLocalForm() gives
   NULL and calls no method, and petsc4py turns that into an empty array, into which FEniCSx assembles. Such programs
   give their matrices a local numbering and have no DM, so the vectors of those matrices go by the name seq. They keep
   our methods, and stay on the device.
   Versions: up to 3.24. Test: CheckLocalFormOfMatrixVectors() in tests/vec/ghosts.c. */
#include "compat/vec/localform.h"

#include "mat/impls/sell/install.h"

#include <petscdm.h>

/* Duplicates inherit this, and it outlasts VecSetType(). */
static const char numbering_key[] = "SellHipLocalNumbering";

PetscErrorCode VecKeepLocalForm(Vec v)
{
  PetscObject numbering     = NULL;
  PetscBool   is_sequential = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)v, numbering_key, &numbering));
  PetscCall(PetscObjectTypeCompare((PetscObject)v, VECSEQSELLHIP, &is_sequential));
  if (numbering && is_sequential) PetscCall(PetscObjectChangeTypeName((PetscObject)v, VECSEQ));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GiveLocalForm(Vec v, ISLocalToGlobalMapping numbering)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectCompose((PetscObject)v, numbering_key, (PetscObject)numbering));
  PetscCall(VecKeepLocalForm(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreateVecs_WithLocalForms(Mat A, Vec *right, Vec *left)
{
  DM             dm = NULL;
  PetscErrorCode error;

  PetscFunctionBegin;
  A->ops->getvecs = NULL;
  error           = MatCreateVecs(A, right, left);
  A->ops->getvecs = MatCreateVecs_WithLocalForms;
  PetscCall(error);
  PetscCall(MatGetDM(A, &dm));
  if (dm || A->rmap->size > 1) PetscFunctionReturn(PETSC_SUCCESS);
  if (right) PetscCall(GiveLocalForm(*right, A->cmap->mapping));
  if (left) PetscCall(GiveLocalForm(*left, A->rmap->mapping));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatGiveVectorsLocalForms(void)
{
  if (PETSC_VERSION_GE(3, 25, 0)) return;
  MatSellHipOwnMethods(PETSC_FALSE)->getvecs = MatSellHipOwnMethods(PETSC_TRUE)->getvecs = MatCreateVecs_WithLocalForms;
}
