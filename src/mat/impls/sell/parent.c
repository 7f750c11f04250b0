#include "mat/impls/sell/parent.h"

static MatSellHipParent parents[2] = {{.name = MATSEQAIJ}, {.name = MATMPIAIJ}};

PetscErrorCode MatIsSellHip(Mat A, PetscBool *is_sellhip)
{
  const char *const type = A ? ((PetscObject)A)->type_name : NULL;

  *is_sellhip = (PetscBool)(type && (!strcmp(type, MATSEQAIJSELLHIP) || !strcmp(type, MATMPIAIJSELLHIP)));
  return PETSC_SUCCESS;
}

PetscBool MatSellHipIsParallel(Mat A)
{
  const char *name = ((PetscObject)A)->type_name;

  return (PetscBool)(name && name[0] == 'm');
}

const MatSellHipParent *MatSellHipGetParent(PetscBool is_parallel)
{
  return &parents[is_parallel];
}

const struct _MatOps *MatSellHipParentOps(Mat A)
{
  return &parents[MatSellHipIsParallel(A)].ops;
}

PetscErrorCode MatCreatePlainAIJ(MPI_Comm comm, PetscBool is_parallel, Mat *A)
{
  PetscOptions none;

  PetscFunctionBegin;
  PetscCall(MatCreate(comm, A));
  PetscCall(PetscOptionsCreate(&none));
  PetscCall(PetscObjectSetOptions((PetscObject)*A, none));
  PetscCall(MatSetType(*A, parents[is_parallel].name));
  PetscCall(PetscObjectSetOptions((PetscObject)*A, NULL));
  PetscCall(PetscOptionsDestroy(&none));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* From a new matrix, since a program or a DM may have replaced methods of the one at hand. */
PetscErrorCode MatSellHipLearnParent(PetscBool is_parallel)
{
  MatSellHipParent *parent = &parents[is_parallel];
  Mat               sample = NULL;

  PetscFunctionBegin;
  if (parent->ops.destroy) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreatePlainAIJ(PETSC_COMM_SELF, is_parallel, &sample));
  parent->ops = *sample->ops;
  PetscCall(PetscObjectQueryFunction((PetscObject)sample, "MatRetrieveValues_C", &parent->retrieve_values));
  PetscCall(PetscObjectQueryFunction((PetscObject)sample, "MatSetPreallocationCOO_C", &parent->preallocate_coo));
  PetscCall(PetscObjectQueryFunction((PetscObject)sample, "MatSetValuesCOO_C", &parent->set_values_coo));
  PetscCall(MatDestroy(&sample));
  PetscFunctionReturn(PETSC_SUCCESS);
}
