// SELL times a block of columns. A thread reads an entry of the matrix once for all the columns that it sums.
#include "mat/impls/sell/seq/spmm.h"

#include "device/hip/fragments.h"

namespace sellhip {
namespace {

constexpr int threads = 128;

// Where neighbouring rows have neighbouring columns, a thread to each row reads x in whole cache lines.
template <int count>
struct InPlace {
  static constexpr int lanes = 1, sums = count, columns = count, unroll = count > 8 ? 1 : 2;

  __device__ static int column(int sum) { return sum; }

  __device__ static void read(Scalar (&values)[sums], const SellHipSpmm &product, int64_t row, bool present)
  {
    const Scalar *x = SellHipBlockEntry(product.x, row, 0);
#pragma unroll
    for (int j = 0; j < sums; j++, x += product.x.column_stride)
      values[j] = present && j < product.columns ? load_cached(x) : Scalar(0);
  }
};

// Otherwise four lanes share a row of the matrix, and read whole rows of the packed x, 64 bytes at a time.
template <int packets>
struct Packed {
  static constexpr int vector = 16 / sizeof(Scalar);
  static constexpr int lanes = 4, sums = packets * vector, columns = lanes * sums, unroll = packets > 2 ? 2 : 4;

  __device__ static int column(int sum) { return (sum / vector * lanes + lane_in(lanes)) * vector + sum % vector; }

