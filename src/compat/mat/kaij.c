/* Limit: MatKAIJSetAIJ() asks for the exact name seqaij, of the blocks of a parallel matrix too, though it only reads
   AIJ's arrays. The last hook before it is the constructor of a sequential KAIJ, which is not told the matrix. So until
   that KAIJ is set up or destroyed, every sequential matrix of ours is lent its parent's name.
   Versions: all. Test: tests/mat/parent.c. */
#include "compat/mat/kaij.h"

#include "compat/objects.h"
#include "mat/impls/sell/install.h"

static PetscErrorCode (*petsc_create)(Mat), (*petsc_set_up)(Mat), (*petsc_destroy)(Mat);

/* Each is held by a reference. Its own name is kept, so that what MatGetType() has given out stays valid. */
static PetscObject *renamed;
static char       **own_names;
static PetscInt     renamed_count;

static PetscErrorCode LendNames(void)
{
  PetscInt count = 0;

  PetscFunctionBegin;
  PetscCall(SellHipListMatrices(&count, &renamed));
  PetscCall(PetscMalloc1(count, &own_names));
  for (PetscInt i = 0; i < count; i++) {
    const PetscObject A = renamed[i];
    PetscBool         is_ours;

    PetscCall(PetscObjectTypeCompare(A, MATSEQAIJSELLHIP, &is_ours));
    if (!is_ours) continue;
    PetscCall(PetscObjectReference(A));
    own_names[renamed_count] = A->type_name;
    renamed[renamed_count++] = A;
    PetscCall(PetscStrallocpy(MATSEQAIJ, &A->type_name));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReturnNames(void)
{
  const PetscInt count = renamed_count;
  PetscObject   *held  = renamed;
  char         **names = own_names;

  PetscFunctionBegin;
  renamed_count = 0; /* first, since letting go of a matrix can destroy a KAIJ */
  renamed       = NULL;
  own_names     = NULL;
  for (PetscInt i = 0; i < count; i++) {
    PetscBool has_lent_name;

    PetscCall(PetscObjectTypeCompare(held[i], MATSEQAIJ, &has_lent_name));
    if (has_lent_name && MatSellHipHasMethods((Mat)held[i])) {
      PetscCall(PetscFree(held[i]->type_name));
      held[i]->type_name = names[i];
    } else PetscCall(PetscFree(names[i])); /* it has been converted meanwhile */
    PetscCall(PetscObjectDereference(held[i]));
  }
  PetscCall(PetscFree(held));
  PetscCall(PetscFree(names));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetUp_SeqKAIJ_SellHip(Mat K)
{
  PetscFunctionBegin;
  PetscCall(ReturnNames());
  PetscCall(petsc_set_up(K));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDestroy_SeqKAIJ_SellHip(Mat K)
{
  PetscFunctionBegin;
  if (!K->assembled) PetscCall(ReturnNames());
  PetscCall(petsc_destroy(K));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_KAIJ_SellHip(Mat K)
{
  PetscFunctionBegin;
  PetscCall(petsc_create(K));
  if (MatSellHipIsParallel(K)) PetscFunctionReturn(PETSC_SUCCESS);
  petsc_set_up    = K->ops->setup;
  petsc_destroy   = K->ops->destroy;
  K->ops->setup   = MatSetUp_SeqKAIJ_SellHip;
  K->ops->destroy = MatDestroy_SeqKAIJ_SellHip;
  PetscCall(ReturnNames());
  PetscCall(LendNames());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatRegisterKAIJ_SellHip(void)
{
  static const MatType names[] = {MATKAIJ, MATSEQKAIJ, MATMPIKAIJ};

  PetscFunctionBegin;
  PetscCall(SellHipObserveObjects(NULL));
  PetscCall(PetscFunctionListFind(MatList, MATSEQKAIJ, &petsc_create));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(names); i++)
    PetscCall(MatRegister(names[i], MatCreate_KAIJ_SellHip));
  PetscFunctionReturn(PETSC_SUCCESS);
}
