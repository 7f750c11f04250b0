/* Products of a sequential matrix, and keeping its mirrors current. */
#include "mat/impls/sell/operands.h"
#include "mat/impls/sell/changes.h"
#include "mat/impls/sell/options.h"
#include "mat/impls/sell/seqsellhip.h"
#include "mat/impls/sell/view.h"
#include "mat/impls/sell/loan.h"
#include "mat/impls/sell/seq/multiply.h"
#include "sys/log.h"
#include "comm/shortage.h"

static PetscLogEvent build_event, refresh_event;

PetscErrorCode MatRegisterEvents_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(PetscLogEventRegister("MatSELLHIPBuild", MAT_CLASSID, &build_event));
  PetscCall(PetscLogEventRegister("MatSELLHIPValues", MAT_CLASSID, &refresh_event));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSeqAIJGetSellHipCsr(Mat A, SellHipCsrView *csr)
{
  PetscScalar *value;
  PetscMemType memory;

  PetscFunctionBegin;
  *csr = (SellHipCsrView){.rows = A->rmap->n, .columns = A->cmap->n};
  PetscCall(MatSeqAIJGetCSRAndMemType(A, &csr->row_start, &csr->column, &value, &memory));
  PetscCheck(PetscMemTypeHost(memory), PETSC_COMM_SELF, PETSC_ERR_SUP,
             "A matrix of type %s keeps its entries on a GPU: convert it to aij or sellhip",
             ((PetscObject)A)->type_name);
  csr->entries = csr->row_start[csr->rows];
  csr->value   = value;
  PetscCheck(value || !csr->entries, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The matrix has no values: unset MAT_STRUCTURE_ONLY");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdateMirror(Mat A, Mat_SellHip *context, PetscBool transposed)
{
  const SellHipMatMirror *mirror = &context->mirrors.mirror[transposed];
  const PetscBool         is_new = (PetscBool)!SellHipMatMirrorExists(mirror);
  SellHipCsrView          host;
  SellHipStatus           status;
  char                    kernel[128];

  PetscFunctionBegin;
  PetscCall(MatSeqAIJGetSellHipCsr(A, &host));
  PetscCall(PetscLogEventBegin(is_new ? build_event : refresh_event, A, 0, 0, 0));
  status = SellHipMatMirrorsUpdate(&context->mirrors, &host, SellHipLoanFind(A), &context->settings, transposed);
  PetscCall(SellHipLogWait());
  PetscCall(PetscLogEventEnd(is_new ? build_event : refresh_event, A, 0, 0, 0));
  SellHipCall(status);
  PetscCall(MatSellHipDescribeKernel(&mirror->plan, kernel, sizeof(kernel)));
  PetscCall(PetscInfo(A, "%s the %s device's %s, for kernel %s\n", is_new ? "Built" : "New values for",
                      SellHipDeviceCurrent()->name, transposed ? "transposed mirror" : "mirror", kernel));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSeqSellHipGetMirror(Mat A, PetscBool transposed, const SellHipMatMirror **mirror)
{
  const SellHipSettings *settings;
  SellHipChange          change;
  Mat_SellHip           *context = NULL;

  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  PetscCall(MatSellHipGetSettings(A, &settings));
  PetscCall(MatSellHipGetContext(A, &context));
  if (context->seen_shortages != SellHipPastShortages()) SellHipMatMirrorsDestroy(&context->mirrors);
  context->seen_shortages = SellHipPastShortages();
  change                  = MatSellHipTakeChange(A, context);
  if (change != SELLHIP_UNCHANGED) {
    SellHipCsrView host;

    PetscCall(MatSeqAIJGetSellHipCsr(A, &host));
    SellHipMatMirrorsNoteChange(&context->mirrors, &host, change == SELLHIP_ANY_CHANGE);
  }
  if (!context->mirrors.has_values[transposed]) PetscCall(UpdateMirror(A, context, transposed));
  *mirror = &context->mirrors.mirror[transposed];
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSeqSellHipMultiply(Mat A, SellHipOperation operation, Vec x, Vec addend, Vec y)
{
  const SellHipMatMirror *mirror = NULL;
  SellHipVecView          views[SELLHIP_PRODUCT_VECTORS];
  SellHipStatus           status;

  PetscFunctionBegin;
  PetscCall(MatSeqSellHipGetMirror(A, (PetscBool)(operation != SELLHIP_PLAIN), &mirror));
  SellHipListOperands(x, addend, y, views);
  PetscCall(SellHipVecsOpen(SELLHIP_PRODUCT_VECTORS, views));
  status = SellHipMatMirrorMultiply(mirror, operation == SELLHIP_HERMITIAN_TRANSPOSE, views[SELLHIP_X].array,
                                    SellHipAddendArray(views), views[SELLHIP_Y].array);
  PetscCall(SellHipVecsClose(SELLHIP_PRODUCT_VECTORS, views, status));
  PetscCall(SellHipLogFlops(SellHipMatMirrorFlops(mirror, addend)));
  PetscFunctionReturn(PETSC_SUCCESS);
}
