/* Says what runs: the device, the kernel and the layout. A parallel matrix shows its first rank's diagonal block. */
#include "mat/impls/sell/mpisellhip.h"
#include "mat/impls/sell/options.h"
#include "mat/impls/sell/parent.h"
#include "mat/impls/sell/seqsellhip.h"
#include "mat/impls/sell/view.h"
#include "mat/impls/sell/seq/layout/statistics.h"

static PetscErrorCode ViewLayout(const SellHipMatMirror *mirror, PetscViewer viewer)
{
  const SellHipSell    *sell = &mirror->sell;
  SellHipSellStatistics statistics;

  PetscFunctionBegin;
  SellHipCall(SellHipMatMirrorGetStatistics(mirror, &statistics));
  PetscCall(PetscViewerASCIIPrintf(
      viewer,
      "sellhip layout: %.2f bytes per entry, %.1f%% padding, %lld slices of %d rows (%lld "
      "regular, %lld tagged, %lld wide, %lld reordered), %lld pieces of long rows\n",
      (double)statistics.bytes / (double)PetscMax(mirror->entries, 1), 100 * statistics.padding,
      (long long)sell->slice_count, sell->height, (long long)statistics.regular, (long long)statistics.tagged,
      (long long)statistics.wide, (long long)statistics.reordered, (long long)sell->piece_count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ViewMirror(Mat A, const SellHipSettings *asked_for, const SellHipMatMirror *mirror,
                                 PetscViewer viewer)
{
  char      text[1024];
  PetscBool was_limited;

  PetscFunctionBegin;
  was_limited = (PetscBool)(asked_for->waves_per_block > mirror->plan.waves_per_block);
  PetscCall(MatSellHipDescribeKernel(&mirror->plan, text, sizeof(text)));
  PetscCall(PetscViewerASCIIPrintf(viewer, "sellhip kernel: %s%s\n", text,
                                   was_limited ? ", the most that the device allows" : ""));
  PetscCall(ViewLayout(mirror, viewer));
  PetscCall(MatSellHipFormatOptions(A, &mirror->plan, text, sizeof(text)));
  PetscCall(PetscViewerASCIIPrintf(viewer, "sellhip %s:%s\n", asked_for->autotune ? "tuned options" : "options", text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ViewWhatRuns(Mat A, PetscViewer viewer)
{
  const SellHipSettings  *settings = NULL;
  const SellHipMatMirror *mirror   = NULL;
  Mat_SellHip            *context  = NULL;
  PetscViewerFormat       format;
  PetscBool               is_ascii, is_sellhip;
  Mat                     block = A;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  PetscCall(PetscViewerGetFormat(viewer, &format));
  PetscCall(MatIsSellHip(A, &is_sellhip)); /* MatDuplicate() hands this method on, even to a plain AIJ */
  if (!is_sellhip || !is_ascii || (format != PETSC_VIEWER_ASCII_INFO && format != PETSC_VIEWER_ASCII_INFO_DETAIL) ||
      A->factortype || A->structure_only)
    PetscFunctionReturn(PETSC_SUCCESS);
  if (MatSellHipIsBoundToCpu(A)) {
    PetscCall(PetscViewerASCIIPrintf(viewer, "sellhip kernel: that of aij, as the matrix is bound to the CPU\n"));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatSellHipGetSettings(A, &settings));
  if (MatSellHipIsParallel(A)) PetscCall(MatMPISellHipGetBlocks(A, &block, NULL));
  PetscCall(MatSeqSellHipGetMirror(block, PETSC_FALSE, &mirror));
  PetscCall(SellHipDeviceView(viewer));
  PetscCall(ViewMirror(A, settings, mirror, viewer));
  PetscCall(MatSellHipGetContext(A, &context));
  if (context->staged_vectors)
    PetscCall(PetscViewerASCIIPrintf(viewer,
                                     "sellhip vectors: on the host, and copied for each product; avoid that with "
                                     "MatCreateVecs(), -vec_type sellhip or -dm_vec_type sellhip\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatView_SellHip(Mat A, PetscViewer viewer)
{
  PetscFunctionBegin;
  PetscCall(MatSellHipParentOps(A)->view(A, viewer));
  PetscCall(ViewWhatRuns(A, viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatView_SellHipReplaced(Mat A, PetscViewer viewer)
{
  Mat_SellHip *context = NULL;

  PetscFunctionBegin;
  PetscCall(MatSellHipGetContext(A, &context));
  PetscCall((context->replaced_view ? context->replaced_view : MatSellHipParentOps(A)->view)(A, viewer));
  PetscCall(ViewWhatRuns(A, viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSellHipWrapView(Mat A)
{
  Mat_SellHip *context = NULL;

  PetscFunctionBegin;
  if (!A->ops->view || A->ops->view == MatView_SellHip || A->ops->view == MatView_SellHipReplaced)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatSellHipGetContext(A, &context));
  context->replaced_view = A->ops->view;
  A->ops->view           = MatView_SellHipReplaced;
  PetscFunctionReturn(PETSC_SUCCESS);
}
