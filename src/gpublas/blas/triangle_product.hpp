// A small triangle times its adjoint.
#pragma once

#include "gpublas/reference.hpp"

namespace tandem::gpu {

template <Scalar T>
struct TriangleProduct {
  Uplo uplo;
  DeviceView<const T> a;
  DeviceView<T> c;

  void launch(const Launch& on) const;
  void reference() const {
    const bool lower = uplo == Uplo::lower;
    const auto l = [&](Index i, Index j) { return sim::element_of(lower ? Op::none : Op::adjoint, a, i, j); };
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = j; i < a.rows(); ++i) {
        T sum{};
        for (Index k = i; k < a.rows(); ++k) sum += math::conj(l(k, i)) * l(k, j);
        if (i == j) sum = std::real(sum);
        (lower ? sim::at(c, i, j) : sim::at(c, j, i)) = lower || i == j ? sum : math::conj(sum);
      }
    }
  }
};

/// One triangle of C = A^H A for a small lower A, or of A A^H for an upper one. Only A's own triangle is
/// read.
template <Scalar T>
void triangle_product(Queue& queue, Uplo uplo, In<T> a, DeviceView<T> c, Site site = {}) {
  require(c.rows() == c.cols() && has_shape(a, c.rows(), c.cols()),
          "triangle_product: the shapes do not agree", site);
  if (c.empty()) return;
  run(queue, {"triangle product", site, {reads(a), writes(c)}}, TriangleProduct<T>{uplo, a, c});
}

}  // namespace tandem::gpu
