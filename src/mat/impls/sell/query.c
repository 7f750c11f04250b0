/* The MatSeqSELLGet functions of PETSc 3.20 and later. They describe the slices, which leave out the longest rows. */
#include "mat/impls/sell/query.h"
#include "mat/impls/sell/seqsellhip.h"
#include "mat/impls/sell/seq/layout/statistics.h"

static PetscErrorCode GetStatistics(Mat A, SellHipSellStatistics *statistics)
{
  const SellHipMatMirror *mirror = NULL;

  PetscFunctionBegin;
  PetscCheck(A->assembled, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "A matrix has no slices until it is assembled");
  PetscCall(MatSeqSellHipGetMirror(A, PETSC_FALSE, &mirror));
  SellHipCall(SellHipMatMirrorGetStatistics(mirror, statistics));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSeqSELLGetFillRatio_SellHip(Mat A, PetscReal *ratio)
{
  SellHipSellStatistics statistics = {0};

  PetscFunctionBegin;
  PetscCall(GetStatistics(A, &statistics));
  *ratio = (PetscReal)statistics.padding;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSeqSELLGetMaxSliceWidth_SellHip(Mat A, PetscInt *width)
{
  SellHipSellStatistics statistics = {0};

  PetscFunctionBegin;
  PetscCall(GetStatistics(A, &statistics));
  *width = statistics.max_width;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSeqSELLGetAvgSliceWidth_SellHip(Mat A, PetscReal *width)
{
  SellHipSellStatistics statistics = {0};

  PetscFunctionBegin;
  PetscCall(GetStatistics(A, &statistics));
  *width = (PetscReal)statistics.mean_width;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSeqSELLGetVarSliceSize_SellHip(Mat A, PetscReal *variance)
{
  SellHipSellStatistics statistics = {0};

  PetscFunctionBegin;
  PetscCall(GetStatistics(A, &statistics));
  *variance = (PetscReal)statistics.size_variance;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSeqSellHipComposeQueries(Mat A, PetscBool install)
{
  const PetscObject object = (PetscObject)A;

  PetscFunctionBegin;
  PetscCall(PetscObjectComposeFunction(object, "MatSeqSELLGetFillRatio_C",
                                       (install ? MatSeqSELLGetFillRatio_SellHip : NULL)));
  PetscCall(PetscObjectComposeFunction(object, "MatSeqSELLGetMaxSliceWidth_C",
                                       (install ? MatSeqSELLGetMaxSliceWidth_SellHip : NULL)));
  PetscCall(PetscObjectComposeFunction(object, "MatSeqSELLGetAvgSliceWidth_C",
                                       (install ? MatSeqSELLGetAvgSliceWidth_SellHip : NULL)));
  PetscCall(PetscObjectComposeFunction(object, "MatSeqSELLGetVarSliceSize_C",
                                       (install ? MatSeqSELLGetVarSliceSize_SellHip : NULL)));
  PetscFunctionReturn(PETSC_SUCCESS);
}
