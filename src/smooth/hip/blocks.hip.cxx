#include "smooth/kernels.h"

#include "device/hip/lanes.h"
#include "device/hip/scalar.h"
#include "device/search.h"

#include <limits>

namespace sellhip {
namespace {

constexpr Real epsilon = std::numeric_limits<Real>::epsilon(), largest_real = std::numeric_limits<Real>::max();

struct Block {
  Index   first_row, size;
  Scalar *entries;

  __device__ Scalar &operator()(Index i, Index j) const { return entries[int64_t(j) * size + i]; }
};

__device__ inline Block block_at(const SellHipBlocksView &blocks, Index b)
{
  if (!blocks.first_row) return {b * blocks.size, blocks.size, blocks.entries + int64_t(b) * blocks.size * blocks.size};
  return {blocks.first_row[b], blocks.first_row[b + 1] - blocks.first_row[b], blocks.entries + blocks.first_entry[b]};
}

__device__ inline Block block_with_row(const SellHipBlocksView &blocks, Index row)
{
  return block_at(blocks, blocks.first_row ? blocks.block_of_row[row] : row / blocks.size);
}

// A thread to a row. Neighbours use the rest of each cache line that it touches.
__global__ void multiply_blocks(SellHipBlocksView blocks, bool transposed, const Scalar *x, Scalar *y)
{
  if (thread_in_grid() >= blocks.rows) return;
  const Index row   = Index(thread_in_grid());
  const Block block = block_with_row(blocks, row);
  const Index i     = row - block.first_row;
  Scalar      sum   = 0;
  for (Index j = 0; j < block.size; j++)
    sum += load_cached(transposed ? &block(j, i) : &block(i, j)) * load_cached(x + block.first_row + j);
  y[row] = sum;
}

__global__ void extract_blocks(SellHipCsrView matrix, SellHipBlocksView blocks)
{
  if (thread_in_grid() >= blocks.rows) return;
  const Index row   = Index(thread_in_grid());
  const Block block = block_with_row(blocks, row);
  const Index first = matrix.row_start[row], end = matrix.row_start[row + 1];
  Index       k = first + SellHipCountBelow(matrix.column + first, end - first, block.first_row);
  for (Index j = 0; j < block.size; j++) {
    const bool is_stored            = k < end && matrix.column[k] == block.first_row + j;
    block(row - block.first_row, j) = is_stored ? matrix.value[k++] : Scalar(0);
  }
}

__device__ inline void exchange(Scalar &a, Scalar &b)
{
  const Scalar kept = a;
  a                 = b;
  b                 = kept;
}

// Gauss-Jordan elimination in place, with row swaps. Gives up at the first doubt.
__device__ inline bool invert_block(const Block &a, Index *swaps)
{
  Real scale = 0;
  for (Index k = 0; k < a.size * a.size; k++) {
    const Real size = magnitude(a.entries[k]);
    if (!(size <= largest_real)) return false;
    scale = size > scale ? size : scale;
  }
  for (Index k = 0; k < a.size; k++) {
    Index largest = k;
    for (Index i = k + 1; i < a.size; i++)
      if (magnitude(a(i, k)) > magnitude(a(largest, k))) largest = i;
    const Scalar pivot = a(largest, k);
    if (!(magnitude(pivot) > sqrt(epsilon) * scale + epsilon && magnitude(pivot) <= largest_real)) return false;
    swaps[k] = largest;
    for (Index j = 0; j < a.size; j++) exchange(a(k, j), a(largest, j));
    const Scalar reciprocal = Scalar(1) / pivot;
    a(k, k)                 = 1;
    for (Index j = 0; j < a.size; j++) a(k, j) *= reciprocal;
    for (Index i = 0; i < a.size; i++) {
      if (i == k) continue;
      const Scalar factor = a(i, k);
      a(i, k)             = 0;
      for (Index j = 0; j < a.size; j++) a(i, j) = a(i, j) - factor * a(k, j);
    }
  }
  for (Index k = a.size - 1; k >= 0; k--)
    for (Index i = 0; i < a.size; i++) exchange(a(i, k), a(i, swaps[k]));
  return true;
}

// Several threads may write to *doubt, but all write the same.
__global__ void invert_blocks(SellHipBlocksView blocks, Index *swaps, Index *doubt)
{
  if (thread_in_grid() >= blocks.count) return;
  const Block block = block_at(blocks, Index(thread_in_grid()));
  if (!invert_block(block, swaps + block.first_row)) *doubt = 1;
}

void multiply(const SellHipBlocksView *blocks, bool transposed, const Scalar *x, Scalar *y)
{
  launch(multiply_blocks, grid_for(blocks->rows), *blocks, transposed, x, y);
}

void invert(const SellHipCsrView *matrix, const SellHipBlocksView *blocks, Index *swaps, Index *doubt)
{
  launch(extract_blocks, grid_for(blocks->rows), *matrix, *blocks);
  launch(invert_blocks, grid_for(blocks->count), *blocks, swaps, doubt);
}

} // namespace

SellHipBlockKernels block_kernels = {entry<multiply>, entry<invert>};

} // namespace sellhip
