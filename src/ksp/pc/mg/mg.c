/* While PCMG works it keeps the caller's right-hand side in the place of one of its own, and after an error it would
   free it. */
#include "ksp/utils/recovery.h"

#include <petsc/private/pcmgimpl.h>

PetscErrorCode SellHipPCMGGiveBack(PC pc, const void *b)
{
  const PC_MG *mg                              = pc->data;
  PetscErrorCode (*get_levels)(PC, PetscInt *) = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectQueryFunction((PetscObject)pc, "PCMGGetLevels_C", &get_levels));
  if (get_levels && mg->levels) {
    PC_MG_Levels *finest = mg->levels[mg->levels[0]->levels - 1];

    if (finest->b == b) finest->b = NULL;
    if (finest->B == b) finest->B = NULL;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GiveBackOnError(PC pc, const void *b, PetscErrorCode error)
{
  PetscFunctionBegin;
  if (error) PetscCall(SellHipPCMGGiveBack(pc, b));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_MG_SellHip(PC pc, Vec b, Vec x)
{
  return GiveBackOnError(pc, b, SellHipPCParent(pc)->apply(pc, b, x));
}

static PetscErrorCode PCApplyTranspose_MG_SellHip(PC pc, Vec b, Vec x)
{
  return GiveBackOnError(pc, b, SellHipPCParent(pc)->applytranspose(pc, b, x));
}

static PetscErrorCode PCMatApply_MG_SellHip(PC pc, Mat B, Mat X)
{
  return GiveBackOnError(pc, B, SellHipPCParent(pc)->matapply(pc, B, X));
}

/* PCGAMG starts as one of these. */
PetscErrorCode PCRegisterMG_SellHip(void)
{
  return SellHipPCWrap(PCMG, &(struct _PCOps){.apply          = PCApply_MG_SellHip,
                                              .applytranspose = PCApplyTranspose_MG_SellHip,
                                              .matapply       = PCMatApply_MG_SellHip});
}
