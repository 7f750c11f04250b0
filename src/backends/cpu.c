#include "backends/cpu.h"

#include "amg/kernels.h"
#include "csr/kernels.h"
#include "device/cpu/runtime.h"
#include "mat/impls/aij/rmerge/kernels.h"
#include "mat/impls/dense/kernels.h"
#include "mat/impls/sell/seq/kernels.h"
#include "mat/impls/sell/seq/spmm.h"

const SellHipBackend SellHipCpuBackend = {
    .signature = SELLHIP_SIGNATURE,
    .runtime   = &SellHipCpuRuntime,
    .csr       = &SellHipCpuCsrKernels,
    .sell      = &SellHipCpuSellKernels,
    .rmerge    = &SellHipCpuRMergeKernels,
    .dense     = &SellHipCpuDenseKernels,
    .spmm      = &SellHipCpuSpmmKernels,
    .amg       = &SellHipCpuAmgKernels,
};
