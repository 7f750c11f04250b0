/* MatKAIJSetAIJ() asks for the exact name seqaij, of the blocks of a parallel matrix too, though it only reads AIJ's
   arrays. The last hook before it is KAIJ's constructor, which is not told the matrix. So from there until MatSetUp(),
   or until anything else happens that we hear of, every sequential matrix of ours goes by its parent's name. */
#include "mat/impls/sell/sellimpl.h"

#include "sys/objects.h"

#include <petsc/private/hashset.h>

PETSC_HASH_SET(HSetMat, Mat, PetscHashPointer, PetscHashEqual)

/* Of every type, since MatHeaderReplace() moves a matrix to the address of another. */
static PetscHSetMat living;

static Mat     *renamed;
static PetscInt renamed_count;

static PetscErrorCode (*kaij_create)(Mat), (*kaij_setup)(Mat);

/* A name is cut short in place, so that what MatGetType() has given out stays valid. */
enum { CUT = sizeof(MATSEQAIJ) - 1 };

static PetscErrorCode CutNames(void)
{
  PetscInt size, count = 0;

  PetscFunctionBegin;
  PetscCall(PetscHSetMatGetSize(living, &size));
  PetscCall(PetscMalloc1(size, &renamed));
  PetscCall(PetscHSetMatGetElems(living, &count, renamed));
  for (PetscInt i = 0; i < count; i++) {
    PetscBool is_ours;

    PetscCall(PetscObjectTypeCompare((PetscObject)renamed[i], MATSEQAIJSELLHIP, &is_ours));
    if (!is_ours) continue;
    ((PetscObject)renamed[i])->type_name[CUT] = '\0';
    renamed[renamed_count++]                  = renamed[i];
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipMendNames(void)
{
  PetscFunctionBegin;
  while (renamed_count) {
    const Mat   A    = renamed[--renamed_count];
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
  if (SellHipObjectsAreObserved()) PetscCall(CutNames());
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Created(PetscObject object)
{
  PetscFunctionBegin;
  PetscCall(MatSellHipMendNames());
  if (living && object->classid == MAT_CLASSID) PetscCall(PetscHSetMatAdd(living, (Mat)object));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroyed(PetscObject object)
{
  PetscFunctionBegin;
  PetscCall(MatSellHipMendNames());
  if (living && object->classid == MAT_CLASSID) PetscCall(PetscHSetMatDel(living, (Mat)object));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ForgetMatrices(void)
{
  PetscFunctionBegin;
  PetscCall(MatSellHipMendNames());
  PetscCall(PetscHSetMatDestroy(&living));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipRegisterKAIJ(void)
{
  static const SellHipObserver observer = {Created, Destroyed};
  static const MatType         names[]  = {MATKAIJ, MATSEQKAIJ, MATMPIKAIJ};

  PetscFunctionBegin;
  PetscCall(PetscHSetMatCreate(&living));
  PetscCall(PetscRegisterFinalize(ForgetMatrices));
  PetscCall(SellHipObserveObjects(&observer));
  PetscCall(PetscFunctionListFind(MatList, MATSEQKAIJ, &kaij_create));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(names); i++)
    PetscCall(MatRegister(names[i], MatCreate_KAIJ_SellHip));
  PetscFunctionReturn(PETSC_SUCCESS);
}
