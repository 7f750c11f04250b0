#include "device/device.h"
#include "mat/impls/sell/seq/cpu/build.h"
#include "mat/impls/sell/seq/cpu/product.h"
#include "mat/impls/sell/seq/layout/steps.h"

static SellHipStatus TakeStep(const SellHipBuilder *builder, SellHipStep step, int64_t items)
{
  if (step == SELLHIP_STEP_COST_WINDOW) SellHipCostWindowsOnCpu(builder, items);
  else if (step == SELLHIP_STEP_ORDER_WINDOW) SellHipOrderWindowsOnCpu(builder, items);
  else if (step == SELLHIP_STEP_DESCRIBE_SLICE) SellHipDescribeSlicesOnCpu(builder);
  else if (step == SELLHIP_STEP_FILL_INDICES) SellHipFillIndicesOnCpu(builder);
  else if (step == SELLHIP_STEP_FILL_VALUES) SellHipFillValuesOnCpu(builder);
  else
    for (int64_t item = 0; item < items; item++) SellHipTakeStep(builder, step, item);
  SellHipDeviceCounters()->launches += items > 0;
  return SELLHIP_OK;
}

static SellHipStatus Scan(int64_t *terms, int64_t count)
{
  int64_t sum = 0;

  for (int64_t i = 0; i < count; i++) {
    const int64_t term = terms[i];

    terms[i] = sum;
    sum += term;
  }
  terms[count] = sum;
  return SELLHIP_OK;
}

int SellHipBestCpuKernel(void)
{
#if defined(SELLHIP_HAVE_SIMD)
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl")) return SELLHIP_CPU_AVX512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return SELLHIP_CPU_AVX2;
#endif
  return SELLHIP_CPU_PORTABLE;
}

void SellHipMultiplyOnCpu(const SellHipSell *sell, const SellHipSettings *plan, const SellHipOperands *operands)
{
  static void (*const kernels[])(const SellHipSell *, const SellHipOperands *) = {
    [SELLHIP_CPU_PORTABLE] = SellHipMultiplyPortable,
#if defined(SELLHIP_HAVE_SIMD)
    [SELLHIP_CPU_AVX2]   = SellHipMultiplyAvx2,
    [SELLHIP_CPU_AVX512] = SellHipMultiplyAvx512,
#endif
  };

  if (sell->height < SELLHIP_CPU_LANES) SellHipMultiplySlotBySlot(sell, operands);
  else kernels[plan->cpu_kernel](sell, operands);
}

static SellHipStatus Multiply(const SellHipSell *sell, const SellHipSettings *plan, const SellHipOperands *operands)
{
  SellHipMultiplyOnCpu(sell, plan, operands);
  SellHipDeviceCounters()->launches++;
  return SELLHIP_OK;
}

const SellHipSellKernels SellHipCpuSellKernels = {.take_step = TakeStep, .scan = Scan, .multiply = Multiply};
