/* Point-block Jacobi on the device. PETSc inverts the blocks, with its own pivoting and errors; we apply them. */
#include "ksp/wrap.h"

#include "smooth/kernels.h"
#include "mat/impls/sell/parent.h"
#include "sys/log.h"
#include "vec/impls/sellhip/access.h"

/* Attached to a PC that is set up for the device. */
typedef struct {
  PetscInt     rows, block_size;
  PetscScalar *inverses; /* on the device */
  PetscErrorCode (*host_apply)(PC, Vec, Vec), (*host_apply_transpose)(PC, Vec, Vec);
} DeviceBlocks;

static const char blocks_key[] = "SellHipDeviceBlocks";

static PetscErrorCode Apply(PC pc, bool transposed, Vec x, Vec y)
{
  const SellHipBlockKernels *kernels = SellHipDeviceCurrent()->backend->blocks;
  SellHipVecView             views[] = {{.vector = x, .access = SELLHIP_READ}, {.vector = y, .access = SELLHIP_WRITE}};
  DeviceBlocks              *blocks  = SellHipAttached(pc, blocks_key);

  PetscFunctionBegin;
  SellHipCall(SellHipUnspill((void **)&blocks->inverses));
  PetscCall(SellHipVecsOpen(2, views));
  PetscCall(SellHipVecsClose(2, views,
                             kernels->multiply(blocks->rows, blocks->block_size, blocks->inverses, transposed,
                                               views[0].array, views[1].array)));
  PetscCall(SellHipLogFlops((2.0 * blocks->block_size - 1) * blocks->rows));
  PetscCall(SellHipLogWait());
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_PBJacobi_SellHip(PC pc, Vec x, Vec y)
{
  return Apply(pc, false, x, y);
}

static PetscErrorCode PCApplyTranspose_PBJacobi_SellHip(PC pc, Vec x, Vec y)
{
  return Apply(pc, true, x, y);
}

static PetscErrorCode DropBlocks(PC pc)
{
  const DeviceBlocks *blocks = SellHipAttached(pc, blocks_key);

  PetscFunctionBegin;
  if (!blocks) PetscFunctionReturn(PETSC_SUCCESS);
  SellHipRelease(blocks->inverses);
  pc->ops->apply          = blocks->host_apply;
  pc->ops->applytranspose = blocks->host_apply_transpose;
  PetscCall(PetscObjectCompose((PetscObject)pc, blocks_key, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UploadBlocks(PC pc)
{
  const PetscScalar *inverses;
  DeviceBlocks       uploaded = {.host_apply = pc->ops->apply, .host_apply_transpose = pc->ops->applytranspose};
  DeviceBlocks      *blocks   = NULL;
  SellHipStatus      status;
  size_t             bytes;

  PetscFunctionBegin;
  PetscCall(MatInvertBlockDiagonal(pc->pmat, &inverses)); /* the matrix has kept them */
  PetscCall(MatGetLocalSize(pc->pmat, &uploaded.rows, NULL));
  PetscCall(MatGetBlockSize(pc->pmat, &uploaded.block_size));
  bytes = sizeof(*inverses) * uploaded.rows * uploaded.block_size;
  SellHipCall(SellHipAllocate(bytes, (void **)&uploaded.inverses));
  status = SellHipUpload(uploaded.inverses, inverses, bytes);
  if (status) SellHipRelease(uploaded.inverses);
  SellHipCall(status);

  PetscCall(SellHipAttach(pc, blocks_key, sizeof(*blocks), &blocks));
  *blocks                 = uploaded;
  pc->ops->apply          = PCApply_PBJacobi_SellHip;
  pc->ops->applytranspose = PCApplyTranspose_PBJacobi_SellHip;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_PBJacobi_SellHip(PC pc)
{
  PetscBool ours;

  PetscFunctionBegin;
  PetscCall(DropBlocks(pc));
  PetscCall(SellHipPCParent(pc)->setup(pc));
  PetscCall(MatIsSellHip(pc->pmat, &ours));
  if (!ours || MatSellHipIsBoundToCpu(pc->pmat)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SellHipUseDevice());
  if (SellHipDeviceCurrent()->backend->blocks) PetscCall(UploadBlocks(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCView_PBJacobi_SellHip(PC pc, PetscViewer viewer)
{
  const DeviceBlocks *blocks = SellHipAttached(pc, blocks_key);
  PetscBool           ascii;

  PetscFunctionBegin;
  PetscCall(SellHipPCParent(pc)->view(pc, viewer));
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &ascii));
  if (blocks && ascii)
    PetscCall(PetscViewerASCIIPrintf(viewer, "  applied on the %s device by sellhip\n", SellHipDeviceCurrent()->name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCReset_PBJacobi_SellHip(PC pc)
{
  PetscFunctionBegin;
  PetscCall(DropBlocks(pc));
  if (SellHipPCParent(pc)->reset) PetscCall(SellHipPCParent(pc)->reset(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCDestroy_PBJacobi_SellHip(PC pc)
{
  PetscFunctionBegin;
  PetscCall(DropBlocks(pc));
  PetscCall(SellHipPCParent(pc)->destroy(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCRegisterPBJacobi_SellHip(void)
{
  return SellHipPCWrap(PCPBJACOBI, &(struct _PCOps){.setup   = PCSetUp_PBJacobi_SellHip,
                                                    .view    = PCView_PBJacobi_SellHip,
                                                    .reset   = PCReset_PBJacobi_SellHip,
                                                    .destroy = PCDestroy_PBJacobi_SellHip});
}
