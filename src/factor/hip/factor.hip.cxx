#include "factor/kernels.h"

#include "factor/hip/eliminate.h"
#include "factor/hip/triangular.h"

#include <optional>
#include <vector>

using sellhip::Buffer, sellhip::Index, sellhip::Scalar;

struct SellHipFactorSchedule {
  Index              rows, entries;
  bool               symmetric;
  Buffer<Index>      diagonal, row_order, column_order, level_start, rows_by_level;
  Buffer<Scalar>     work[2];
  std::vector<Index> host_level_start;

  struct {
    std::optional<sellhip::TriangularSolver> solver; // made on first use
    bool                                     stale = false;
  } triangles[2][2]; // [upper][transposed]
};

namespace sellhip {
namespace {

constexpr int elimination_threads = 256;

__global__ void scatter(Index count, const Index *index, const Scalar *from, Scalar *to)
{
  const int64_t i = thread_in_grid();
  if (i < count) to[index[i]] = from[i];
}

__global__ void scale_by_root(Index rows, const Index *diagonal, const Scalar *value, bool divide, const Scalar *from,
                              Scalar *to)
{
  const int64_t row = thread_in_grid();
  if (row >= rows) return;
  const Real root = sqrt(real_part(value[diagonal[row]]));
  to[row]         = from[row] * (divide ? 1 / root : root);
}

Buffer<Index> uploaded(const Index *host, size_t count)
{
  return host ? to_device(host, count) : Buffer<Index>();
}

void create(const SellHipFactorPlan *plan, SellHipFactorSchedule **created)
{
  const size_t rows = plan->pattern.rows, levels = plan->levels;
  auto         factor = std::make_unique<SellHipFactorSchedule>();

  factor->rows          = plan->pattern.rows;
  factor->entries       = plan->pattern.entries;
  factor->symmetric     = plan->symmetric;
  factor->diagonal      = uploaded(plan->diagonal, rows);
  factor->row_order     = uploaded(plan->row_order, rows);
  factor->column_order  = uploaded(plan->column_order, rows);
  factor->level_start   = uploaded(plan->level_start, levels + 1);
  factor->rows_by_level = uploaded(plan->rows_by_level, rows);
  for (auto &vector : factor->work) vector = Buffer<Scalar>(rows);
  factor->host_level_start.assign(plan->level_start, plan->level_start + levels + 1);
  *created = factor.release();
}

void destroy(SellHipFactorSchedule *factor)
{
  delete factor;
}

// Enough for the mean row of U, to the right of its diagonal.
int lanes_per_row(const SellHipFactorSchedule &factor)
{
  int width = 1;
  while (width < min_wave_size && width < (factor.entries / factor.rows) / 2) width *= 2;
  return width;
}

// Consecutive levels that each fit one block share a launch, as a barrier costs less.
void eliminate_all_levels(const Elimination &work, const std::vector<Index> &level_start, PivotTally *tally)
{
  const Index levels  = Index(level_start.size() - 1);
  const auto  grid_of = [&](Index level) {
    return grid_for(int64_t(level_start[level + 1] - level_start[level]) * work.width, elimination_threads);
  };
  for (Index first = 0, end; first < levels; first = end) {
    const Grid grid = grid_of(first);
    for (end = first + 1; grid.blocks == 1 && end < levels && grid_of(end).blocks == 1;) end++;
    launch(eliminate_levels, grid, work, first, end, tally);
  }
}

void eliminate(SellHipFactorSchedule *factor, const SellHipCsrArrays *lu, Real shift, const SellHipPivotRule *rule,
               SellHipPivotReport *report)
{
  const Elimination        work = {factor->rows,
                                   factor->symmetric,
                                   lu->row_start,
                                   lu->column,
                                   factor->diagonal.get(),
                                   lu->value,
                                   factor->level_start.get(),
                                   factor->rows_by_level.get(),
                                   lanes_per_row(*factor),
                                   shift,
                                   *rule};
  const Buffer<PivotTally> device_tally(1);

  for (auto &pair : factor->triangles)
    for (auto &triangle : pair) triangle.stale = true;
  zero(device_tally.get(), 1);
  eliminate_all_levels(work, factor->host_level_start, device_tally.get());

  const PivotTally tally = download(device_tally.get());
  report->bad            = Index(tally.bad);
  report->negative       = Index(tally.negative);
  report->positive       = factor->rows - Index(tally.negative + tally.unsigned_valued);
  report->complex_valued = Index(tally.complex_valued);
  if (!tally.bad) return;
  report->bad_row   = precedence_of(Index(tally.precedence), work);
  report->bad_pivot = download(work.value + download(work.diagonal + report->bad_row));
}

TriangularSolver &solver_for(SellHipFactorSchedule &factor, const SellHipCsrView &lu, Triangle part)
{
  auto &triangle = factor.triangles[part.upper][part.transposed];
  if (!triangle.solver || !triangle.solver->has_analysed(lu))
    triangle.solver.emplace(lu, part, factor.work[0].get(), factor.work[1].get());
  else if (triangle.stale) triangle.solver->take_new_values();
  triangle.stale = false;
  return *triangle.solver;
}

void prepare(SellHipFactorSchedule *factor, const SellHipCsrView *lu)
{
  solver_for(*factor, *lu, {false, false});
  solver_for(*factor, *lu, {true, false});
}

void solve(SellHipFactorSchedule *factor, const SellHipCsrView *lu, SellHipSolveKind kind, const Scalar *b, Scalar *x)
{
  const bool        transposed = kind == SELLHIP_SOLVE_TRANSPOSE;
  const bool        forward = kind != SELLHIP_SOLVE_BACKWARD, backward = kind != SELLHIP_SOLVE_FORWARD;
  const Index      *b_order = forward ? (transposed ? factor->column_order : factor->row_order).get() : nullptr;
  const Index      *x_order = backward ? (transposed ? factor->row_order : factor->column_order).get() : nullptr;
  TriangularSolver *first   = forward ? &solver_for(*factor, *lu, {transposed, transposed}) : nullptr;
  TriangularSolver *second  = backward ? &solver_for(*factor, *lu, {!transposed, transposed}) : nullptr;
  Scalar *const ordered = factor->work[0].get(), *const halfway = factor->work[1].get();

  // No part of a factor that is in use stays spilled.
  for (const auto *array : {&factor->diagonal, &factor->level_start, &factor->rows_by_level}) array->get();
  // A half solve has a scaling by D^(1/2) in the place of the other triangle.
  const auto step = [&](TriangularSolver *solver, const Scalar *from, Scalar *to) {
    if (solver) return solver->solve(from, to);
    launch(scale_by_root, grid_for(factor->rows), factor->rows, factor->diagonal.get(), lu->value, forward, from, to);
  };
  if (b_order) check(csr_kernels.gather(factor->rows, b_order, b, ordered));
  step(first, b_order ? ordered : b, halfway);
  step(second, halfway, x_order ? ordered : x);
  if (x_order) launch(scatter, grid_for(factor->rows), factor->rows, x_order, ordered, x);
}

void get_pivots(const SellHipFactorSchedule *factor, const SellHipCsrView *lu, Scalar *pivots)
{
  check(csr_kernels.gather(factor->rows, factor->diagonal.get(), lu->value, pivots));
}

} // namespace

SellHipFactorKernels factor_kernels = {entry<create>,  destroy,      entry<eliminate>,
                                       entry<prepare>, entry<solve>, entry<get_pivots>};

} // namespace sellhip
