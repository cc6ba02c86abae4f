// The small steps between the GEMMs of a block reflector. Reflectors are stored as LAPACK stores them: below
// a diagonal that counts as ones.
#pragma once

#include "gpublas/blas/trsm.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {

template <Scalar T>
struct UnpackReflectors {
  Oriented<const T> v;
  Index first_row;
  DeviceView<T> to;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index j = 0; j < to.cols(); ++j) {
      for (Index i = first_row; i < first_row + to.rows(); ++i)
        sim::at(to, i - first_row, j) = i > j ? sim::load(v, i, j) : T(i == j ? 1 : 0);
    }
  }
};

/// Copies the rows of the reflectors `v` from `first_row` on, with their ones and zeros.
template <Scalar T>
void unpack_reflectors(Queue& queue, OrientedIn<T> v, Index first_row, DeviceView<T> to, Site site = {}) {
  require(v.cols() == to.cols(), "unpack_reflectors: the shapes do not agree", site);
  const auto used = v.row_block({first_row, first_row + to.rows()});
  if (to.empty()) return;
  run(queue, {"unpack reflectors", site, {reads(used.stored), writes(to)}},
      UnpackReflectors<T>{v, first_row, to});
}

/// Multiplies each column of `gram` by its tau, and sets t = diag(tau).
template <Scalar T>
struct WeighGram {
  DeviceView<const T> tau;
  DeviceView<T> gram;
  DeviceView<T> t;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index j = 0; j < t.cols(); ++j) {
      for (Index i = 0; i < t.rows(); ++i) {
        sim::at(gram, i, j) *= sim::at(tau, j);
        sim::at(t, i, j) = i == j ? sim::at(tau, j) : T{};
      }
    }
  }
};

/// The upper triangular T, with its zeros, for which H_1 ... H_k = I - V T V^H. `gram` is V^H V, and is
/// spent.
template <Scalar T>
void block_factor(Queue& queue, In<T> tau, DeviceView<T> gram, DeviceView<T> t, Site site = {}) {
  require(has_shape(gram, tau.rows(), tau.rows()) && has_shape(t, tau.rows(), tau.rows()),
          "block_factor: the shapes do not agree", site);
  if (t.empty()) return;
  // T^-1 = diag(tau)^-1 + N with N the strict upper triangle of V^H V. As T (I + N diag(tau)) = diag(tau), a
  // tau may be 0.
  run(queue, {"weigh gram", site, {reads(tau), writes(gram), writes(t)}}, WeighGram<T>{tau, gram, t});
  trsm(queue, Side::right, {Uplo::upper, Op::none, Diag::unit}, gram, t, site);
}

template <Scalar T>
struct MultiplyUpper {
  Oriented<T> a;
  DeviceView<const T> r;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index k = r.cols() - 1; k >= 0; --k) {
      for (Index i = 0; i <= k; ++i) {
        T sum{};
        for (Index j = i; j <= k; ++j) sum += sim::load(a, i, j) * sim::at(r, j, k);
        sim::store(a, i, k, sum);
      }
    }
  }
};

/// Multiplies the upper triangle of the small square `a` by that of `r`, from the right.
template <Scalar T>
void multiply_upper(Queue& queue, Oriented<T> a, In<T> r, Site site = {}) {
  const Index n = r.rows();
  require(has_shape(a, n, n) && r.cols() == n && 0 < n && n <= leaf_order<T>(queue),
          "multiply_upper: the triangles do not fit", site);
  run(queue, {"multiply upper", site, {reads(r), writes(a.stored)}}, MultiplyUpper<T>{a, r});
}

}  // namespace tandem::gpu
