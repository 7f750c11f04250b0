// A triangular solve by the vendor's library.
#pragma once

#include "device/hip/runtime.h"

#include <memory>

namespace sellhip {

// A part of a square matrix: the upper one holds the diagonal, and the lower one has ones in its place.
struct Triangle {
  bool upper, transposed;
};

inline bool have_same_arrays(const SellHipCsrView &a, const SellHipCsrView &b)
{
  return a.row_start == b.row_start && a.column == b.column && a.value == b.value;
}

class TriangularSolver {
public:
  // Analyses `matrix`, whose arrays must outlive the solver. The library asks for two vectors to do so.
  TriangularSolver(const SellHipCsrView &matrix, Triangle triangle, const Scalar *b, Scalar *x);
  ~TriangularSolver();

  // False once the matrix, or memory of the solver's own, has moved.
  bool has_analysed(const SellHipCsrView &matrix) const;
  // The library may work from a copy of the values, so it must be told when they have changed.
  void take_new_values();
  void solve(const Scalar *b, Scalar *x);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace sellhip
