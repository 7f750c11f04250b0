#include "smooth/relax.h"

#include "device/hip/lanes.h"
#include "device/hip/scalar.h"
#include "factor/hip/sweep.h"

#include <limits>

struct SellHipRelaxation {
  sellhip::LevelMatrix             matrix;
  sellhip::Buffer<sellhip::Scalar> inverses; // of the nodes' blocks, if the plan gave nodes
};

namespace sellhip {
namespace {

constexpr int  most = SELLHIP_LARGEST_NODE;
constexpr Real tiny = 100 * std::numeric_limits<Real>::epsilon();

// Gauss-Jordan elimination with row exchanges turns [block, I] into [I, inverse]. Pivots are judged against their
// columns after the rows are scaled, so that units do not matter.
__device__ bool invert(Scalar (&work)[most][2 * most], int size)
{
  Real column_size[most] = {};
  for (int i = 0; i < size; i++) {
    Real largest = 0;
    for (int j = 0; j < size; j++) largest = max(largest, magnitude(work[i][j]));
    work[i][size + i] = 1;
    for (int j = 0; j < 2 * size; j++) work[i][j] *= 1 / largest;
    for (int j = 0; j < size; j++) column_size[j] = max(column_size[j], magnitude(work[i][j]));
  }
  for (int k = 0; k < size; k++) {
    int best = k;
    for (int i = k + 1; i < size; i++)
      if (magnitude(work[i][k]) > magnitude(work[best][k])) best = i;
    const Scalar pivot = work[best][k];
    if (!(magnitude(pivot) > tiny * column_size[k])) return false;
    for (int j = 0; j < 2 * size; j++) {
      const Scalar entry = work[best][j] / pivot;
      work[best][j]      = work[k][j];
      work[k][j]         = entry;
    }
    for (int i = 0; i < size; i++) {
      const Scalar multiplier = work[i][k];
      for (int j = 0; i != k && j < 2 * size; j++) work[i][j] -= multiplier * work[k][j];
    }
  }
  return true;
}

__global__ void examine_diagonal(SweepPart part, Scalar *inverses, SellHipRelaxationReport *report)
{
  const int64_t first = thread_in_grid();
  if (first >= part.rows) return;
  const Scalar diagonal = part.value[part.diagonal[first]];
  if (diagonal == Scalar(0)) report->has_zero_diagonal = true;
  if (!inverses || part.node[first].place != 0) return;

  const int size                 = part.node[first].size;
  Scalar    work[most][2 * most] = {};
  for (int i = 0; i < size; i++) {
    const int64_t row = first + i, near = part.diagonal[row];
    for (int64_t k = SellHipMax(near - i, part.row_start[row]);
         k < SellHipMin(near + size - i, part.row_start[row + 1]); k++)
      if (part.column[k] >= first && part.column[k] < first + size) work[i][part.column[k] - first] = part.value[k];
  }
  // For a single row PETSc's bound is absolute.
  if (!invert(work, size) || (size == 1 && magnitude(diagonal) < tiny)) report->has_singular_node = true;
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++) inverses[(first + i) * part.largest_node + j] = work[i][size + j];
}

// rest = b - (the triangle that the sweep will not solve with) x
__global__ void subtract_other_side(SweepPart part, bool backward, bool by_nodes, const Scalar *b, const Scalar *x,
                                    Scalar *rest)
{
  const int     lanes = part.lanes_per_row;
  const int64_t row   = thread_in_grid() / lanes;
  if (row >= part.rows) return;
  const NodePlace node  = by_nodes ? part.node[row] : NodePlace{0, 1};
  const int64_t   first = row - node.place, diagonal = part.diagonal[row];
  const int64_t   begin = backward ? part.row_start[row] : diagonal + 1,
                end     = backward ? diagonal : part.row_start[row + 1];
  Scalar sum            = 0;
  for (int64_t k = begin + lane_in(lanes); k < end; k += lanes) {
    const Index column = load_cached(part.column + k);
    if (column < first || column >= first + node.size) sum += load_cached(part.value + k) * load_cached(x + column);
  }
  sum = sum_lanes(sum, lanes);
  if (lane_in(lanes) == 0) rest[row] = b[part.b_row[row]] - sum;
}

void create(const SellHipSweepPlan *plan, SellHipRelaxation **relaxation, SellHipSweepShape *shape)
{
  std::optional<LevelMatrix> matrix = arrange_by_levels(*plan);
  if (!matrix) return;
  const bool     has_blocks = plan->starts_node && matrix->largest_node > 1;
  Buffer<Scalar> inverses(has_blocks ? size_t(matrix->csr.rows) * matrix->largest_node : 0);
  *shape      = matrix->shape();
  *relaxation = new SellHipRelaxation{std::move(*matrix), std::move(inverses)};
}

void destroy(SellHipRelaxation *relaxation)
{
  delete relaxation;
}

void set_values(SellHipRelaxation *relaxation, const Scalar *value, SellHipRelaxationReport *report)
{
  LevelMatrix                          &matrix = relaxation->matrix;
  const Buffer<SellHipRelaxationReport> found(1);
  matrix.load_values(value, matrix.csr.value.get());
  zero(found.get(), 1);
  launch(examine_diagonal, grid_for(matrix.csr.rows), SweepPart(matrix, matrix.csr), relaxation->inverses.get(),
         found.get());
  *report = download(found.get());
}

// The iterate stays in level order until the last sweep.
void relax(const SellHipRelaxation *relaxation, const SellHipSweeps *sweeps, const Scalar *b, Scalar *x)
{
  const LevelMatrix   &matrix   = relaxation->matrix;
  const Index          rows     = matrix.csr.rows;
  const Scalar *const  inverses = relaxation->inverses.get();
  const bool           by_nodes = sweeps->by_nodes && inverses, both = sweeps->forward && sweeps->backward;
  const int64_t        count = int64_t(sweeps->iterations) * (both ? 2 : 1);
  const Buffer<Scalar> rest(sweeps->from_zero && count == 1 ? 0 : rows);
  Buffer<Scalar>       iterate(sweeps->from_zero ? 0 : rows);

  if (!sweeps->from_zero) check(csr_kernels.gather(rows, matrix.matrix_row(), x, iterate.get()));
  for (int64_t i = 0; i < count; i++) {
    SweepPart part(matrix, matrix.csr);
    Sweep sweep = {both ? i % 2 == 1 : sweeps->backward, b, i == count - 1 ? x : nullptr, sweeps->omega, sweeps->shift};
    part.b_row = part.x_row = matrix.matrix_row();
    part.has_unit_diagonal  = by_nodes;
    if (by_nodes) sweep.inverses = inverses;
    else sweep.previous = iterate.get();

    // A first sweep from zero leaves what the one back needs.
    const bool in_first_pair = sweeps->from_zero && both && i < 2;
    if (in_first_pair && i == 0) sweep.remainder = rest.get();
    if (!in_first_pair && iterate.get())
      launch(subtract_other_side, grid_for(int64_t(rows) * part.lanes_per_row), part, sweep.backward, by_nodes, b,
             iterate.get(), rest.get());
    if (iterate.get()) {
      sweep.b    = rest.get();
      part.b_row = nullptr;
    }
    iterate = run_sweep(matrix, part, sweep);
  }
}

} // namespace

SellHipRelaxKernels relax_kernels = {entry<create>, destroy, entry<set_values>, entry<relax>};

} // namespace sellhip
