// What the hand-written functions of tandem._core share with those that the routine list generates.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include <complex>
#include <tuple>
#include <utility>

#include "operand.hpp"
#include "tandem/tandem.hpp"
#include "with_retry.hpp"

namespace tandem::python {

using In = const Operand&;
/// Those of a Range.
using Ends = std::pair<Index, Index>;
/// LAPACK's letter `range`, and the ends of a Range or an Interval.
using Bounds = std::tuple<char, double, double>;

inline Subset subset_of(const Bounds& bounds) {
  const auto [range, low, high] = bounds;
  if (range == 'I') return Range{static_cast<Index>(low), static_cast<Index>(high)};
  if (range == 'V') return Interval{low, high};
  return All{};
}

template <Scalar T>
T scalar_of(std::complex<double> value) {
  if constexpr (is_complex<T>) {
    return T(value);
  } else {
    require(value.imag() == 0, "a factor is complex, and the arrays are real");
    return static_cast<T>(value.real());
  }
}

/// Defines a function that runs without the GIL. `function` captures nothing.
template <class Function>
void define(nb::module_& module, const char* name, Function function) {
  module.def(name, with_retry(+function));
}

void define_routines(nb::module_& module);

}  // namespace tandem::python
