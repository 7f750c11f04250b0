// The product by hipSPARSE or cuSPARSE, with the library's default algorithm.
#include "mat/impls/aij/rmerge/kernels.h"

#include "device/hip/sparse.h"

#include <memory>

namespace sellhip {
namespace {

constexpr auto as_is = HIPSPARSE_OPERATION_NON_TRANSPOSE;
const Scalar   one = 1, nothing = 0;

void check_product(hipsparseStatus_t status)
{
  if (status == HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES)
    fail(SELLHIP_OUT_OF_MEMORY, "%s", "The product is too large for the vendor's sparse library");
  if (status == HIPSPARSE_STATUS_NOT_SUPPORTED)
    fail(SELLHIP_UNAVAILABLE, "%s", "The vendor's sparse library has no product for these index and scalar types");
  check(status, "multiply");
}

// A product that lies in the library's scratch memory.
class Product {
public:
  Product(const SellHipCsrView &left, const SellHipCsrView &right, const Index *row_start)
      : a(left), b(right), c({left.rows, right.columns, 0, row_start, nullptr, nullptr})
  {
    check(hipsparseSpGEMM_createDescr(&descriptor.handle), "describe a product");
    run(hipsparseSpGEMM_workEstimation, estimation_scratch);
    run(hipsparseSpGEMM_compute, scratch);
  }

  int64_t entries() const
  {
    int64_t rows, columns, count;
    check(hipsparseSpMatGetSize(c.get(), &rows, &columns, &count), "count a product's entries");
    return count;
  }

  void copy_to(const SellHipProductOutput &output) const
  {
#if !defined(__CUDACC__)
    // From ROCm 6.2 the copy multiplies what is there by beta, and 0 times a stray NaN is NaN.
    zero(output.value, size_t(entries()));
#endif
    check(hipsparseCsrSetPointers(c.get(), const_cast<Index *>(output.row_start), output.column, output.value),
          "take a product's arrays");
    check_product(hipsparseSpGEMM_copy(sparse_handle(), as_is, as_is, &one, a.get(), b.get(), &nothing, c.get(),
                                       sparse_scalar_type, HIPSPARSE_SPGEMM_DEFAULT, descriptor.handle));
    services().counters->launches++;
  }

private:
  // Without scratch memory to learn its size, then with it.
  template <class Step>
  void run(Step step, Buffer<char> &memory)
  {
    size_t     bytes = 0;
    const auto call  = [&] {
      check_product(step(sparse_handle(), as_is, as_is, &one, a.get(), b.get(), &nothing, c.get(), sparse_scalar_type,
                          HIPSPARSE_SPGEMM_DEFAULT, descriptor.handle, &bytes, memory.get()));
    };
    call();
    memory = Buffer<char>(bytes + 1);
    call();
  }

  SparseView                                                  a, b, c;
  Owned<hipsparseSpGEMMDescr_t, hipsparseSpGEMM_destroyDescr> descriptor;
  Buffer<char>                                                estimation_scratch, scratch;
};

// The scratch memory is many times C's size, so it is held only from the count to the first fill.
using Plan = std::unique_ptr<Product>;

// The libraries refuse the null arrays of a matrix with no entries.
bool is_empty(const SellHipCsrView &a, const SellHipCsrView &b)
{
  return a.entries == 0 || b.entries == 0;
}

void count(const SellHipCsrView *a, const SellHipCsrView *b, Index *row_start, SellHipProductCounts *counts,
           SellHipProductPlan **handle)
{
  Plan product = is_empty(*a, *b) ? nullptr : std::make_unique<Product>(*a, *b, row_start);
  *counts      = {product ? product->entries() : 0, 0, {}};
  if (counts->entries == 0) zero(row_start, size_t(a->rows) + 1);
  *handle = reinterpret_cast<SellHipProductPlan *>(new Plan(std::move(product)));
}

void fill(SellHipProductPlan *handle, const SellHipCsrView *a, const SellHipCsrView *b, const SellHipProductOutput *c)
{
  const Plan counted = std::move(*reinterpret_cast<Plan *>(handle));
  if (!c->column) return;
  if (counted) counted->copy_to(*c);
  else Product(*a, *b, c->row_start).copy_to(*c);
}

void release(SellHipProductPlan *handle)
{
  delete reinterpret_cast<Plan *>(handle);
}

} // namespace

SellHipProductKernels vendor_product_kernels = {entry<count>, entry<fill>, release};

} // namespace sellhip
