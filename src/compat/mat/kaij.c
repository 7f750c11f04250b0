/* MatKAIJSetAIJ() asks for the exact name seqaij, of the blocks of a parallel matrix too, though it only reads AIJ's
   arrays. The last hook before it is KAIJ's constructor, which is not told the matrix. So from there until MatSetUp(),
   or until anything else happens that we hear of, every sequential matrix of ours goes by its parent's name. */
#include "compat/mat/mat.h"
#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/type.h"

#include "compat/objects.h"

static PetscObject *renamed;
static PetscInt     renamed_count;

static PetscErrorCode (*kaij_create)(Mat), (*kaij_setup)(Mat);

/* A name is cut short in place, so that what MatGetType() has given out stays valid. */
enum { CUT = sizeof(MATSEQAIJ) - 1 };

static PetscErrorCode CutNames(void)
{
  PetscInt count = 0;

  PetscFunctionBegin;
  PetscCall(SellHipListObjects(MAT_CLASSID, &count, &renamed));
  for (PetscInt i = 0; i < count; i++) {
    PetscBool is_ours;

    PetscCall(PetscObjectTypeCompare(renamed[i], MATSEQAIJSELLHIP, &is_ours));
    if (!is_ours) continue;
    renamed[i]->type_name[CUT] = '\0';
    renamed[renamed_count++]   = renamed[i];
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipMendNames(void)
{
  PetscFunctionBegin;
  while (renamed_count) {
    const Mat   A    = (Mat)renamed[--renamed_count];
    char *const name = ((PetscObject)A)->type_name;

    /* It may have been destroyed or converted meanwhile. */
    if (name && A->ops->convert == MatConvert_SellHip_Any) name[CUT] = MATSEQAIJSELLHIP[CUT];
  }
  if (renamed) PetscCall(PetscFree(renamed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetUp_KAIJ_SellHip(Mat K)
{
  PetscFunctionBegin;
  PetscCall(MatSellHipMendNames());
  PetscCall(kaij_setup(K));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_KAIJ_SellHip(Mat K)
{
  PetscFunctionBegin;
  PetscCall(MatSellHipMendNames());
  PetscCall(kaij_create(K));
  kaij_setup    = K->ops->setup;
  K->ops->setup = MatSetUp_KAIJ_SellHip;
  PetscCall(CutNames());
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MendAtNews(PETSC_UNUSED PetscObject object)
{
  return MatSellHipMendNames();
}

PetscErrorCode MatRegisterKAIJ_SellHip(void)
{
  static const SellHipObserver observer = {MendAtNews, MendAtNews};
  static const MatType         names[]  = {MATKAIJ, MATSEQKAIJ, MATMPIKAIJ};

  PetscFunctionBegin;
  PetscCall(SellHipObserveObjects(&observer));
  PetscCall(PetscFunctionListFind(MatList, MATSEQKAIJ, &kaij_create));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(names); i++)
    PetscCall(MatRegister(names[i], MatCreate_KAIJ_SellHip));
  PetscFunctionReturn(PETSC_SUCCESS);
}
