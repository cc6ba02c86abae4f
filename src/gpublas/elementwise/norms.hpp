// The largest modulus in a matrix, and the 1-norm of a triangle. Both are NaN if an element is.
#pragma once

#include "gpublas/elementwise/elementwise.hpp"

namespace tandem::gpu {

template <Scalar T>
struct LargestMagnitude {
  DeviceView<const T> a;
  DeviceView<Real<T>> result;

  void launch(const Launch& on) const;
  void reference() const {
    Real<T>& largest = *result.data() = 0;
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) sim::raise_to(largest, math::modulus(sim::at(a, i, j)));
    }
  }
};

/// As from xLANGE: 0 if there is no element.
template <Scalar T>
void largest_magnitude(Queue& queue, In<T> a, DeviceView<Real<T>> result, Site site = {}) {
  require(has_shape(result, 1, 1), "largest_magnitude: the result is 1 x 1", site);
  if (a.empty()) return fill(queue, 0, 0, result, site);
  run(queue, {"norm", site, {reads(a), writes(result)}}, LargestMagnitude<T>{a, result});
}

template <Scalar T>
struct TriangleOneNorm {
  Triangular form;
  Real<T> factor;
  DeviceView<const T> a;
  DeviceView<Real<T>> result;

  void launch(const Launch& on) const;
  void reference() const {
    Real<T>& largest = *result.data() = 0;
    for (Index j = 0; j < a.cols(); ++j) {
      const Range beside = form.acts_as_lower() ? Range{j + 1, a.rows()} : Range{0, j};
      Real<T> sum = form.diag == Diag::unit ? factor : math::modulus(sim::at(a, j, j) * factor);
      for (Index i = beside.begin; i < beside.end; ++i)
        sum += math::modulus(sim::element_of(form.op, a, i, j) * factor);
      sim::raise_to(largest, sum);
    }
  }
};

/// The largest sum of moduli in a column of `factor` times the triangular op(A).
template <Scalar T>
void triangle_one_norm(Queue& queue, Triangular form, Real<T> factor, In<T> a, DeviceView<Real<T>> result,
                       Site site = {}) {
  require(a.rows() == a.cols() && has_shape(result, 1, 1), "triangle_one_norm: the shapes do not agree",
          site);
  if (a.empty()) return fill(queue, 0, 0, result, site);
  run(queue, {"norm", site, {reads(a), writes(result)}}, TriangleOneNorm<T>{form, factor, a, result});
}

}  // namespace tandem::gpu
