#include "factor/hip/triangular.h"

#include "device/hip/sparse.h"

#include <type_traits>

namespace sellhip {
namespace {

template <class Attribute, class Value>
void set_attribute(const SparseView &matrix, Attribute attribute, Value value)
{
  check(hipsparseSpMatSetAttribute(matrix.get(), attribute, &value, sizeof(value)), "describe a triangle");
}

} // namespace

struct TriangularSolver::State {
  SparseView                                              matrix;
  SellHipCsrView                                          arrays;
  const char                                             *analysed_workspace = nullptr;
  hipsparseOperation_t                                    operation;
  Buffer<char>                                            workspace;
  Owned<hipsparseDnVecDescr_t, hipsparseDestroyDnVec>     b, x;
  Owned<hipsparseSpSVDescr_t, hipsparseSpSV_destroyDescr> analysis;

  State(const SellHipCsrView &csr, bool transposed)
      : matrix(csr), arrays(csr),
        operation(transposed ? HIPSPARSE_OPERATION_TRANSPOSE : HIPSPARSE_OPERATION_NON_TRANSPOSE)
  {
  }

  // The library's three steps differ only in their last argument.
  template <class Step, class... Last>
  hipsparseStatus_t call(Step step, Last... last)
  {
    static const Scalar one = 1;
    return step(sparse_handle(), operation, &one, matrix.get(), b.handle, x.handle, sparse_scalar_type,
                HIPSPARSE_SPSV_ALG_DEFAULT, analysis.handle, last...);
  }

  // ROCm took the workspace again in some releases before 6.0, and no version macro tells which.
  template <class Step>
  hipsparseStatus_t call_solve(Step step)
  {
    if constexpr (std::is_same_v<Step, decltype(&hipsparseSpSV_analysis)>) return call(step, workspace.get());
    else return call(step);
  }

  void analyse() { check(call(hipsparseSpSV_analysis, workspace.get()), "analyse a triangle"); }
};

TriangularSolver::TriangularSolver(const SellHipCsrView &matrix, Triangle triangle, const Scalar *b, Scalar *x)
    : state(std::make_unique<State>(matrix, triangle.transposed))
{
  set_attribute(state->matrix, HIPSPARSE_SPMAT_FILL_MODE,
                triangle.upper ? HIPSPARSE_FILL_MODE_UPPER : HIPSPARSE_FILL_MODE_LOWER);
  set_attribute(state->matrix, HIPSPARSE_SPMAT_DIAG_TYPE,
                triangle.upper ? HIPSPARSE_DIAG_TYPE_NON_UNIT : HIPSPARSE_DIAG_TYPE_UNIT);
  check(hipsparseCreateDnVec(&state->b.handle, matrix.rows, const_cast<Scalar *>(b), sparse_scalar_type),
        "describe a vector");
  check(hipsparseCreateDnVec(&state->x.handle, matrix.rows, x, sparse_scalar_type), "describe a vector");
  check(hipsparseSpSV_createDescr(&state->analysis.handle), "start an analysis");

  size_t bytes = 0;
  check(state->call(hipsparseSpSV_bufferSize, &bytes), "size a triangle's analysis");
  state->workspace          = Buffer<char>(bytes + 1);
  state->analysed_workspace = state->workspace.get();
  state->analyse();
}

TriangularSolver::~TriangularSolver() = default;

bool TriangularSolver::has_analysed(const SellHipCsrView &matrix) const
{
  return have_same_arrays(matrix, state->arrays) && state->workspace.get() == state->analysed_workspace;
}

// rocSPARSE analyses the pattern alone, and reads the values as it solves.
void TriangularSolver::take_new_values()
{
#if defined(CUSPARSE_VERSION) && CUSPARSE_VERSION >= 12100
  check(cusparseSpSV_updateMatrix(sparse_handle(), state->analysis.handle, const_cast<Scalar *>(state->arrays.value),
                                  CUSPARSE_SPSV_UPDATE_GENERAL),
        "take a triangle's new values");
#elif defined(CUSPARSE_VERSION)
  state->analyse();
#endif
}

void TriangularSolver::solve(const Scalar *b, Scalar *x)
{
  check(hipsparseDnVecSetValues(state->b.handle, const_cast<Scalar *>(b)), "describe a vector");
  check(hipsparseDnVecSetValues(state->x.handle, x), "describe a vector");
  check(state->call_solve(hipsparseSpSV_solve), "solve with a triangle");
  services().counters->launches++;
}

} // namespace sellhip
