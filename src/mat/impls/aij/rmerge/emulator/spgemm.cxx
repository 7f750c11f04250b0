// Stands in for the product of hipSPARSE and cuSPARSE, and like them reads the operands' values in both passes.
#include "device/hip/runtime.h"
#include "mat/impls/aij/rmerge/kernels.h"

#include <map>

namespace sellhip {
namespace {

std::map<Index, Scalar> form_row(const SellHipCsrView &a, const SellHipCsrView &b, Index row)
{
  std::map<Index, Scalar> sums;
  for (Index i = a.row_start[row]; i < a.row_start[row + 1]; i++)
    for (Index j = b.row_start[a.column[i]]; j < b.row_start[a.column[i] + 1]; j++)
      sums[b.column[j]] += a.value[i] * b.value[j];
  return sums;
}

void count(const SellHipCsrView *a, const SellHipCsrView *b, Index *row_start, SellHipProductCounts *counts,
           SellHipProductPlan **plan)
{
  const Buffer<char> scratch(1); // the libraries need some, and may be refused it
  *counts      = {};
  *plan        = nullptr;
  row_start[0] = 0;
  for (Index row = 0; row < a->rows; row++) {
    counts->entries += int64_t(form_row(*a, *b, row).size());
    row_start[row + 1] = Index(counts->entries);
  }
}

void fill(SellHipProductPlan *, const SellHipCsrView *a, const SellHipCsrView *b, const SellHipProductOutput *c)
{
  Index place = 0;
  for (Index row = 0; row < a->rows; row++) {
    for (const auto &[column, value] : form_row(*a, *b, row)) {
      c->column[place]  = column;
      c->value[place++] = value;
    }
  }
  services().counters->launches++;
}

void release(SellHipProductPlan *) {}

} // namespace

SellHipProductKernels vendor_product_kernels = {entry<count>, entry<fill>, release};

} // namespace sellhip
