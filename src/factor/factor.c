#include "factor/factor.h"

#include "csr/upload.h"
#include "device/memory.h"

static const SellHipFactorKernels *Kernels(void)
{
  return SellHipDeviceCurrent()->backend->factor;
}

SellHipStatus SellHipFactorCreate(const SellHipFactorPlan *plan, const SellHipCsr *matrix, SellHipFactor *factor)
{
  const size_t     source_bytes = plan->source ? (size_t)plan->pattern.entries * sizeof(*plan->source) : 0;
  SellHipCsrArrays arrays;

  SellHipTry(plan->source ? SellHipCsrCreateCopy(&plan->pattern, &factor->lu)
                          : SellHipCsrCreateLike(matrix, &factor->lu));
  SellHipTry(SellHipCsrWrite(factor->lu, SELLHIP_CSR_VALUES, &arrays));
  SellHipTry(SellHipBufferCreateCopy(plan->source, source_bytes, &factor->source));
  return Kernels()->create(plan, &factor->schedule);
}

void SellHipFactorDestroy(SellHipFactor *factor)
{
  if (factor->schedule) Kernels()->destroy(factor->schedule);
  SellHipCsrRelease(&factor->lu);
  SellHipBufferRelease(&factor->source);
  factor->schedule = NULL;
}

SellHipStatus SellHipFactorEliminate(SellHipFactor *factor, SellHipBuffer value, SellHipReal shift,
                                     const SellHipPivotRule *rule, SellHipPivotReport *report)
{
  const SellHipIndex   entries = factor->lu->entries;
  const SellHipIndex  *source;
  const SellHipScalar *from;
  SellHipCsrArrays     lu;

  SellHipTry(SellHipCsrWrite(factor->lu, SELLHIP_CSR_VALUES, &lu));
  SellHipTry(SellHipBufferUse(factor->source, &source));
  SellHipTry(SellHipBufferUse(value, &from));
  SellHipTry(source ? SellHipDeviceCurrent()->backend->csr->gather(entries, source, from, lu.value)
                    : SellHipCopy(lu.value, from, (size_t)entries * sizeof(*from)));
  return Kernels()->eliminate(factor->schedule, &lu, shift, rule, report);
}

SellHipStatus SellHipFactorPrepare(SellHipFactor *factor)
{
  SellHipCsrView lu;

  SellHipTry(SellHipCsrRead(factor->lu, &lu));
  return Kernels()->prepare(factor->schedule, &lu);
}

SellHipStatus SellHipFactorSolve(SellHipFactor *factor, SellHipSolveKind kind, const SellHipScalar *b, SellHipScalar *x)
{
  const SellHipIndex *source;
  SellHipCsrView      lu;

  SellHipTry(SellHipCsrRead(factor->lu, &lu));
  SellHipTry(SellHipBufferUse(factor->source, &source)); /* so that no part of a factor in use stays spilled */
  return Kernels()->solve(factor->schedule, &lu, kind, b, x);
}

SellHipStatus SellHipFactorGetPivots(const SellHipFactor *factor, SellHipScalar *pivots)
{
  SellHipCsrView lu;

  SellHipTry(SellHipCsrRead(factor->lu, &lu));
  return Kernels()->get_pivots(factor->schedule, &lu, pivots);
}
