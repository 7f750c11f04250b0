/* Limit: an explicit Schur complement is made for the type that MatGetVecType() names for the upper right block, and
   MatCreateDenseFromVecType() refuses ours. So while a matrix is such a block it names a host type, though
   MatCreateVecs() goes on giving ours.
   MatSchurComplementUpdateSubMatrices() has no hook, but gives the inner KSP its operators anew, so a new block is
   found when that KSP is next set up, or the complement assembled.
   Versions: 3.21.4 to 3.26. Test: tests/ksp/schur.c. */
#include "compat/ksp/workarounds.h"
#include "ksp/attach.h"
#include "ksp/wrap.h"
#include "mat/impls/sell/install.h"
#include "vec/impls/sellhip/type.h"

#include <petsc/private/matimpl.h>

enum { TYPE_SIZE = 32 };

/* Attached to a Schur complement. They are in a list, as a KSP cannot say whose it is. */
typedef struct Complement {
  struct _p_Mat header; /* by value, since MatHeaderReplace() may move the matrix to another address */
  Mat           block;  /* a reference, or NULL if the block names its true type */
  PetscErrorCode (*parent_destroy)(Mat);
  struct Complement *next, **place;
} Complement;

static const char type_key[] = "SellHipTrueVecType", complement_key[] = "SellHipSchurComplement";

static PetscErrorCode (*parent_create)(Mat);
static Complement *complements;

/* Not VECSTANDARD, which is longer than the name that it is written over. */
static VecType HostType(Mat B)
{
  PetscMPIInt ranks = 1;

  (void)MPI_Comm_size(PetscObjectComm((PetscObject)B), &ranks);
  return ranks == 1 ? VECSEQ : VECMPI;
}

/* NULL unless B still names a host type because of us. */
static char *TrueType(Mat B)
{
  char *const true_type = SellHipAttached(B, type_key);

  return true_type && true_type[0] && strcmp(B->defaultvectype, HostType(B)) == 0 ? true_type : NULL;
}

typedef PetscErrorCode CreateVecs(Mat, Vec *, Vec *);

static CreateVecs *UsualMethod(Mat B)
{
  return MatSellHipHasMethods(B) ? MatSellHipOwnMethods(MatSellHipIsParallel(B))->getvecs : NULL;
}

static PetscErrorCode MatCreateVecs_Block(Mat B, Vec *right, Vec *left)
{
  char *const    true_type = TrueType(B);
  char *const    named     = B->defaultvectype;
  PetscErrorCode error;

  PetscFunctionBegin;
  if (true_type) B->defaultvectype = true_type;
  B->ops->getvecs   = UsualMethod(B);
  error             = MatCreateVecs(B, right, left);
  B->ops->getvecs   = MatCreateVecs_Block;
  B->defaultvectype = named;
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscBool IsBlock(Mat B)
{
  const Complement *complement = complements;

  while (complement && complement->block != B) complement = complement->next;
  return (PetscBool)(complement != NULL);
}

static PetscErrorCode ReleaseBlock(Mat *B)
{
  PetscFunctionBegin;
  if (*B && !IsBlock(*B)) {
    char *const true_type = SellHipAttached(*B, type_key);

    if (TrueType(*B)) PetscCall(MatSetVecType(*B, true_type));
    if (true_type) true_type[0] = 0;
    if ((*B)->ops->getvecs == MatCreateVecs_Block) (*B)->ops->getvecs = UsualMethod(*B);
  }
  PetscCall(MatDestroy(B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NameHostType(Mat B)
{
  char *true_type = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipAttach(B, type_key, TYPE_SIZE, &true_type));
  PetscCall(PetscStrncpy(true_type, B->defaultvectype, TYPE_SIZE));
  /* In place: MatSchurComplementComputeExplicitOperator() takes this pointer before it sets the KSP up. */
  PetscCall(PetscStrncpy(B->defaultvectype, HostType(B), sizeof(VECSELLHIP)));
  if (B->ops->getvecs == UsualMethod(B)) B->ops->getvecs = MatCreateVecs_Block;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FollowBlock(Complement *complement)
{
  Mat B = NULL, former = complement->block;

  PetscFunctionBegin;
  PetscCall(MatSchurComplementGetSubMatrices(&complement->header, NULL, NULL, &B, NULL, NULL));
  if (B && SellHipMatHasOurVectors(B)) PetscCall(NameHostType(B));
  complement->block = B && TrueType(B) ? B : NULL;
  PetscCall(PetscObjectReference((PetscObject)complement->block));
  PetscCall(ReleaseBlock(&former));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FollowBlocksOf(KSP ksp)
{
  PetscFunctionBegin;
  for (Complement *complement = complements; complement; complement = complement->next) {
    KSP inner;

    PetscCall(MatSchurComplementGetKSP(&complement->header, &inner));
    if (inner == ksp) PetscCall(FollowBlock(complement));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first block is known at once, whatever the type of the inner KSP. */
static PetscErrorCode MatSetUp_SchurComplement_SellHip(Mat S)
{
  return FollowBlock(SellHipAttached(S, complement_key));
}

/* A field split assembles its complement after each update, and may read the type before it sets the inner KSP up. */
static PetscErrorCode MatAssemblyEnd_SchurComplement_SellHip(Mat S, PETSC_UNUSED MatAssemblyType type)
{
  return FollowBlock(SellHipAttached(S, complement_key));
}

static PetscErrorCode MatDestroy_SchurComplement_SellHip(Mat S)
{
  Complement *complement = SellHipAttached(S, complement_key);

  PetscFunctionBegin;
  *complement->place = complement->next;
  if (complement->next) complement->next->place = complement->place;
  PetscCall(ReleaseBlock(&complement->block));
  PetscCall(complement->parent_destroy(S));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_SchurComplement_SellHip(Mat S)
{
  Complement *complement = NULL;

  PetscFunctionBegin;
  PetscCall(parent_create(S));
  PetscCall(SellHipAttach(S, complement_key, sizeof(*complement), &complement));
  *complement =
      (Complement){.header = *S, .parent_destroy = S->ops->destroy, .next = complements, .place = &complements};
  complement->header.hdr.type_name = (char *)MATSCHURCOMPLEMENT;
  if (complements) complements->place = &complement->next;
  complements         = complement;
  S->ops->setup       = MatSetUp_SchurComplement_SellHip;
  S->ops->assemblyend = MatAssemblyEnd_SchurComplement_SellHip;
  S->ops->destroy     = MatDestroy_SchurComplement_SellHip;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatRegisterSchur_SellHip(void)
{
  PetscFunctionBegin;
  if (PETSC_VERSION_LT(3, 21, 4)) PetscFunctionReturn(PETSC_SUCCESS);
  complements = NULL;
  PetscCall(KSPInitializePackage());
  PetscCall(PetscFunctionListFind(MatList, MATSCHURCOMPLEMENT, &parent_create));
  PetscCall(MatRegister(MATSCHURCOMPLEMENT, MatCreate_SchurComplement_SellHip));
  SellHipKSPObserveOperators(FollowBlocksOf);
  PetscFunctionReturn(PETSC_SUCCESS);
}
