/* No kernel visits the empty rows that a layout leaves out, so they are written first. */
#include "mat/impls/sell/seq/multiply.h"

#include "device/memory.h"

#include <string.h>

SellHipStatus SellHipMatMirrorMultiply(const SellHipMatMirror *mirror, bool conjugate, const SellHipScalar *x,
                                       const SellHipScalar *addend, SellHipScalar *y)
{
  const SellHipBackend *backend = SellHipDeviceCurrent()->backend;
  const size_t          bytes   = (size_t)mirror->rows * sizeof(*y);
  SellHipMatMirrorView  view;
  SellHipOperands       operands;

  SellHipTry(SellHipMatMirrorUse(mirror, &view));
  if (view.sell.rows < mirror->rows) SellHipTry(addend ? SellHipCopy(y, addend, bytes) : SellHipZero(y, bytes));
  if (view.sell.rows == 0) return SELLHIP_OK;
  if (view.popular_x) SellHipTry(backend->csr->gather(view.sell.popular_count, view.sell.popular, x, view.popular_x));
  /* Stale bytes in the padding could look to the emulator like the address of a halo in transit. */
  memset(&operands, 0, sizeof(operands));
  operands.x         = x;
  operands.popular_x = view.popular_x;
  operands.addend    = addend;
  operands.y         = y;
  operands.conjugate = conjugate;
  operands.piece_sum = view.piece_sum;
  operands.arrivals  = view.arrivals;
  return backend->sell->multiply(&view.sell, &mirror->plan, &operands);
}

static SellHipStatus ZeroBlock(SellHipBlock y, size_t rows, int columns)
{
  if (y.row_stride > 1) return SellHipZero(y.array, rows * (size_t)columns * sizeof(*y.array));
  for (int j = 0; j < columns; j++) SellHipTry(SellHipZero(SellHipBlockEntry(y, 0, j), rows * sizeof(*y.array)));
  return SELLHIP_OK;
}

SellHipStatus SellHipMatMirrorMultiplyBlock(const SellHipMatMirror *mirror, SellHipSpmm product)
{
  SellHipMatMirrorView view;

  SellHipTry(SellHipMatMirrorUse(mirror, &view));
  product.pack = product.pack || view.sell.popular;
  if (!product.add && view.sell.rows < mirror->rows)
    SellHipTry(ZeroBlock(product.y, (size_t)mirror->rows, product.columns));
  if (view.sell.rows == 0 || product.columns == 0) return SELLHIP_OK;
  return SellHipDeviceCurrent()->backend->spmm->multiply(&view.sell, &mirror->plan, &product);
}
