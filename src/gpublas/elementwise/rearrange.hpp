// Moving elements: a triangle or a matrix to its mirror image, columns in pairs, and rows back to front.
#pragma once

#include <optional>
#include <utility>

#include "gpublas/reference.hpp"

namespace tandem::gpu {

template <Scalar T>
struct ExpandHermitian {
  std::optional<Uplo> uplo;
  DeviceView<const T> from;
  DeviceView<T> to;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index j = 0; j < to.cols(); ++j) {
      for (Index i = j; i < to.rows(); ++i) {
        const auto in = [&](Uplo triangle) { return sim::element_of(triangle, from, i, j); };
        sim::at(to, i, j) = uplo ? in(*uplo) : in(Uplo::lower)*Real<T>{0.5} + in(Uplo::upper)*Real<T>{0.5};
        if (i > j) sim::at(to, j, i) = math::conj(sim::at(to, i, j));
      }
    }
  }
};

/// Writes the whole Hermitian matrix of which `from` has a triangle, or without one the mean of `from` and
/// its adjoint. They may be the same.
template <Scalar T>
void expand_hermitian(Queue& queue, std::optional<Uplo> uplo, In<T> from, DeviceView<T> to, Site site = {}) {
  require(to.rows() == to.cols() && has_shape(from, to.rows(), to.cols()),
          "expand_hermitian: the shapes do not agree", site);
  if (!to.empty())
    run(queue, {"expand", site, {reads(from), writes(to)}}, ExpandHermitian<T>{uplo, from, to});
}

template <Scalar T>
struct CopyAdjoint {
  DeviceView<const T> from;
  DeviceView<T> to;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index j = 0; j < to.cols(); ++j) {
      for (Index i = 0; i < to.rows(); ++i) sim::at(to, i, j) = math::conj(sim::at(from, j, i));
    }
  }
};

/// Between matrices that do not overlap, of which either may be stored as its adjoint.
template <Scalar T>
void copy_oriented(Queue& queue, OrientedIn<T> from, Oriented<T> to, Site site = {});

template <Scalar T>
struct SwapPairs {
  DeviceView<const T> from;
  DeviceView<T> to;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index j = 0; j < to.cols(); ++j)
      std::copy_n(&sim::at(from, 0, j ^ 1), to.rows(), &sim::at(to, 0, j));
  }
};

/// Copies the columns in the order 1, 0, 3, 2, ...
template <Scalar T>
void swap_pairs(Queue& queue, In<T> from, DeviceView<T> to, Site site = {}) {
  require(to.cols() % 2 == 0 && has_shape(from, to.rows(), to.cols()), "swap_pairs: the shapes do not agree",
          site);
  if (!to.empty()) run(queue, {"swap pairs", site, {reads(from), writes(to)}}, SwapPairs<T>{from, to});
}

template <Scalar T>
struct ReverseRows {
  Oriented<T> a;

  void launch(const Launch& on) const;
  void reference() const {
    const auto at = [&](Index i, Index j) -> T& { return *a({i, i + 1}, {j, j + 1}).stored.data(); };
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows() / 2; ++i) std::swap(at(i, j), at(a.rows() - 1 - i, j));
    }
  }
};

template <Scalar T>
void reverse_rows(Queue& queue, Oriented<T> a, Site site = {}) {
  if (!a.empty() && a.rows() > 1) run(queue, {"reverse", site, {writes(a.stored)}}, ReverseRows<T>{a});
}

}  // namespace tandem::gpu
