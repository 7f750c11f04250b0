#include "mat/impls/sell/parent.h"

static MatSellHipParent parents[2] = {{.name = MATSEQAIJ}, {.name = MATMPIAIJ}};

PetscErrorCode MatIsSellHip(Mat A, PetscBool *is_sellhip)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, is_sellhip, MATSEQAIJSELLHIP, MATMPIAIJSELLHIP, ""));
  PetscFunctionReturn(PETSC_SUCCESS);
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

/* From a new matrix, since a program or a DM may have replaced methods of the one at hand. */
PetscErrorCode MatSellHipLearnParent(PetscBool is_parallel)
{
  MatSellHipParent *parent = &parents[is_parallel];
  Mat               sample;
  PetscOptions      none; /* or -mat_seqaij_type would change its type */

  PetscFunctionBegin;
  if (parent->ops.destroy) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreate(PETSC_COMM_SELF, &sample));
  PetscCall(PetscOptionsCreate(&none));
  PetscCall(PetscObjectSetOptions((PetscObject)sample, none));
  PetscCall(MatSetType(sample, parent->name));
  parent->ops = *sample->ops;
  PetscCall(PetscObjectQueryFunction((PetscObject)sample, "MatRetrieveValues_C", &parent->retrieve_values));
  PetscCall(PetscObjectQueryFunction((PetscObject)sample, "MatSetPreallocationCOO_C", &parent->preallocate_coo));
  PetscCall(PetscObjectQueryFunction((PetscObject)sample, "MatSeqAIJKron_C", &parent->kronecker));
  PetscCall(MatDestroy(&sample));
  PetscCall(PetscOptionsDestroy(&none));
  PetscFunctionReturn(PETSC_SUCCESS);
}
