// What the callers of hipSPARSE share. The emulator has no such library: there each caller is replaced by the file of
// the same stem in an emulator/ folder.
#pragma once

#include "device/hip/runtime.h"

namespace sellhip {

constexpr auto sparse_index_type = sizeof(Index) == 8 ? HIPSPARSE_INDEX_64I : HIPSPARSE_INDEX_32I;
#if defined(SELLHIP_COMPLEX)
constexpr auto sparse_scalar_type = sizeof(Real) == 8 ? HIP_C_64F : HIP_C_32F;
#else
constexpr auto sparse_scalar_type = sizeof(Real) == 8 ? HIP_R_64F : HIP_R_32F;
#endif

inline void check(hipsparseStatus_t status, const char *action)
{
  if (status == HIPSPARSE_STATUS_SUCCESS) return;
  (void)hipGetLastError();
  fail(status == HIPSPARSE_STATUS_ALLOC_FAILED ? SELLHIP_OUT_OF_MEMORY : SELLHIP_DEVICE_FAILURE,
       "The vendor's sparse library failed to %s, with status %d", action, int(status));
}

// Made on first use, since that takes a while.
inline hipsparseHandle_t sparse_handle()
{
  static hipsparseHandle_t handle;
  refuse_in_graph("call the vendor's sparse library"); // which is bound to the work stream
  if (!handle) {
    check(hipsparseCreate(&handle), "start");
    on_close([] { (void)hipsparseDestroy(std::exchange(handle, nullptr)); });
    check(hipsparseSetStream(handle, stream()), "take the stream");
  }
  return handle;
}

// The library's view of a CSR matrix on the device.
class SparseView {
public:
  explicit SparseView(const SellHipCsrView &matrix)
  {
    check(hipsparseCreateCsr(&descriptor.handle, matrix.rows, matrix.columns, matrix.entries,
                             const_cast<Index *>(matrix.row_start), const_cast<Index *>(matrix.column),
                             const_cast<Scalar *>(matrix.value), sparse_index_type, sparse_index_type,
                             HIPSPARSE_INDEX_BASE_ZERO, sparse_scalar_type),
          "describe a matrix");
  }

  hipsparseSpMatDescr_t get() const { return descriptor.handle; }

private:
  Owned<hipsparseSpMatDescr_t, hipsparseDestroySpMat> descriptor;
};

} // namespace sellhip
