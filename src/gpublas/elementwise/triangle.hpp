// Element-wise work on triangles and diagonals.
#pragma once

#include <algorithm>

#include "device/product.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {

template <Scalar T>
struct CopyTriangle {
  Uplo uplo;
  MatrixView<const T> from;
  DeviceView<T> to;
  bool with_zeros = false;  ///< in the other triangle

  void launch(const Launch& on) const;
  void reference() const {
    for (Index j = 0; j < to.cols(); ++j) {
      const Range rows = uplo == Uplo::lower ? Range{j, to.rows()} : Range{0, j + 1};
      if (with_zeros) std::fill_n(&sim::at(to, 0, j), to.rows(), T{});
      for (Index i = rows.begin; i < rows.end; ++i) sim::at(to, i, j) = sim::at(from, i, j);
    }
  }
};

/// Copies one triangle of a square matrix in device or pinned memory.
template <Scalar T>
void copy_triangle(Queue& queue, Uplo uplo, Given<MatrixView<const T>> from, DeviceView<T> to,
                   Site site = {}) {
  require(to.rows() == to.cols() && has_shape(from, to.rows(), to.cols()),
          "copy_triangle: the shapes do not agree", site);
  if (!to.empty()) run(queue, {"copy", site, {reads(from), writes(to)}}, CopyTriangle<T>{uplo, from, to});
}

/// Likewise, and fills the other triangle with zeros. The matrices are apart.
template <Scalar T>
void copy_as_triangular(Queue& queue, Uplo uplo, In<T> from, DeviceView<T> to, Site site = {}) {
  require(to.rows() == to.cols() && has_shape(from, to.rows(), to.cols()),
          "copy_as_triangular: the shapes do not agree", site);
  if (!to.empty())
    run(queue, {"copy", site, {reads(from), writes(to)}}, CopyTriangle<T>{uplo, from, to, true});
}

/// Adds one triangle of each Hermitian A of the batch to its C, whose diagonal becomes real.
template <Scalar T>
struct AddTriangles {
  Uplo uplo;
  DeviceView<const T> a;
  DeviceView<T> c;
  Batch batch;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index k = 0; k < batch.count; ++k) {
      const auto term = sim::open(advanced(a, k * batch.a));
      const auto sum = sim::open(advanced(c, k * batch.c));
      for (Index j = 0; j < c.cols(); ++j) {
        const Range beside = uplo == Uplo::lower ? Range{j + 1, c.rows()} : Range{0, j};
        for (Index i = beside.begin; i < beside.end; ++i) sum(i, j) += term(i, j);
        sum(j, j) = std::real(sum(j, j)) + std::real(term(j, j));
      }
    }
  }
};

template <Scalar T>
struct FindZeroDiagonal {
  DeviceView<const T> a;
  InfoView info;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index j = 0; j < a.rows(); ++j) {
      if (sim::at(a, j, j) == T{}) sim::report(info, j);
    }
  }
};

/// Reports the first zero on the diagonal.
template <Scalar T>
void find_zero_diagonal(Queue& queue, DeviceView<const T> a, InfoView info, Site site = {}) {
  require(a.rows() == a.cols(), "find_zero_diagonal: the matrix is not square", site);
  if (!a.empty()) run(queue, {"find zero", site, {reads(a), writes(info)}}, FindZeroDiagonal<T>{a, info});
}

template <Scalar T>
struct InspectTriangle {
  Uplo uplo;
  Diag diag;
  DeviceView<const T> a;
  InfoView info;
  InfoView not_finite;

  void launch(const Launch& on) const;
  void reference() const {
    if (diag == Diag::non_unit) FindZeroDiagonal<T>{a, info}.reference();
    const Index skipped = diag == Diag::unit ? 1 : 0;
    for (Index j = 0; j < a.cols(); ++j) {
      const Range rows = uplo == Uplo::lower ? Range{j + skipped, a.rows()} : Range{0, j + 1 - skipped};
      for (Index i = rows.begin; i < rows.end; ++i) {
        if (!math::is_finite(sim::at(a, i, j))) *not_finite.data() = 1;
      }
    }
  }
};

/// Likewise unless the diagonal is a unit one. `not_finite` becomes 1 if the triangle has NaN or Inf.
template <Scalar T>
void inspect_triangle(Queue& queue, Uplo uplo, Diag diag, DeviceView<const T> a, InfoView info,
                      InfoView not_finite, Site site = {}) {
  require(a.rows() == a.cols(), "inspect_triangle: the matrix is not square", site);
  if (a.empty()) return;
  run(queue, {"inspect", site, {reads(a), writes(info), writes(not_finite)}},
      InspectTriangle<T>{uplo, diag, a, info, not_finite});
}

}  // namespace tandem::gpu
