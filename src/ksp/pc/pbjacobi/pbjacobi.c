/* pbjacobi and vpbjacobi. The device inverts the blocks unless one is in doubt. Then PETSc inverts them all, so that
   zero pivots, NaN and Inf have its results and its errors. Either way the device applies them. */
#include "ksp/pc/pbjacobi/pbjacobi.h"

#include "ksp/attach.h"
#include "ksp/blocks.h"
#include "ksp/wrap.h"
#include "mat/impls/sell/mpisellhip.h"
#include "mat/impls/sell/seqsellhip.h"

/* One thread inverts a block, in a time that grows as the cube of its size. */
enum { LARGEST_DEVICE_BLOCK = 32 };

/* The data of a PC that is set up for the device. */
typedef struct {
  SellHipBlocks blocks;
  const char   *why_host; /* inverted them; NULL if the device did */
} Inverses;

/* The matrix of the latest setup by PETSc, whose pbjacobi points into it. */
typedef struct {
  Mat           matrix; /* only compared */
  PetscObjectId id;
} Lender;

static const char lender_key[] = "SellHipLender";

static PetscBool IsVariable(PC pc)
{
  return (PetscBool)(strcmp(((PetscObject)pc)->type_name, PCVPBJACOBI) == 0);
}

/* A new pattern replaces all the contents of a stand-in, so even a PC that is reused must then invert again. */
static PetscErrorCode ApplyOnHost(PC pc, SellHipPC *self, PetscBool is_transposed, Vec x, Vec y)
{
  const Lender *lender = SellHipAttached(pc, lender_key);

  PetscFunctionBegin;
  if (lender && lender->matrix == pc->pmat && lender->id != ((PetscObject)pc->pmat)->id && !IsVariable(pc)) {
    pc->setupcalled = PETSC_FALSE;
    PetscCall(PCSetUp(pc));
  }
  PetscCall((is_transposed ? self->parent.applytranspose : self->parent.apply)(pc, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_OnDevice(PC pc, SellHipPC *self, Vec x, Vec y)
{
  const Inverses *inverses = self->data;

  return inverses ? SellHipBlocksApply(&inverses->blocks, PETSC_FALSE, x, y) : ApplyOnHost(pc, self, PETSC_FALSE, x, y);
}

static PetscErrorCode PCApplyTranspose_OnDevice(PC pc, SellHipPC *self, Vec x, Vec y)
{
  const Inverses *inverses = self->data;

  return inverses ? SellHipBlocksApply(&inverses->blocks, PETSC_TRUE, x, y) : ApplyOnHost(pc, self, PETSC_TRUE, x, y);
}

/* Stands for a method that only PETSc's setup would have chosen, since the wrapper overrides none that is absent. */
static PetscErrorCode PCApply_Unchosen(PC pc, PETSC_UNUSED Vec x, PETSC_UNUSED Vec y)
{
  SETERRQ(PetscObjectComm((PetscObject)pc), PETSC_ERR_SUP, "In this PETSc, %s has that operation only on the device",
          ((PetscObject)pc)->type_name);
}

static PetscErrorCode DropInverses(SellHipPC *self)
{
  Inverses *inverses = self->data;

  PetscFunctionBegin;
  if (inverses) SellHipBlocksDestroy(&inverses->blocks);
  PetscCall(PetscFree(self->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sizes that do not tile the rows are left to PETSc, and its error. */
static PetscErrorCode CreateBlocks(PC pc, SellHipBlocks *blocks, PetscBool *are_valid)
{
  const PetscInt  rows  = pc->pmat->rmap->n;
  const PetscInt *sizes = NULL;
  PetscInt        count = 0, size = 1;
  PetscInt64      covered = 0;

  PetscFunctionBegin;
  *are_valid = (PetscBool)(rows == pc->pmat->cmap->n);
  if (IsVariable(pc)) PetscCall(MatGetVariableBlockSizes(pc->pmat, &count, &sizes));
  else {
    PetscCall(MatGetBlockSize(pc->pmat, &size));
    count = rows / size;
  }
  for (PetscInt b = 0; sizes && b < count; b++) {
    covered += sizes[b];
    if (sizes[b] < 0) *are_valid = PETSC_FALSE;
  }
  if ((sizes ? covered : count * size) != rows) *are_valid = PETSC_FALSE;
  if (*are_valid) SellHipCall(SellHipBlocksCreate(count, size, sizes, blocks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The mirror is made while the CSR is held, so that the two share one upload. */
static PetscErrorCode InvertOnDevice(Mat own, SellHipCopies *copies, SellHipBlocks *blocks, bool *are_sound)
{
  const SellHipMatMirror *mirror;
  SellHipCsr             *csr    = NULL;
  SellHipBuffer           values = NULL;
  PetscErrorCode          error  = PETSC_SUCCESS;
  SellHipStatus           status;

  PetscFunctionBegin;
  PetscCall(SellHipCheckHasValues(&copies->host));
  status = SellHipCopiesGetCsr(copies, &csr);
  if (!status) status = SellHipCopiesGetValues(copies, &values);
  SellHipBufferRelease(&values);
  if (!status) status = SellHipBlocksInvert(blocks, csr, are_sound);
  if (!status) error = MatSeqSellHipGetMirror(own, PETSC_FALSE, &mirror);
  SellHipCsrRelease(&csr);
  SellHipCall(status);
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TryDevice(PC pc, Inverses *inverses)
{
  SellHipCopies *copies    = NULL;
  bool           are_sound = false;
  Mat            own       = pc->pmat;

  PetscFunctionBegin;
  if (MatSellHipIsParallel(own)) PetscCall(MatMPISellHipGetBlocks(pc->pmat, &own, NULL));
  PetscCall(MatSeqSellHipGetCopies(own, &copies));
  if (inverses->blocks.largest > LARGEST_DEVICE_BLOCK) inverses->why_host = "they are large";
  else if (pc->mat != pc->pmat && !SellHipMatMirrorExists(&copies->mirror[false]))
    inverses->why_host = "their matrix is not on the device";
  else if (pc->pmat->factorerrortype || own->factorerrortype) inverses->why_host = "their matrix has had a zero pivot";
  else {
    PetscCall(InvertOnDevice(own, copies, &inverses->blocks, &are_sound));
    if (copies->sorted.place) inverses->why_host = "their matrix has unsorted rows";
    else if (!are_sound) inverses->why_host = "one is nearly singular, or not finite";
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The matrix keeps the inverses of pbjacobi, but those of vpbjacobi are private to it, and are made again. */
static PetscErrorCode InvertOnHost(PC pc, SellHipPC *self, Inverses *inverses)
{
  const PetscScalar *entries;
  PetscScalar       *made = NULL;
  SellHipStatus      status;

  PetscFunctionBegin;
  PetscCall(PetscInfo(pc, "The host inverts the blocks, since %s\n", inverses->why_host));
  PetscCall(self->parent.setup(pc));
  if (IsVariable(pc)) {
    const PetscInt *sizes;
    PetscInt        count;

    PetscCall(MatGetVariableBlockSizes(pc->pmat, &count, &sizes));
    PetscCall(PetscMalloc1((size_t)inverses->blocks.entry_count, &made));
    PetscCall(MatInvertVariableBlockDiagonal(pc->pmat, count, sizes, made));
    entries = made;
  } else PetscCall(MatInvertBlockDiagonal(pc->pmat, &entries));
  status = SellHipBlocksUpload(&inverses->blocks, entries);
  PetscCall(PetscFree(made));
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUp(PC pc, SellHipPC *self)
{
  Inverses *inverses = NULL;
  PetscBool suits;

  PetscFunctionBegin;
  PetscCall(MatIsSellHip(pc->pmat, &suits));
  if (suits && pc->pmat->assembled && !pc->pmat->factortype && !MatSellHipIsBoundToCpu(pc->pmat)) {
    PetscCall(SellHipUseDevice());
    if (SellHipDeviceCurrent()->backend->blocks) PetscCall(PetscNew(&inverses));
  }
  self->data = inverses;
  if (inverses) PetscCall(CreateBlocks(pc, &inverses->blocks, &suits));
  if (!inverses || !suits) {
    Lender *lender = NULL;

    PetscCall(DropInverses(self));
    PetscCall(self->parent.setup(pc));
    PetscCall(SellHipAttach(pc, lender_key, sizeof(*lender), &lender));
    *lender = (Lender){pc->pmat, ((PetscObject)pc->pmat)->id};
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(TryDevice(pc, inverses));
  if (inverses->why_host) PetscCall(InvertOnHost(pc, self, inverses));
  if (!pc->ops->apply) pc->ops->apply = PCApply_Unchosen;
  if (!pc->ops->applytranspose) pc->ops->applytranspose = PCApply_Unchosen;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_OnDevice(PC pc, SellHipPC *self)
{
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(DropInverses(self));
  error = SetUp(pc, self);
  if (error) PetscCall(DropInverses(self));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The parent knows the sizes only if it has been set up. */
static PetscErrorCode PCView_OnDevice(PC pc, SellHipPC *self, PetscViewer viewer)
{
  const Inverses *inverses = self->data;
  PetscBool       is_ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  if (!inverses || !is_ascii) {
    PetscCall(self->parent.view(pc, viewer));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (IsVariable(pc)) {
    PetscCall(PetscViewerASCIIPrintf(viewer, "  number of blocks: %" PetscInt_FMT "\n", inverses->blocks.count));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  block sizes: min=%" PetscInt_FMT " max=%" PetscInt_FMT "\n",
                                     inverses->blocks.smallest, inverses->blocks.largest));
  } else PetscCall(PetscViewerASCIIPrintf(viewer, "  point-block size %" PetscInt_FMT "\n", inverses->blocks.largest));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  %sapplied on the %s device by sellhip\n",
                                   inverses->why_host ? "" : "inverted and ", SellHipDeviceCurrent()->name));
  if (inverses->why_host)
    PetscCall(PetscViewerASCIIPrintf(viewer, "  the host inverts the blocks, since %s\n", inverses->why_host));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCRegisterPBJacobi_SellHip(void)
{
  static const SellHipPCOverrides overrides = {.setup          = PCSetUp_OnDevice,
                                               .apply          = PCApply_OnDevice,
                                               .applytranspose = PCApplyTranspose_OnDevice,
                                               .view           = PCView_OnDevice,
                                               .release        = DropInverses};

  PetscFunctionBegin;
  PetscCall(SellHipPCOverride(PCPBJACOBI, &overrides));
  PetscCall(SellHipPCOverride(PCVPBJACOBI, &overrides));
  PetscFunctionReturn(PETSC_SUCCESS);
}