  __device__ static void read(Scalar (&values)[sums], const SellHipSpmm &product, int64_t row, bool present)
  {
    const auto *x = reinterpret_cast<const Packet<vector> *>(product.x.array + row * columns + column(0));
#pragma unroll
    for (int p = 0; p < packets; p++) {
      const Packet<vector> packet = present ? load_whole(x + p * lanes) : Packet<vector>{};
#pragma unroll
      for (int v = 0; v < vector; v++) values[p * vector + v] = packet.values[v];
    }
  }
};

// Sums the steps first, first + stride, ... of a slot. The matrix's loads run one turn ahead of those of x, and nothing
// looks at them until then.
template <class Reader, class Offset>
__device__ __forceinline__ void sum_steps(SellHipSlice slice, SellHipSlotEntries entries, int height, int first,
                                          int stride, const SellHipSpmm &product, Scalar (&sums)[Reader::sums])
{
  constexpr int      unroll  = Reader::unroll;
  constexpr uint32_t padding = Offset(~Offset(0));
  const auto *const  offsets = static_cast<const Offset *>(entries.offset);
  uint32_t           offset[unroll];
  Scalar             value[unroll];
  const auto         load_entries = [&](int first_step) {
#pragma unroll
    for (int i = 0; i < unroll; i++) {
      const int step = min(first_step + i * stride, slice.width - 1);
      offset[i]      = load_cached(offsets + step * slice.patterns);
      value[i]       = load_cached(entries.value + step * height);
    }
  };
  if (first >= slice.width) return;
  load_entries(first);
#pragma unroll 1
  for (int step = first; step < slice.width; step += unroll * stride) {
    Scalar a[unroll], x[unroll][Reader::sums];
#pragma unroll
    for (int i = 0; i < unroll; i++) {
      const bool inside = step + i * stride < slice.width;
      a[i]              = inside ? value[i] : Scalar(0);
      Reader::read(x[i], product, entries.origin + offset[i], inside && offset[i] != padding);
    }
    load_entries(step + unroll * stride);
    start_loads();
#pragma unroll
    for (int i = 0; i < unroll; i++)
#pragma unroll
      for (int j = 0; j < Reader::sums; j++) sums[j] += a[i] * x[i][j];
  }
}

template <class Reader>
__device__ __forceinline__ void store_sums(Scalar (&sums)[Reader::sums], SellHipBlock y, int64_t row, int columns,
                                           bool add)
{
  if (add) {
#pragma unroll
    for (int j = 0; j < Reader::sums; j++)
      if (Reader::column(j) < columns) sums[j] += *SellHipBlockEntry(y, row, Reader::column(j));
  }
#pragma unroll
  for (int j = 0; j < Reader::sums; j++)
    if (Reader::column(j) < columns) *SellHipBlockEntry(y, row, Reader::column(j)) = sums[j];
}

// In a sorted window the threads go back to the rows' own order, so that x and y move in runs and only the matrix does
// not. Returns the slot of the row with this number, or one past all slots. The whole block searches the window.
__device__ inline int64_t unsort(const SellHipSell &sell, int64_t number)
{
  __shared__ int found[threads];
  const int64_t  first_row = number - threadIdx.x, start = first_row & -int64_t(sell.window);
  const int64_t  slots    = sell.slice_count * sell.height;
  const auto     slice_of = [&](int i) { return load_whole(sell.slice + ((start + i) >> sell.height_log2)); };
  if (sell.window < threads || !(slice_of(0).flags & SELLHIP_SLICE_REORDERED)) return number;
  found[threadIdx.x] = -1;
  __syncthreads();
  const int count = int(SellHipMin(sell.window, slots - start));
#pragma unroll 4
  for (int i = int(threadIdx.x); i < count; i += threads) {
    const int64_t place = SellHipRowInSlot(&sell, slice_of(i), start + i) - first_row;
    if (place >= 0 && place < threads) found[place] = i;
  }
  __syncthreads();
  return found[threadIdx.x] < 0 ? slots : start + found[threadIdx.x];
}

// The first `piece_blocks` blocks give a wave to each piece, and leave those of a row of several in `piece_sums`.
template <class Reader>
__global__ void __launch_bounds__(threads)
    multiply_block(SellHipSell sell, SellHipSpmm product, unsigned piece_blocks, SellHipBlock piece_sums)
{
  const bool    is_piece = blockIdx.x < piece_blocks;
  const int64_t piece    = thread_in_grid() / wave_size();
  const int64_t number   = (thread_in_grid() - int64_t(piece_blocks) * blockDim.x) / Reader::lanes;
  const int64_t slot     = Reader::lanes == 1 && !is_piece ? unsort(sell, number) : number;
  const int     part     = is_piece ? lane_in(wave_size()) / Reader::lanes : 0;
  if (is_piece ? piece >= sell.piece_count : slot >> sell.height_log2 >= sell.slice_count) return;

  const SellHipSlice slice  = load_whole(sell.slice + (is_piece ? sell.slice_count + piece : slot >> sell.height_log2));
  const Index        row    = is_piece ? sell.piece[piece].row : SellHipRowInSlot(&sell, slice, slot);
  const int          height = is_piece ? 1 : sell.height;
  Scalar             sums[Reader::sums] = {};
  const SellHipSlotEntries entries      = SellHipFindEntries(&sell, slice, int(slot) & (height - 1));
  const int                parts        = is_piece ? wave_size() / Reader::lanes : 1;
  if (slice.flags & SELLHIP_SLICE_WIDE) sum_steps<Reader, uint32_t>(slice, entries, height, part, parts, product, sums);
  else sum_steps<Reader, uint16_t>(slice, entries, height, part, parts, product, sums);
  if (is_piece)
#pragma unroll
    for (int j = 0; j < Reader::sums; j++) sums[j] = sum_lanes(sums[j], wave_size(), Reader::lanes);
  if (part > 0 || row < 0) return;
  const bool is_partial = is_piece && sell.piece[piece].count > 1;
  store_sums<Reader>(sums, is_partial ? piece_sums : product.y, is_partial ? piece : SellHipMatrixRow(&sell, row),
                     product.columns, product.add && !is_partial);
}

// A thread for each piece and column. Those of a row's first piece add the sums of all, in their order.
__global__ void add_pieces(SellHipSell sell, SellHipSpmm product, SellHipBlock piece_sums)
{
  const int64_t first = thread_in_grid() / piece_sums.row_stride, column = thread_in_grid() % piece_sums.row_stride;
  if (first >= sell.piece_count || column >= product.columns) return;
  const SellHipPiece piece = sell.piece[first];
  if (piece.number > 0 || piece.count == 1) return;
  Scalar *y   = SellHipBlockEntry(product.y, SellHipMatrixRow(&sell, piece.row), column);
  Scalar  sum = product.add ? *y : Scalar(0);
#pragma unroll 8
  for (int i = 0; i < piece.count; i++) sum += *SellHipBlockEntry(piece_sums, first + i, column);
  *y = sum;
}

// Each lane writes what it will read in the product.
template <class Reader>
__global__ void pack_rows(SellHipSell sell, SellHipSpmm product, Scalar *packed)
{
  const int64_t row = thread_in_grid() / Reader::lanes;
  if (row >= sell.columns) return;
  const int64_t          from = SellHipMatrixColumn(&sell, row);
  Packet<Reader::vector> packets[Reader::sums / Reader::vector];
#pragma unroll
  for (int j = 0; j < Reader::sums; j++)
    packets[j / Reader::vector].values[j % Reader::vector] =
        Reader::column(j) < product.columns ? load_cached(SellHipBlockEntry(product.x, from, Reader::column(j)))
                                            : Scalar(0);
#pragma unroll
  for (int j = 0; j < Reader::sums; j += Reader::vector)
    *reinterpret_cast<Packet<Reader::vector> *>(packed + row * Reader::columns + Reader::column(j)) =
        packets[j / Reader::vector];
}

// Multiplies as many columns as the reader takes, and moves the product on to the rest.
template <class Reader>
void multiply_next(const SellHipSell &sell, SellHipSpmm &rest, Scalar *packed, Scalar *piece_sums)
{
  const int64_t      piece_blocks = SellHipCeilDiv(sell.piece_count * properties().wave_size, threads);
  const int64_t      slot_blocks  = SellHipCeilDiv(sell.slice_count * sell.height * Reader::lanes, threads);
  const SellHipBlock sums         = {piece_sums, Reader::columns, 1};
  SellHipSpmm        product      = rest;

  product.columns = int(SellHipMin(rest.columns, Reader::columns));
  if constexpr (Reader::lanes > 1) {
    launch(pack_rows<Reader>, grid_for(int64_t(sell.columns) * Reader::lanes), sell, product, packed);
    product.x = {packed, Reader::columns, 1};
  }
  launch(multiply_block<Reader>, {piece_blocks + slot_blocks, threads}, sell, product, piece_blocks, sums);
  launch(add_pieces, grid_for(sell.piece_count * Reader::columns), sell, product, sums);
  rest.columns -= product.columns;
  rest.x.array += product.columns * rest.x.column_stride;
  rest.y.array += product.columns * rest.y.column_stride;
}

// Calls `use` with the narrowest reader that takes all columns, or else with the widest.
template <class Use>
void with_reader(const SellHipSpmm &product, Use use)
{
  if (!product.pack) product.columns <= InPlace<8>::columns ? use(InPlace<8>()) : use(InPlace<16>());
  else if (product.columns <= Packed<1>::columns) use(Packed<1>());
  else product.columns <= Packed<2>::columns ? use(Packed<2>()) : use(Packed<4>());
}

// All scratch is allocated before y is touched. The first reader is the widest.
void multiply(const SellHipSell *sell, const SellHipSettings *, const SellHipSpmm *product)
{
  size_t widest = 0;
  with_reader(*product, [&](auto reader) { widest = decltype(reader)::columns; });
  const Buffer<Scalar> packed(product->pack ? sell->columns * widest : 0), piece_sums(sell->piece_count * widest);
  for (SellHipSpmm rest = *product; rest.columns > 0;)
    with_reader(rest,
                [&](auto reader) { multiply_next<decltype(reader)>(*sell, rest, packed.get(), piece_sums.get()); });
}

} // namespace

SellHipSpmmKernels spmm_kernels = {entry<multiply>};

} // namespace sellhip
