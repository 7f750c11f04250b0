/* To apply itself to a block of vectors, a field split makes dense matrices for the type of its work vectors, and
   MatCreateDenseFromVecType() refuses ours. Those vectors go by their parents' names for the length of the call. */
#include "ksp/wrap.h"

#include "compat/objects.h"
#include "vec/impls/sellhip/type.h"

typedef struct {
  PetscObjectId before, last; /* the work vectors are private, but were made between these */
  PetscErrorCode (*apply)(PC, Mat, Mat);
} Split;

static const char key[] = "SellHipFieldSplit";

static PetscErrorCode Rename(PetscObject vector, VecType sequential, VecType parallel)
{
  return PetscObjectChangeTypeName(vector, vector->type_name[0] == VECMPI[0] ? parallel : sequential);
}

static PetscErrorCode PCMatApply_FieldSplit_SellHip(PC pc, Mat X, Mat Y)
{
  const Split   *split   = SellHipAttached(pc, key);
  PetscObject   *vectors = NULL;
  PetscInt       count = 0, renamed = 0;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(SellHipListObjects(VEC_CLASSID, &count, &vectors));
  for (PetscInt i = 0; i < count; i++) {
    PetscBool is_ours;

    if (vectors[i]->id <= split->before || vectors[i]->id > split->last) continue;
    PetscCall(PetscObjectTypeCompareAny(vectors[i], &is_ours, VECSEQSELLHIP, VECMPISELLHIP, ""));
    if (!is_ours) continue;
    PetscCall(PetscObjectReference(vectors[i]));
    PetscCall(Rename(vectors[i], VECSEQ, VECMPI));
    vectors[renamed++] = vectors[i];
  }
  error = split->apply(pc, X, Y);
  for (PetscInt i = 0; i < renamed; i++) {
    PetscCall(Rename(vectors[i], VECSEQSELLHIP, VECMPISELLHIP));
    PetscCall(PetscObjectDereference(vectors[i]));
  }
  PetscCall(PetscFree(vectors));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_FieldSplit_SellHip(PC pc)
{
  const PetscObjectId before = SellHipNewestObject();
  Split              *split  = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipPCParent(pc)->setup(pc));
  if (!SellHipMatHasOurVectors(pc->pmat) && !SellHipMatHasOurVectors(pc->mat)) PetscFunctionReturn(PETSC_SUCCESS);
  /* Without this method, PCMatApply() goes column by column. */
  if (!SellHipObjectsAreObserved()) pc->ops->matapply = NULL;
  if (!pc->ops->matapply) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipAttach(pc, key, sizeof(*split), &split));
  if (!pc->setupcalled) {
    split->before = before;
    split->last   = SellHipNewestObject();
  }
  if (pc->ops->matapply != PCMatApply_FieldSplit_SellHip) split->apply = pc->ops->matapply;
  pc->ops->matapply = PCMatApply_FieldSplit_SellHip;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCRegisterFieldSplit_SellHip(void)
{
  return SellHipPCWrap(PCFIELDSPLIT, &(struct _PCOps){.setup = PCSetUp_FieldSplit_SellHip});
}
