/* PETSc inverts the blocks, with its own pivoting and errors; we apply them. */
#include "ksp/pc/pbjacobi/pbjacobi.h"

#include "device/buffer.h"
#include "ksp/wrap.h"
#include "mat/impls/sell/parent.h"
#include "smooth/kernels.h"
#include "sys/log.h"
#include "vec/impls/sellhip/access.h"

/* The data of a PC that is set up for the device. */
typedef struct {
  PetscInt      rows, block_size;
  SellHipBuffer inverses;
} Blocks;

static PetscErrorCode Apply(const Blocks *blocks, bool transposed, Vec x, Vec y)
{
  const SellHipBlockKernels *kernels = SellHipDeviceCurrent()->backend->blocks;
  SellHipVecView             views[] = {{.vector = x, .access = SELLHIP_READ}, {.vector = y, .access = SELLHIP_WRITE}};
  const PetscScalar         *inverses;

  PetscFunctionBegin;
  SellHipCall(SellHipBufferUse(blocks->inverses, &inverses));
  PetscCall(SellHipVecsOpen(2, views));
  PetscCall(SellHipVecsClose(
      2, views,
      kernels->multiply(blocks->rows, blocks->block_size, inverses, transposed, views[0].array, views[1].array)));
  PetscCall(SellHipLogFlops((2.0 * blocks->block_size - 1) * blocks->rows));
  PetscCall(SellHipLogWait());
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_PBJacobi_SellHip(PC pc, SellHipPC *self, Vec x, Vec y)
{
  return self->data ? Apply(self->data, false, x, y) : self->parent.apply(pc, x, y);
}

static PetscErrorCode PCApplyTranspose_PBJacobi_SellHip(PC pc, SellHipPC *self, Vec x, Vec y)
{
  return self->data ? Apply(self->data, true, x, y) : self->parent.applytranspose(pc, x, y);
}

static PetscErrorCode DropBlocks(SellHipPC *self)
{
  Blocks *blocks = self->data;

  PetscFunctionBegin;
  if (blocks) SellHipBufferRelease(&blocks->inverses);
  PetscCall(PetscFree(self->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UploadBlocks(Mat A, SellHipPC *self)
{
  const PetscScalar *inverses;
  Blocks            *blocks;
  SellHipStatus      status;

  PetscFunctionBegin;
  PetscCall(MatInvertBlockDiagonal(A, &inverses)); /* the matrix has kept them */
  PetscCall(PetscNew(&blocks));
  self->data = blocks;
  PetscCall(MatGetLocalSize(A, &blocks->rows, NULL));
  PetscCall(MatGetBlockSize(A, &blocks->block_size));
  status = SellHipBufferFromHost(inverses, sizeof(*inverses) * blocks->rows * blocks->block_size, &blocks->inverses);
  if (status) PetscCall(DropBlocks(self));
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_PBJacobi_SellHip(PC pc, SellHipPC *self)
{
  PetscBool ours;

  PetscFunctionBegin;
  PetscCall(DropBlocks(self));
  PetscCall(self->parent.setup(pc));
  PetscCall(MatIsSellHip(pc->pmat, &ours));
  if (!ours || MatSellHipIsBoundToCpu(pc->pmat)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipUseDevice());
  if (SellHipDeviceCurrent()->backend->blocks) PetscCall(UploadBlocks(pc->pmat, self));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCView_PBJacobi_SellHip(PC pc, SellHipPC *self, PetscViewer viewer)
{
  PetscBool ascii;

  PetscFunctionBegin;
  PetscCall(self->parent.view(pc, viewer));
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &ascii));
  if (self->data && ascii)
    PetscCall(PetscViewerASCIIPrintf(viewer, "  applied on the %s device by sellhip\n", SellHipDeviceCurrent()->name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCRegisterPBJacobi_SellHip(void)
{
  static const SellHipPCOverrides overrides = {.setup          = PCSetUp_PBJacobi_SellHip,
                                               .apply          = PCApply_PBJacobi_SellHip,
                                               .applytranspose = PCApplyTranspose_PBJacobi_SellHip,
                                               .view           = PCView_PBJacobi_SellHip,
                                               .release        = DropBlocks};

  return SellHipPCOverride(PCPBJACOBI, &overrides);
}
