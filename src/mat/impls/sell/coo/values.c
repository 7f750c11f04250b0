#include "mat/impls/sell/coo/values.h"

#include "comm/shortage.h"
#include "mat/impls/sell/changes.h"
#include "mat/impls/sell/mpisellhip.h"
#include "mat/impls/sell/seqsellhip.h"

/* A sequential matrix is its own only block. */
typedef struct {
  int            count;
  Mat            matrix[2];
  SellHipCopies *copies[2];
} Blocks;

/* The device's arrays for one call. */
typedef struct {
  const PetscScalar *terms;
  const PetscInt    *sent_index;
  PetscScalar       *values[2];
  PetscScalar       *uploaded, *sent, *received; /* to be released */
} Arrays;

static size_t Bytes(PetscInt scalars)
{
  return (size_t)scalars * sizeof(PetscScalar);
}

static PetscErrorCode GetBlocks(Mat A, Blocks *blocks)
{
  PetscFunctionBegin;
  *blocks = (Blocks){.count = MatSellHipIsParallel(A) ? 2 : 1, .matrix = {A}};
  if (blocks->count == 2) PetscCall(MatMPISellHipGetBlocks(A, &blocks->matrix[0], &blocks->matrix[1]));
  for (int i = 0; i < blocks->count; i++) PetscCall(MatSeqSellHipGetCopies(blocks->matrix[i], &blocks->copies[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetTerms(const SellHipCoo *coo, const PetscScalar values[], PetscBool may_upload, Arrays *arrays)
{
  SellHipReach reach = SELLHIP_BOTH_REACH;
  PetscInt     count;

  PetscFunctionBegin;
  PetscCheck(coo->rows, PETSC_COMM_SELF, PETSC_ERR_INT_OVERFLOW,
             "A rank has too many COO entries for 32-bit indices on the device. Use more ranks, or values on the host");
  PetscCall(ISGetLocalSize(coo->rows, &count));
  if (!count) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(values, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL,
             "The COO values are NULL, but this rank gave MatSetPreallocationCOO() %" PetscInt_FMT " entries", count);
  SellHipCall(SellHipDeviceRuntime()->find_reach(values, &reach));
  arrays->terms = values;
  if (reach != SELLHIP_HOST_REACHES) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(may_upload, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "The COO values are in host memory, not on the %s device: give them to MatSetValuesCOO() instead, or take "
             "device memory from VecSellHipGetArrayWrite() or the GPU's runtime",
             SellHipDeviceCurrent()->name);
  SellHipCall(SellHipAllocateArray(count, &arrays->uploaded));
  SellHipCall(SellHipUpload(arrays->uploaded, values, Bytes(count)));
  arrays->terms = arrays->uploaded;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus GetMessages(SellHipCoo *coo, Arrays *arrays)
{
  const PetscInt sent = SellHipItemCount(coo->routes.owners);

  if (!coo->sent_on_device)
    SellHipTry(SellHipBufferCreateCopy(coo->sent, (size_t)sent * sizeof(PetscInt), &coo->sent_on_device));
  SellHipTry(SellHipBufferUse(coo->sent_on_device, &arrays->sent_index));
  SellHipTry(SellHipAllocateArray(sent, &arrays->sent));
  return SellHipAllocateArray(SellHipItemCount(coo->routes.holders), &arrays->received);
}

/* The CSR's values, which are the matrix's if they are to be added to. */
static SellHipStatus GetValues(SellHipCopies *copies, InsertMode mode, SellHipCooBlock *block, PetscScalar **values)
{
  SellHipCsr   *previous = block->csr;
  SellHipBuffer current  = NULL;
  SellHipStatus status   = SellHipCopiesGetCsr(copies, &block->csr);

  SellHipCsrRelease(&previous);
  if (!status && mode == ADD_VALUES) status = SellHipCopiesGetValues(copies, &current);
  SellHipBufferRelease(&current);
  SellHipTry(status);
  SellHipTry(SellHipBufferForHost((void *)copies->host.value, Bytes(copies->host.entries), &block->csr->value));
  return SellHipBufferUse(block->csr->value, values);
}

static PetscErrorCode PlanBlock(Mat A, SellHipCoo *coo, const SellHipCopies *copies, PetscBool is_ghost_block)
{
  SellHipCooBlock *block  = &coo->block[is_ghost_block];
  SellHipCooTarget target = {&copies->host, A->rmap, A->cmap, is_ghost_block, NULL};

  PetscFunctionBegin;
  if (block->pattern_id == copies->pattern_id) PetscFunctionReturn(PETSC_SUCCESS);
  if (is_ghost_block) PetscCall(MatMPIAIJGetSeqAIJ(A, NULL, NULL, &target.ghost_column));
  PetscCall(SellHipCooPlanSums(coo, &target));
  block->pattern_id = copies->pattern_id;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Does all that can fail for want of memory, and changes no value. */
static PetscErrorCode Prepare(Mat A, SellHipCoo *coo, InsertMode mode, Blocks *blocks, Arrays *arrays)
{
  PetscFunctionBegin;
  PetscCheck(A->insertmode == NOT_SET_VALUES, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The matrix has values from MatSetValues() that are not assembled: call MatAssemblyBegin() and "
             "MatAssemblyEnd() first");
  PetscCall(GetBlocks(A, blocks));
  for (int i = 0; i < blocks->count; i++) {
    PetscCall(SellHipCheckHasValues(&blocks->copies[i]->host));
    PetscCall(PlanBlock(A, coo, blocks->copies[i], (PetscBool)i));
    SellHipCall(GetValues(blocks->copies[i], mode, &coo->block[i], &arrays->values[i]));
  }
  SellHipCall(GetMessages(coo, arrays));
  if (SellHipDeviceIsPetscs()) PetscCall(SellHipJoinPetscStream());
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The rank's own terms are summed while the others' travel. */
static PetscErrorCode Sum(const SellHipCoo *coo, const Blocks *blocks, const Arrays *arrays, InsertMode mode)
{
  const SellHipTransfer transfer =
      SellHipRoutesTransfer(&coo->routes, PETSC_TRUE, MPIU_SCALAR, arrays->sent, arrays->received);
  SellHipStatus status = SellHipDeviceCurrent()->backend->csr->gather(SellHipItemCount(coo->routes.owners),
                                                                      arrays->sent_index, arrays->terms, arrays->sent);

  PetscFunctionBegin;
  PetscCall(SellHipChannelBegin(coo->routes.channel, &transfer));
  for (int i = 0; i < blocks->count && !status; i++) {
    SellHipCopies *const copies = blocks->copies[i];

    SellHipCopiesNoteChange(copies, &copies->host, SELLHIP_NEW_VALUES); /* so a failure leaves the host's values */
    if (mode == INSERT_VALUES) status = SellHipZero(arrays->values[i], Bytes(copies->host.entries));
    if (!status) status = SellHipCooAdd(&coo->block[i].own, arrays->terms, arrays->values[i]);
  }
  PetscCall(SellHipChannelEnd(coo->routes.channel, &status));
  for (int i = 0; i < blocks->count && !status; i++)
    status = SellHipCooAdd(&coo->block[i].received, arrays->received, arrays->values[i]);
  SellHipCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CopyToHost(const SellHipCsr *csr, Mat block)
{
  PetscScalar  *values;
  SellHipStatus status;

  PetscFunctionBegin;
  PetscCall(MatSeqAIJGetArrayWrite(block, &values));
  status = SellHipBufferToHost(csr->value, Bytes(csr->entries), values);
  PetscCall(MatSeqAIJRestoreArrayWrite(block, &values));
  SellHipCall(status);
  PetscCall(MatSellHipVouchForPattern(block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipSumValues(Mat A, const PetscScalar values[], PetscBool may_upload, InsertMode mode)
{
  const MPI_Comm comm    = PetscObjectComm((PetscObject)A);
  Mat_SellHip   *context = NULL;
  Blocks         blocks  = {0};
  Arrays         arrays  = {0};
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  PetscCheck(
      context->coo, comm, PETSC_ERR_ARG_WRONGSTATE,
      "COO values on the device need MatSetPreallocationCOO(), called after the matrix got the type " MATSELLHIP);
  PetscCheck(mode == INSERT_VALUES || mode == ADD_VALUES, comm, PETSC_ERR_ARG_OUTOFRANGE,
             "The mode of COO values must be INSERT_VALUES or ADD_VALUES");
  PetscCall(SellHipCooConnect(context->coo, A->rmap));
  error = SellHipUseDevice();
  if (!error) error = GetTerms(context->coo, values, may_upload, &arrays);
  if (!error) error = Prepare(A, context->coo, mode, &blocks, &arrays);
  error = SellHipShareFailure(comm, error);
  if (!error) error = SellHipShareFailure(comm, Sum(context->coo, &blocks, &arrays, mode));
  SellHipRelease(arrays.uploaded);
  SellHipRelease(arrays.sent);
  SellHipRelease(arrays.received);
  PetscCall(error);
  for (int i = 0; i < blocks.count; i++) PetscCall(CopyToHost(context->coo->block[i].csr, blocks.matrix[i]));
  PetscCall(MatSellHipVouchForPattern(A));
  context->coo->awaits_assembly = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipHandOverSums(Mat A)
{
  Mat_SellHip *context = NULL;
  Blocks       blocks  = {0};

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  if (!context->coo || !context->coo->awaits_assembly) PetscFunctionReturn(PETSC_SUCCESS);
  context->coo->awaits_assembly = PETSC_FALSE;
  PetscCall(GetBlocks(A, &blocks));
  for (int i = 0; i < blocks.count; i++) {
    const SellHipCooBlock *block = &context->coo->block[i];

    if (block->pattern_id == blocks.copies[i]->pattern_id) SellHipCopiesAdopt(blocks.copies[i], block->csr);
  }
  PetscCall(MatSellHipVouchForNextState(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
