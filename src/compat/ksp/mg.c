/* Limit: while PCMG works it keeps the caller's right-hand side in the place of one of its own, and after an error it
   would free it.
   Versions: 3.18 to 3.26. Test: tests/faults/multigrid.c. */
#include "compat/ksp/workarounds.h"
#include "ksp/wrap.h"

#include <petsc/private/pcmgimpl.h>

/* `b` is a Vec or a Mat. */
static PetscErrorCode GiveBackOnError(PC pc, const void *b, PetscErrorCode error)
{
  const PC_MG *mg = pc->data;

  PetscFunctionBegin;
  if (error && mg->levels) {
    PC_MG_Levels *finest = mg->levels[mg->levels[0]->levels - 1];

    if (finest->b == b) finest->b = NULL;
    if (finest->B == b) finest->B = NULL;
  }
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_MG_SellHip(PC pc, SellHipPC *self, Vec b, Vec x)
{
  PetscFunctionBegin;
  PetscCall(PCMGReplaceHostVectors_SellHip(pc, b));
  PetscCall(GiveBackOnError(pc, b, self->parent.apply(pc, b, x)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApplyTranspose_MG_SellHip(PC pc, SellHipPC *self, Vec b, Vec x)
{
  PetscFunctionBegin;
  PetscCall(PCMGReplaceHostVectors_SellHip(pc, b));
  PetscCall(GiveBackOnError(pc, b, self->parent.applytranspose(pc, b, x)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCMatApply_MG_SellHip(PC pc, SellHipPC *self, Mat B, Mat X)
{
  return GiveBackOnError(pc, B, self->parent.matapply(pc, B, X));
}

#if PETSC_VERSION_GE(3, 24, 0)
static PetscErrorCode PCMatApplyTranspose_MG_SellHip(PC pc, SellHipPC *self, Mat B, Mat X)
{
  return GiveBackOnError(pc, B, self->parent.matapplytranspose(pc, B, X));
}
#endif

static PetscErrorCode PCApplyRichardson_MG_SellHip(PC pc, SellHipPC *self, Vec b, Vec x, Vec work, PetscReal rtol,
                                                   PetscReal atol, PetscReal dtol, PetscInt most,
                                                   PetscBool guess_is_zero, PetscInt *done,
                                                   PCRichardsonConvergedReason *reason)
{
  return GiveBackOnError(
      pc, b, self->parent.applyrichardson(pc, b, x, work, rtol, atol, dtol, most, guess_is_zero, done, reason));
}

PetscErrorCode PCRegisterMG_SellHip(void)
{
  static const SellHipPCOverrides overrides = {
    .apply           = PCApply_MG_SellHip,
    .applytranspose  = PCApplyTranspose_MG_SellHip,
    .applyrichardson = PCApplyRichardson_MG_SellHip,
    .matapply        = PCMatApply_MG_SellHip,
#if PETSC_VERSION_GE(3, 24, 0)
    .matapplytranspose = PCMatApplyTranspose_MG_SellHip,
#endif
  };

  return SellHipPCOverride(PCMG, &overrides);
}
