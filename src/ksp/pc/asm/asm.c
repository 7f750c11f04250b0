/* Keeps additive Schwarz on the device when its blocks use sellhip vectors. PETSc sets it up and owns the blocks'
   solvers; only the scatters around them are ours. */
#include "ksp/pc/asm/asm.h"

#include "ksp/wrap.h"
#include "vec/impls/sellhip/mirror.h"
#include "vec/impls/sellhip/scatter.h"
#include "vec/impls/sellhip/type.h"

#include <petscksp.h>
#include <petsc/private/pcasmimpl.h>

typedef struct {
  SellHipScatter restriction, prolongation; /* between the rank's subdomain and the block; the second may be NULL */
} Block;

typedef struct {
  SellHipScatter restriction; /* between the whole vector and the rank's subdomain */
  PetscInt       block_count;
  Block         *blocks;
} Scatters;

static PetscErrorCode DestroyScatters(SellHipPC *self)
{
  Scatters *scatters = self->data;

  PetscFunctionBegin;
  if (!scatters) PetscFunctionReturn(PETSC_SUCCESS);
  for (PetscInt i = 0; i < scatters->block_count; i++) {
    PetscCall(SellHipScatterDestroy(&scatters->blocks[i].restriction));
    PetscCall(SellHipScatterDestroy(&scatters->blocks[i].prolongation));
  }
  PetscCall(SellHipScatterDestroy(&scatters->restriction));
  PetscCall(PetscFree(scatters->blocks));
  PetscCall(PetscFree(self->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateScatters(PC pc, SellHipPC *self, int *complete)
{
  const PC_ASM *schwarz  = pc->data;
  Scatters     *scatters = NULL;

  PetscFunctionBegin;
  PetscCall(PetscNew(&scatters));
  self->data = scatters;
  PetscCall(PetscCalloc1(schwarz->n_local_true, &scatters->blocks));
  scatters->block_count = schwarz->n_local_true;
  PetscCall(SellHipScatterCreate(schwarz->restriction, &scatters->restriction));
  *complete = scatters->restriction != NULL;
  for (PetscInt i = 0; i < scatters->block_count && *complete; i++) {
    Block *block = &scatters->blocks[i];

    PetscCall(SellHipScatterCreate(schwarz->lrestriction[i], &block->restriction));
    if (schwarz->lprolongation) PetscCall(SellHipScatterCreate(schwarz->lprolongation[i], &block->prolongation));
    *complete = block->restriction && (block->prolongation || !schwarz->lprolongation);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AllAgree(PC pc, int *flag)
{
  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, flag, 1, MPI_INT, MPI_LAND, PetscObjectComm((PetscObject)pc)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_ASM_SellHip(PC pc, SellHipPC *self)
{
  const PC_ASM  *schwarz = pc->data;
  SellHipMirror *mirror  = NULL;
  PetscErrorCode error;
  int            on_device;

  PetscFunctionBegin;
  PetscCall(self->parent.setup(pc));
  if (pc->setupcalled || !SellHipMatHasOurVectors(pc->pmat)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipMirrorGet(schwarz->lx, &mirror));
  on_device = mirror != NULL;
  PetscCall(AllAgree(pc, &on_device));
  if (!on_device) PetscFunctionReturn(PETSC_SUCCESS);
  error = CreateScatters(pc, self, &on_device);
  if (!error) PetscCall(AllAgree(pc, &on_device));
  if (error || !on_device) PetscCall(DestroyScatters(self));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const Scatters *UsableScatters(PC pc, const SellHipPC *self)
{
  return ((PC_ASM *)pc->data)->loctype == PC_COMPOSITE_ADDITIVE ? self->data : NULL;
}

static PetscErrorCode PCApply_ASM_SellHip(PC pc, SellHipPC *self, Vec x, Vec y)
{
  const PC_ASM   *schwarz  = pc->data;
  const Scatters *scatters = UsableScatters(pc, self);

  PetscFunctionBegin;
  if (!scatters) {
    PetscCall(self->parent.apply(pc, x, y));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(SellHipScatterReplace(scatters->restriction, x, schwarz->lx,
                                  schwarz->type & PC_ASM_RESTRICT ? SCATTER_FORWARD : SCATTER_FORWARD_LOCAL));
  for (PetscInt i = 0; i < scatters->block_count; i++) {
    const Block    *block     = &scatters->blocks[i];
    const PetscBool restricts = (PetscBool)(block->prolongation && schwarz->type != PC_ASM_INTERPOLATE);

    PetscCall(SellHipScatterReplace(block->restriction, schwarz->lx, schwarz->x[i], SCATTER_FORWARD));
    PetscCall(KSPSolve(schwarz->ksp[i], schwarz->x[i], schwarz->y[i]));
    PetscCall(KSPCheckSolve(schwarz->ksp[i], pc, schwarz->y[i]));
    PetscCall((i == 0 ? SellHipScatterReplace : SellHipScatterAdd)(restricts ? block->prolongation : block->restriction,
                                                                   schwarz->y[i], schwarz->ly,
                                                                   restricts ? SCATTER_FORWARD : SCATTER_REVERSE));
  }
  PetscCall(SellHipScatterReplace(scatters->restriction, schwarz->ly, y,
                                  schwarz->type & PC_ASM_INTERPOLATE ? SCATTER_REVERSE : SCATTER_REVERSE_LOCAL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCView_ASM_SellHip(PC pc, SellHipPC *self, PetscViewer viewer)
{
  const PC_ASM   *schwarz  = pc->data;
  const Scatters *scatters = UsableScatters(pc, self);
  SellHipMirror  *mirror   = NULL;
  PetscBool       is_ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  if (schwarz->lx) PetscCall(SellHipMirrorGet(schwarz->lx, &mirror));
  if (is_ascii && mirror)
    PetscCall(PetscViewerASCIIPrintf(viewer, "  sellhip: scatters %s\n",
                                     scatters
                                         ? "run on the device"
                                         : "copy whole vectors to the host; the device takes only the additive local "
                                           "type, with general index sets that repeat no entry"));
  PetscCall(self->parent.view(pc, viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCRegisterASM_SellHip(void)
{
  static const SellHipPCOverrides overrides = {.setup   = PCSetUp_ASM_SellHip,
                                               .apply   = PCApply_ASM_SellHip,
                                               .view    = PCView_ASM_SellHip,
                                               .release = DestroyScatters};

  return SellHipPCOverride(PCASM, &overrides);
}
