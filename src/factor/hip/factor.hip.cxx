#include "factor/kernels.h"

#include "factor/hip/eliminate.h"
#include "factor/hip/sweep.h"
#include "factor/hip/triangular.h"

struct SellHipFactor {
  sellhip::LevelMatrix lu;
  bool                 symmetric, by_vendor;

  // The rest is made on first use, and is stale after each elimination.
  struct {
    sellhip::SplitCsr               csr;
    sellhip::Buffer<sellhip::Index> source;
    bool                            stale = true;
  } transpose = {};
  struct {
    std::optional<sellhip::TriangularSolver> solver;
    bool                                     stale = false;
  } vendor[2][2] = {}; // [upper][transposed]
};

struct SellHipFactorBatch {
  sellhip::SweepTable tables[2][2]; // [backward][transposed]
};

namespace sellhip {
namespace {

__global__ void scatter(Index count, const Index *index, const Scalar *from, Scalar *to)
{
  const int64_t i = thread_in_grid();
  if (i < count) to[index[i]] = from[i];
}

__global__ void scale_by_root(Index rows, const Index *diagonal, const Scalar *value, bool divide, Scalar *x)
{
  const int64_t row = thread_in_grid();
  if (row >= rows) return;
  const Real root = sqrt(real_part(value[diagonal[row]]));
  x[row] *= divide ? 1 / root : root;
}

void create(const SellHipSweepPlan *plan, bool symmetric, bool by_vendor, SellHipFactor **factor,
            SellHipSweepShape *shape)
{
  std::optional<LevelMatrix> lu = arrange_by_levels(*plan);
  if (!lu) return;
  *shape  = lu->shape();
  *factor = new SellHipFactor{std::move(*lu), symmetric, by_vendor};
}

void destroy(SellHipFactor *factor)
{
  delete factor;
}

void get_pivots(const SellHipFactor *factor, Scalar *pivots)
{
  const SplitCsr      &csr = factor->lu.csr;
  const Buffer<Scalar> by_level(csr.rows);
  check(csr_kernels.gather(csr.rows, csr.diagonal.get(), csr.value.get(), by_level.get()));
  launch(scatter, grid_for(csr.rows), csr.rows, factor->lu.pattern_row.get(), by_level.get(), pivots);
}

void eliminate(SellHipFactor *factor, const Scalar *value, Real shift, const SellHipPivotRule *rule,
               SellHipPivotReport *report)
{
  LevelMatrix    &lu = factor->lu;
  const SweepPart part(lu, lu.csr);
  // One allocation holds the rows that are being worked on, the tally and the ticket counter.
  const size_t       value_bytes = SellHipCeilDiv(lu.csr.entries * sizeof(Scalar), 128) * 128;
  const Buffer<char> scratch(value_bytes + sizeof(PivotTally) + sizeof(unsigned));
  auto *const        device_tally = reinterpret_cast<PivotTally *>(scratch.get() + value_bytes);
  const Elimination  work         = {part.rows,
                                     part.slices,
                                     factor->symmetric,
                                     part.row_start,
                                     part.column,
                                     part.diagonal,
                                     reinterpret_cast<Scalar *>(scratch.get()),
                                     lu.csr.value.get(),
                                     part.slice,
                                     lu.pattern_row.get(),
                                     part.node,
                                     part.lanes_per_row,
                                     part.largest_node,
                                     shift,
                                     *rule,
                                     reinterpret_cast<unsigned *>(device_tally + 1),
                                     wait_alarm()};

  factor->transpose.stale = true;
  for (auto &pair : factor->vendor)
    for (auto &triangle : pair) triangle.stale = true;
  lu.load_values(value, work.value);
  zero(device_tally, 1);
  unset(work.finished, lu.csr.entries);
  unset(work.ticket, 1);
  launch(eliminate_slices, waiting_grid(&part, 1, 8), work, device_tally);

  const PivotTally tally = download(device_tally);
  report->bad            = Index(tally.bad);
  report->negative       = Index(tally.negative);
  report->positive       = work.rows - Index(tally.negative + tally.unsigned_valued);
  report->complex_valued = Index(tally.complex_valued);
  if (!tally.bad) return;
  const Buffer<Scalar> pivots(work.rows);
  get_pivots(factor, pivots.get());
  report->bad_row   = precedence_of(Index(tally.precedence), work);
  report->bad_pivot = download(pivots.get() + report->bad_row);
}

const SplitCsr &current_transpose(SellHipFactor &factor)
{
  const SellHipCsrView lu    = factor.lu.csr.view();
  auto &[csr, source, stale] = factor.transpose;
  if (!csr.value.get()) {
    source    = Buffer<Index>(lu.entries);
    csr       = SplitCsr(lu, source.get());
    csr.value = Buffer<Scalar>(lu.entries);
  }
  const Index *const from = source.get();
  if (stale) check(csr_kernels.gather(lu.entries, from, lu.value, csr.value.get()));
  stale = false;
  return factor.transpose.csr;
}

// One half of a solve with A. The halves pass their vector on in level order.
SweepPart half_of(SellHipFactor &factor, bool backward, bool transposed)
{
  const LevelMatrix &lu = factor.lu;
  SweepPart          part(lu, transposed ? current_transpose(factor) : lu.csr);
  part.has_unit_diagonal               = backward == transposed;
  (backward ? part.x_row : part.b_row) = backward == transposed ? lu.matrix_row() : lu.matrix_column();
  return part;
}

TriangularSolver &vendor_solver(SellHipFactor &factor, Triangle part, const Scalar *b, Scalar *x)
{
  const SellHipCsrView lu       = factor.lu.csr.view();
  auto                &triangle = factor.vendor[part.upper][part.transposed];
  if (!triangle.solver || !triangle.solver->has_analysed(lu)) triangle.solver.emplace(lu, part, b, x);
  else if (triangle.stale) triangle.solver->take_new_values();
  triangle.stale = false;
  return *triangle.solver;
}

void prepare(SellHipFactor *factor)
{
  if (!factor->by_vendor) return;
  const Buffer<Scalar> b(factor->lu.csr.rows), x(factor->lu.csr.rows);
  for (const bool upper : {false, true}) vendor_solver(*factor, {upper, false}, b.get(), x.get());
}

void solve_by_vendor(SellHipFactor &factor, bool transposed, const Scalar *b, Scalar *x)
{
  const LevelMatrix   &lu   = factor.lu;
  const Index          rows = lu.csr.rows;
  const Buffer<Scalar> ordered(rows), halfway(rows);
  const auto           step = [&](bool upper, const Scalar *from, Scalar *to) {
    vendor_solver(factor, {upper, transposed}, from, to).solve(from, to);
  };
  lu.unspill();
  check(csr_kernels.gather(rows, transposed ? lu.matrix_column() : lu.matrix_row(), b, ordered.get()));
  step(transposed, ordered.get(), halfway.get());
  step(!transposed, halfway.get(), ordered.get());
  launch(scatter, grid_for(rows), rows, transposed ? lu.matrix_row() : lu.matrix_column(), ordered.get(), x);
}

// It has a scaling by D^(1/2) in the place of the other triangle.
void solve_half(SellHipFactor &factor, bool backward, const Scalar *b, Scalar *x)
{
  const SweepPart      part    = half_of(factor, backward, false);
  const Index *const   order   = factor.lu.pattern_row.get();
  const Grid           grid    = grid_for(part.rows);
  const Buffer<Scalar> halfway = backward ? Buffer<Scalar>(part.rows) : run_sweep(factor.lu, part, {false, b});

  if (backward) check(csr_kernels.gather(part.rows, order, b, halfway.get()));
  launch(scale_by_root, grid, part.rows, part.diagonal, part.value, !backward, halfway.get());
  if (backward) run_sweep(factor.lu, part, {true, halfway.get(), x});
  else launch(scatter, grid, part.rows, order, halfway.get(), x);
}

void solve(SellHipFactor *factor, SellHipSolveKind kind, const Scalar *b, Scalar *x)
{
  const bool transposed = kind == SELLHIP_SOLVE_TRANSPOSE && !factor->symmetric;
  if (kind == SELLHIP_SOLVE_FORWARD || kind == SELLHIP_SOLVE_BACKWARD)
    return solve_half(*factor, kind == SELLHIP_SOLVE_BACKWARD, b, x);
  if (factor->by_vendor) return solve_by_vendor(*factor, transposed, b, x);
  run_both_sweeps(factor->lu, half_of(*factor, false, transposed), half_of(*factor, true, transposed), b, x);
}

void solve_batch(SellHipFactorBatch **batch, Index count, SellHipFactor *const *factors, bool transposed,
                 const Scalar *b, Scalar *x)
{
  const auto sweep_all = [&](const Sweep &sweep) {
    std::vector<SweepPart> parts;
    parts.reserve(count);
    for (Index i = 0, first_row = 0; i < count; first_row += parts[i++].rows) {
      parts.push_back(half_of(*factors[i], sweep.backward, transposed && !factors[i]->symmetric));
      parts[i].first_row = first_row;
    }
    return run_sweep(std::move(parts), (*batch)->tables[sweep.backward][transposed], sweep);
  };
  if (!*batch) *batch = new SellHipFactorBatch;
  const Buffer<Scalar> halfway = sweep_all({false, b});
  sweep_all({true, halfway.get(), x});
}

void destroy_batch(SellHipFactorBatch *batch)
{
  delete batch;
}

} // namespace

SellHipFactorKernels factor_kernels = {entry<survey_pattern>, entry<create>,      destroy,
                                       entry<eliminate>,      entry<prepare>,     entry<solve>,
                                       entry<get_pivots>,     entry<solve_batch>, destroy_batch};

} // namespace sellhip
