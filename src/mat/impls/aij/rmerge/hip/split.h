// A row of A with so many terms that its wave would work alone long after the rest is split: it is S G, where G has a
// row for each piece and S sums them, and S (G B) is two ordinary products. A piece is as much as a sub-wave can merge.
#pragma once

#include "mat/impls/aij/rmerge/hip/rows.h"

#include <memory>

namespace sellhip::rmerge {

struct Plan;

// The product whose rows are split.
std::shared_ptr<Plan> make_plan(const SellHipCsrView &a, const SellHipCsrView &b, Index *row_start,
                                SellHipProductCounts &counts);
void fill_rows(const Plan &plan, const SellHipCsrView &a, const SellHipCsrView &b, const SellHipProductOutput &c);

constexpr Index piece_terms = 4 * min_wave_size;

// Writes the row starts of G, and all of S.
__global__ void cut_row(Index terms, Index pieces, Index *piece_start, Index *sum_start, Index *sum_column,
                        Scalar *ones)
{
  const int64_t piece = thread_in_grid();
  if (piece <= pieces) piece_start[piece] = Index(SellHipMin(piece * piece_terms, terms));
  if (piece < 2) sum_start[piece] = Index(piece) * pieces;
  if (piece >= pieces) return;
  sum_column[piece] = Index(piece);
  ones[piece]       = 1;
}

class SplitRow {
public:
  // Only sizes G B.
  SplitRow(const SellHipCsrView &a, const SellHipCsrView &b, Index row, Range terms)
      : row(row), terms(terms), pieces(Index(SellHipCeilDiv(terms.size(), piece_terms))),
        piece_start(size_t(pieces) + 1), sum_start(2), sum_column(pieces), partial_start(size_t(pieces) + 1),
        result_start(2), ones(pieces)
  {
    launch(cut_row, grid_for(int64_t(pieces) + 1), terms.size(), pieces, piece_start.get(), sum_start.get(),
           sum_column.get(), ones.get());
    partial_plan = make_plan(cut(a), b, partial_start.get(), partial_counts);
  }

  int64_t scratch_entries() const { return partial_counts.entries; }

  void count(const SellHipCsrView &a, const SellHipCsrView &b, Index *row_length)
  {
    SellHipProductCounts counts;
    partial_column = Buffer<Index>(scratch_entries());
    partial_value  = Buffer<Scalar>(scratch_entries());
    fill_rows(*partial_plan, cut(a), b, {partial_start.get(), partial_column.get(), nullptr, false});
    sum_plan = make_plan(sum(), partial(b), result_start.get(), counts);
    copy(row_length + row, result_start.get() + 1, 1);
  }

  void place(const Index *row_start) { offset = download(row_start + row); }

  void fill(const SellHipCsrView &a, const SellHipCsrView &b, const SellHipProductOutput &c) const
  {
    if (c.value)
      fill_rows(*partial_plan, cut(a), b, {partial_start.get(), partial_column.get(), partial_value.get(), true});
    fill_rows(*sum_plan, sum(), partial(b),
              {result_start.get(), c.column + offset, c.value ? c.value + offset : nullptr, c.has_columns});
  }

private:
  SellHipCsrView cut(const SellHipCsrView &a) const
  {
    return {pieces,
            a.columns,
            terms.size(),
            piece_start.get(),
            a.column + terms.begin,
            a.value ? a.value + terms.begin : nullptr};
  }
  SellHipCsrView sum() const { return {1, pieces, pieces, sum_start.get(), sum_column.get(), ones.get()}; }
  SellHipCsrView partial(const SellHipCsrView &b) const
  {
    return {
        pieces, b.columns, Index(scratch_entries()), partial_start.get(), partial_column.get(), partial_value.get()};
  }

  Index                 row;
  Range                 terms;
  Index                 pieces, offset = 0;
  Buffer<Index>         piece_start, sum_start, sum_column, partial_start, result_start, partial_column;
  Buffer<Scalar>        ones, partial_value;
  SellHipProductCounts  partial_counts = {};
  std::shared_ptr<Plan> partial_plan, sum_plan;
};

} // namespace sellhip::rmerge
