#include "mat/impls/sell/seq/multiply.h"

#include "device/device.h"
#include "csr/kernels.h"

SellHipStatus SellHipMatMirrorMultiply(const SellHipMatMirror *mirror, bool conjugate, const SellHipScalar *x,
                                       const SellHipScalar *addend, SellHipScalar *y)
{
  const SellHipBackend *backend  = SellHipDeviceCurrent()->backend;
  SellHipOperands       operands = {x, mirror->popular_x, addend, y, conjugate, mirror->piece_sum, mirror->arrivals};

  /* No kernel visits the empty rows that the layout leaves out. */
  if (mirror->sell.rows < mirror->rows) {
    const size_t bytes = (size_t)mirror->rows * sizeof(*y);

    SellHipTry(addend ? SellHipCopy(y, addend, bytes) : SellHipZero(y, bytes));
  }
  if (mirror->sell.rows == 0) return SELLHIP_OK;
  if (mirror->popular_x)
    SellHipTry(backend->csr->gather(mirror->sell.popular_count, mirror->sell.popular, x, mirror->popular_x));
  return backend->sell->multiply(&mirror->sell, &mirror->plan, &operands);
}
