#include "smooth/kernels.h"

#include "device/hip/lanes.h"

namespace sellhip {
namespace {

// A thread to a row. Neighbours use the rest of each cache line that it touches.
__global__ void multiply_blocks(Index rows, Index block_size, const Scalar *blocks, bool transposed, const Scalar *x,
                                Scalar *y)
{
  if (thread_in_grid() >= rows) return;
  const Index   row = Index(thread_in_grid()), row_in_block = row % block_size, first_row = row - row_in_block;
  const int64_t row_stride = transposed ? block_size : 1, column_stride = transposed ? 1 : block_size;
  const Scalar *entries = blocks + int64_t(first_row) * block_size + row_in_block * row_stride;
  Scalar        sum     = 0;
  for (Index j = 0; j < block_size; j++)
    sum += load_cached(entries + j * column_stride) * load_cached(x + first_row + j);
  y[row] = sum;
}

void multiply(Index rows, Index block_size, const Scalar *blocks, bool transposed, const Scalar *x, Scalar *y)
{
  launch(multiply_blocks, grid_for(rows), rows, block_size, blocks, transposed, x, y);
}

} // namespace

SellHipBlockKernels block_kernels = {entry<multiply>};

} // namespace sellhip
