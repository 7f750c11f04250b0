#include "mat/impls/sell/seqsellhip.h"

#include "mat/impls/sell/changes.h"
#include "mat/impls/sell/options.h"
#include "sys/log.h"

static PetscLogEvent build_event, refresh_event;

PetscErrorCode MatRegisterEvents_SellHip(void)
{
  PetscFunctionBegin;
  PetscCall(PetscLogEventRegister("MatSELLHIPBuild", MAT_CLASSID, &build_event));
  PetscCall(PetscLogEventRegister("MatSELLHIPValues", MAT_CLASSID, &refresh_event));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSeqAIJGetHostCsr(Mat A, SellHipCsrView *csr)
{
  const PetscInt    *row_start, *column;
  const PetscScalar *value;
  PetscInt           rows;
  PetscBool          done;

  PetscFunctionBegin;
  PetscCall(MatGetRowIJ(A, 0, PETSC_FALSE, PETSC_FALSE, &rows, &row_start, &column, &done));
  PetscCheck(done && row_start, PETSC_COMM_SELF, PETSC_ERR_SUP, "Type %s does not show its rows",
             ((PetscObject)A)->type_name);
  PetscCall(MatSeqAIJGetArrayRead(A, &value));
  *csr = (SellHipCsrView){rows, A->cmap->n, row_start[rows], row_start, column, value};
  PetscCall(MatSeqAIJRestoreArrayRead(A, &value));
  PetscCall(MatRestoreRowIJ(A, 0, PETSC_FALSE, PETSC_FALSE, &rows, &row_start, &column, &done));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SellHipCheckHasValues(const SellHipCsrView *csr)
{
  PetscFunctionBegin;
  PetscCheck(csr->value || !csr->entries, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The matrix has a pattern but no values: unset MAT_STRUCTURE_ONLY, or call MatProductNumeric() first");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSeqSellHipGetCopies(Mat A, SellHipCopies **copies)
{
  Mat_SellHip   *context = NULL;
  SellHipCsrView host    = {0};

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  PetscCall(MatSeqAIJGetHostCsr(A, &host));
  SellHipCopiesNoteChange(&context->copies, &host, MatSellHipTakeChange(A, context));
  *copies = &context->copies;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdateMirror(Mat A, PetscBool transposed)
{
  const SellHipSettings *settings = NULL;
  SellHipCopies         *copies   = NULL;
  SellHipStatus          status;
  bool                   is_new;
  char                   kernel[128];

  PetscFunctionBegin;
  PetscCall(SellHipUseDevice());
  PetscCall(MatSellHipGetSettings(A, &settings));
  PetscCall(MatSeqSellHipGetCopies(A, &copies));
  PetscCall(SellHipCheckHasValues(&copies->host));
  is_new = !SellHipMatMirrorExists(&copies->mirror[transposed]);
  PetscCall(PetscLogEventBegin(is_new ? build_event : refresh_event, A, 0, 0, 0));
  status = SellHipCopiesUpdateMirror(copies, settings, transposed);
  PetscCall(SellHipLogWait());
  PetscCall(PetscLogEventEnd(is_new ? build_event : refresh_event, A, 0, 0, 0));
  SellHipCall(status);
  PetscCall(MatSellHipDescribeKernel(&copies->mirror[transposed].plan, kernel, sizeof(kernel)));
  PetscCall(PetscInfo(A, "%s the %s device's %s, for kernel %s\n", is_new ? "Built" : "New values for",
                      SellHipDeviceCurrent()->name, transposed ? "transposed mirror" : "mirror", kernel));
  if (is_new && copies->sorted.place)
    PetscCall(PetscInfo(A, "Its rows are unsorted or repeat columns, so the host sorts them for each upload\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSeqSellHipGetMirror(Mat A, PetscBool transposed, const SellHipMatMirror **mirror)
{
  Mat_SellHip *context = NULL;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  if (MatSellHipPeekChange(A, context) != SELLHIP_UNCHANGED || !context->copies.mirror_is_current[transposed])
    PetscCall(UpdateMirror(A, transposed));
  *mirror = &context->copies.mirror[transposed];
  PetscFunctionReturn(PETSC_SUCCESS);
}
