// Operations that visit each element once, at the speed of memory whatever the shape.
#pragma once

#include <optional>
#include <vector>

#include "gpublas/reference.hpp"

namespace tandem::gpu {

/// All of A, or one triangle with the diagonal.
template <Scalar T>
struct Fill {
  std::optional<Uplo> triangle;
  T off_diagonal;
  T diagonal;
  DeviceView<T> a;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index j = 0; j < a.cols(); ++j) {
      const Index end = triangle == Uplo::upper ? std::min(j + 1, a.rows()) : a.rows();
      for (Index i = triangle == Uplo::lower ? j : 0; i < end; ++i)
        sim::at(a, i, j) = i == j ? diagonal : off_diagonal;
    }
  }
};

/// LAPACK's xLASET.
template <Scalar T>
void fill(Queue& queue, Given<T> off_diagonal, Given<T> diagonal, DeviceView<T> a, Site site = {}) {
  if (!a.empty()) run(queue, {"fill", site, {writes(a)}}, Fill<T>{{}, off_diagonal, diagonal, a});
}

/// Sets one triangle to zero, with the diagonal.
template <Scalar T>
void clear_triangle(Queue& queue, Uplo uplo, DeviceView<T> a, Site site = {}) {
  if (!a.empty()) run(queue, {"fill", site, {writes(a)}}, Fill<T>{uplo, 0, 0, a});
}

template <Scalar T>
struct Scale {
  Real<T> factor;
  DeviceView<T> a;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) sim::at(a, i, j) *= factor;
    }
  }
};

template <Scalar T>
void scale(Queue& queue, Real<T> factor, DeviceView<T> a, Site site = {}) {
  if (!a.empty()) run(queue, {"scale", site, {writes(a)}}, Scale<T>{factor, a});
}

template <Scalar T>
struct PermuteColumns {
  DeviceView<const Index> sources;
  DeviceView<T> a;

  void launch(const Launch& on) const;
  void reference() const {
    std::vector<T> row(static_cast<std::size_t>(a.cols()));
    for (Index i = 0; i < a.rows(); ++i) {
      for (Index j = 0; j < a.cols(); ++j) row[j] = sim::at(a, i, sim::at(sources, j));
      for (Index j = 0; j < a.cols(); ++j) sim::at(a, i, j) = row[j];
    }
  }
};

/// Column j becomes what column sources[j] (from 0) was.
template <Scalar T>
void permute_columns(Queue& queue, DeviceView<const Index> sources, DeviceView<T> a, Site site = {}) {
  require(sources.rows() == a.cols(), "permute_columns: the shapes do not agree", site);
  if (!a.empty()) run(queue, {"permute", site, {reads(sources), writes(a)}}, PermuteColumns<T>{sources, a});
}

}  // namespace tandem::gpu
