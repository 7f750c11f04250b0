#include "ksp/pc/amg/coarsest.h"

#include "ksp/pc/amg/products.h"

typedef struct {
  SellHipCsr  *global, *whole;
  PetscScalar *dense;
} Work;

static PetscErrorCode CreateInverse(Work *work, PetscLayout layout, AmgMatrix *inverse)
{
  PetscFunctionBegin;
  SellHipCall(AmgCreateFullRows(layout->n, layout->N, &(AmgFullRows){.length = layout->N}, &work->global));
  PetscCall(SellHipParallelCsrFromGlobal(layout, layout, work->global, &inverse->csr));
  SellHipCsrRelease(&work->global);
  PetscCall(AmgMatrixConnect(inverse));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static SellHipStatus Eliminate(Work *work, AmgInversion *step, PetscLayout layout, SellHipCsr *inverse)
{
  const size_t     entries = (size_t)layout->N * (size_t)layout->N;
  SellHipCsrArrays result;

  SellHipTry(SellHipCsrRead(work->whole, &step->A));
  SellHipTry(SellHipAllocateArray(2 * entries, &work->dense));
  step->from = work->dense;
  step->to   = work->dense + entries;
  SellHipTry(SellHipZero(step->from, entries * sizeof(*step->from)));
  SellHipTry(AmgForRows(AmgSpreadRow, step, step->A));
  for (step->pivot = 0; step->pivot < layout->N; step->pivot++) {
    PetscScalar *const from = step->from;

    SellHipTry(AmgKernels()->AmgEliminate(step, layout->N, (int64_t)entries));
    step->from = step->to;
    step->to   = from;
  }
  SellHipTry(SellHipCsrWrite(inverse, SELLHIP_CSR_VALUES, &result));
  return SellHipCopy(result.value, step->from + layout->rstart * layout->N,
                     (size_t)inverse->entries * sizeof(*result.value));
}

/* A rank that has rows has all columns of the inverse, so what it fetches for them is the whole matrix. */
static PetscErrorCode Invert(Work *work, AmgLevel *level)
{
  const PetscLayout layout = AmgLevelLayout(level);
  AmgInversion      step   = {0};
  SellHipStatus     status = SELLHIP_OK;

  PetscFunctionBegin;
  if (!AmgLevelIsSolved(level)) PetscCall(CreateInverse(work, layout, &level->inverse));
  PetscCall(SellHipParallelCsrNumberGlobally(&level->A.csr, &work->global, &status));
  SellHipCall(status);
  SellHipCsrShareValues(work->global, level->A.csr.rows);
  PetscCall(AmgFetchRows(&level->inverse.csr, work->global, &work->whole));
  PetscCall(AmgMatrixFetchBuffer(&level->inverse, level->smoother.gross, &step.gross));
  if (layout->n) SellHipCall(Eliminate(work, &step, layout, level->inverse.csr.rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgInvert(AmgLevel *level)
{
  Work           work = {0};
  PetscErrorCode error;

  PetscFunctionBegin;
  error = Invert(&work, level);
  SellHipCsrRelease(&work.global);
  SellHipCsrRelease(&work.whole);
  SellHipRelease(work.dense);
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
