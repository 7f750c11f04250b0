// The one symbol that a module exports.
#include "device/hip/runtime.h"
#include "amg/kernels.h"
#include "csr/kernels.h"
#include "mat/impls/aij/rmerge/kernels.h"
#include "mat/impls/dense/kernels.h"
#include "factor/kernels.h"
#include "mat/impls/sell/seq/kernels.h"
#include "mat/impls/sell/seq/spmm.h"
#include "smooth/kernels.h"
#include "smooth/relax.h"
#include "vec/kernels/kernels.h"

extern "C" {
__attribute__((visibility("default"))) SellHipBackend SellHipModuleBackend = {
    SELLHIP_SIGNATURE,        &sellhip::runtime_table,          &sellhip::csr_kernels,   &sellhip::vec_kernels,
    &sellhip::sell_kernels,   &sellhip::factor_kernels,         &sellhip::relax_kernels, &sellhip::block_kernels,
    &sellhip::rmerge_kernels, &sellhip::vendor_product_kernels, &sellhip::dense_kernels, &sellhip::spmm_kernels,
    &sellhip::amg_kernels,
};
}
