/* The sweeps are the matrix's, which may serve several preconditioners, so each lends it its ordering for one call. */
#include "ksp/pc/sor/sor.h"

#include "ksp/wrap.h"
#include "mat/impls/sell/sor.h"

/* A PC's data points here if it is multicolor, and is NULL otherwise. That survives PCReset(). */
static char multicolor;

static PetscErrorCode PCSetFromOptions_SOR_SellHip(PC pc, SellHipPC *self, SellHipOptionItems PetscOptionsObject)
{
  const char *const orderings[] = {MATORDERINGNATURAL, MATORDERINGMULTICOLOR};
  PetscInt          chosen      = self->data != NULL;

  PetscFunctionBegin;
  PetscCall(self->parent.setfromoptions(pc, PetscOptionsObject));
  PetscCall(PetscOptionsEList("-pc_sor_sellhip_ordering", "The order of the rows in a GPU's sweeps", "MATSELLHIP",
                              orderings, 2, orderings[chosen], &chosen, NULL));
  self->data = chosen ? &multicolor : NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Lend(PC pc, const SellHipPC *self, PetscBool lends)
{
  PetscBool is_ours;

  PetscFunctionBegin;
  if (!self->data || !pc->pmat->assembled) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatIsSellHip(pc->pmat, &is_ours));
  if (is_ours) PetscCall(MatSellHipSetSorOrdering(pc->pmat, lends));
  else if (lends) PetscCall(PetscInfo(pc, "The sweeps are in natural order: the matrix is not a " MATSELLHIP "\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TakeBack(PC pc, const SellHipPC *self, PetscErrorCode error)
{
  PetscFunctionBegin;
  PetscCall(Lend(pc, self, PETSC_FALSE));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_SOR_SellHip(PC pc, SellHipPC *self, Vec x, Vec y)
{
  const PetscErrorCode error = Lend(pc, self, PETSC_TRUE);

  return error ? error : TakeBack(pc, self, self->parent.apply(pc, x, y));
}

static PetscErrorCode PCApplyTranspose_SOR_SellHip(PC pc, SellHipPC *self, Vec x, Vec y)
{
  const PetscErrorCode error = Lend(pc, self, PETSC_TRUE);

  return error ? error : TakeBack(pc, self, self->parent.applytranspose(pc, x, y));
}

static PetscErrorCode PCApplyRichardson_SOR_SellHip(PC pc, SellHipPC *self, Vec b, Vec x, Vec work, PetscReal rtol,
                                                    PetscReal atol, PetscReal dtol, PetscInt most,
                                                    PetscBool guess_is_zero, PetscInt *done,
                                                    PCRichardsonConvergedReason *reason)
{
  const PetscErrorCode error = Lend(pc, self, PETSC_TRUE);

  if (error) return error;
  return TakeBack(pc, self,
                  self->parent.applyrichardson(pc, b, x, work, rtol, atol, dtol, most, guess_is_zero, done, reason));
}

static PetscErrorCode PCView_SOR_SellHip(PC pc, SellHipPC *self, PetscViewer viewer)
{
  PetscBool is_ascii, is_ours = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(self->parent.view(pc, viewer));
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  if (!is_ascii || !pc->pmat) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatIsSellHip(pc->pmat, &is_ours));
  if (is_ours) PetscCall(MatSellHipViewSor(pc->pmat, (PetscBool)(self->data != NULL), viewer));
  else if (self->data)
    PetscCall(
        PetscViewerASCIIPrintf(viewer, "  sellhip: sweeps in natural order: the matrix is not a " MATSELLHIP "\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCRegisterSOR_SellHip(void)
{
  static const SellHipPCOverrides overrides = {.setfromoptions  = PCSetFromOptions_SOR_SellHip,
                                               .apply           = PCApply_SOR_SellHip,
                                               .applytranspose  = PCApplyTranspose_SOR_SellHip,
                                               .applyrichardson = PCApplyRichardson_SOR_SellHip,
                                               .view            = PCView_SOR_SellHip};

  return SellHipPCOverride(PCSOR, &overrides);
}
