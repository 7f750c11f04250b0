// Stands in for the vendors' triangular solves. Like cuSPARSE it works from its own copy of the values.
#include "factor/hip/triangular.h"

#include <algorithm>

namespace sellhip {

struct TriangularSolver::State {
  SellHipCsrView matrix;
  Triangle       triangle;
  Buffer<Scalar> values;
};

TriangularSolver::TriangularSolver(const SellHipCsrView &matrix, Triangle triangle, const Scalar *, Scalar *)
    : state(new State{matrix, triangle, Buffer<Scalar>(matrix.entries)})
{
  take_new_values();
}

TriangularSolver::~TriangularSolver() = default;

bool TriangularSolver::has_analysed(const SellHipCsrView &matrix) const
{
  return have_same_arrays(matrix, state->matrix);
}

void TriangularSolver::take_new_values()
{
  copy(state->values.get(), state->matrix.value, state->matrix.entries);
}

void TriangularSolver::solve(const Scalar *b, Scalar *x)
{
  const SellHipCsrView &matrix   = state->matrix;
  const auto [upper, transposed] = state->triangle;
  const Scalar *const values     = state->values.get();

  refuse_in_graph("call the vendor's sparse library");
  if (b == x) fail(SELLHIP_DEVICE_FAILURE, "%s", "Not every library solves with a triangle in place");
  copy(x, b, matrix.rows); // which refuses host memory
  for (Index step = 0; step < matrix.rows; step++) {
    const Index  row   = upper == transposed ? step : matrix.rows - 1 - step;
    const Index *first = matrix.column + matrix.row_start[row], *last = matrix.column + matrix.row_start[row + 1];
    const Index  diagonal = Index(std::lower_bound(first, last, row) - matrix.column);
    const Index  begin    = upper ? diagonal + 1 : matrix.row_start[row],
                end       = upper ? matrix.row_start[row + 1] : diagonal;

    if (!transposed)
      for (Index k = begin; k < end; k++) x[row] -= values[k] * x[matrix.column[k]];
    if (upper) x[row] = x[row] / values[diagonal];
    if (transposed)
      for (Index k = begin; k < end; k++) x[matrix.column[k]] -= values[k] * x[row];
  }
  services().counters->launches++;
}

} // namespace sellhip
