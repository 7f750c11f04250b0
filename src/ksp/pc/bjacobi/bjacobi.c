/* PETSc sets up each block's solver, with its own ordering, fill and shift. Where each of them only applies a factor of
   ours, all those solves share two launches. */
#include "ksp/pc/bjacobi/bjacobi.h"

#include "ksp/plain.h"
#include "ksp/wrap.h"
#include "mat/impls/sell/factor/factorimpl.h"
#include "mat/impls/sell/parent.h"

typedef struct {
  SellHipBlockSolver solver;
  PetscBool          was_batched; /* the latest application */
} Blocks;

/* NULL unless KSPSolve() would do nothing but MatSolve(), with success. */
static PetscErrorCode GetPlainFactor(KSP ksp, Mat *F)
{
  const PC  pc = ksp->pc;
  PetscBool only_applies, is_factor, in_place;

  PetscFunctionBegin;
  *F = NULL;
  PetscCall(KSPOnlyApplies(ksp, &only_applies));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)pc, &is_factor, PCILU, PCICC, ""));
  if (!only_applies || !is_factor) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(KSPSetUp(ksp));
  PetscCall(PCFactorGetUseInPlace(pc, &in_place));
  if (in_place || pc->failedreason) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCFactorGetMatrix(pc, F));
  if (!MatFactorCanBatch_SellHip(*F)) *F = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(PC pc, SellHipPC *self, PetscBool transposed, Vec x, Vec y)
{
  PetscInt       count = 0, found = 0;
  PetscBool      is_ours;
  PetscErrorCode error = PETSC_SUCCESS;
  KSP           *solvers;
  Mat           *factors = NULL;
  Blocks        *blocks;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(pc->pmat, &is_ours));
  if (is_ours) PetscCall(PCBJacobiGetSubKSP(pc, &count, NULL, &solvers));
  if (count < 2) {
    PetscCall((transposed ? self->parent.applytranspose : self->parent.apply)(pc, x, y));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (!self->data) PetscCall(PetscCalloc(sizeof(Blocks), &self->data));
  blocks = self->data;
  PetscCall(PetscMalloc1(count, &factors));
  while (found < count && !(error = GetPlainFactor(solvers[found], &factors[found])) && factors[found]) found++;
  blocks->was_batched = (PetscBool)(found == count);
  if (blocks->was_batched) error = MatSolveBlocks_SellHip(&blocks->solver, count, factors, transposed, x, y);
  else if (!error) error = (transposed ? self->parent.applytranspose : self->parent.apply)(pc, x, y);
  for (PetscInt i = 0; blocks->was_batched && !error && i < count; i++) { /* as their KSPSolve() would leave them */
    solvers[i]->its    = 1;
    solvers[i]->reason = KSP_CONVERGED_ITS;
    solvers[i]->totalits++;
  }
  PetscCall(PetscFree(factors));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_BJacobi_SellHip(PC pc, SellHipPC *self, Vec x, Vec y)
{
  return Apply(pc, self, PETSC_FALSE, x, y);
}

static PetscErrorCode PCApplyTranspose_BJacobi_SellHip(PC pc, SellHipPC *self, Vec x, Vec y)
{
  return Apply(pc, self, PETSC_TRUE, x, y);
}

static PetscErrorCode PCView_BJacobi_SellHip(PC pc, SellHipPC *self, PetscViewer viewer)
{
  const Blocks *blocks = self->data;
  PetscBool     is_ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  if (is_ascii && blocks && !SellHipDeviceIsHost())
    PetscCall(PetscViewerASCIIPrintf(viewer, "  sellhip: the blocks are solved %s\n",
                                     blocks->was_batched
                                         ? "together, on the device"
                                         : "one by one, through the host; the device takes them together "
                                           "if each is a plain preonly with ilu or icc on the device"));
  PetscCall(self->parent.view(pc, viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyBlocks(SellHipPC *self)
{
  Blocks *blocks = self->data;

  PetscFunctionBegin;
  if (blocks && blocks->solver.batch) blocks->solver.kernels->destroy_batch(blocks->solver.batch);
  PetscCall(PetscFree(self->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCRegisterBJacobi_SellHip(void)
{
  static const SellHipPCOverrides overrides = {.apply          = PCApply_BJacobi_SellHip,
                                               .applytranspose = PCApplyTranspose_BJacobi_SellHip,
                                               .view           = PCView_BJacobi_SellHip,
                                               .release        = DestroyBlocks};

  return SellHipPCOverride(PCBJACOBI, &overrides);
}
