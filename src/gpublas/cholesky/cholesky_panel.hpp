// Cholesky of a block column.
#pragma once

#include "gpublas/blas/trsm.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {

template <Scalar T>
struct CholeskyPanel {
  Uplo uplo;
  DeviceView<T> a;
  Index origin;
  InfoView info;

  void launch(const Launch& on) const {
    a.rows() == a.cols() && a.rows() <= leaf_size<T> ? launch_one_block(on) : launch_tiles(on);
  }
  void launch_one_block(const Launch& on) const;
  void launch_tiles(const Launch& on) const;

  void reference() const {
    if (*info.data() != 0) return;
    // Read across, an upper triangle is the lower one of conj(A), whose factor is U^T.
    const auto l = [&](Index i, Index j) -> T& {
      return uplo == Uplo::lower ? sim::at(a, i, j) : sim::at(a, j, i);
    };
    const Index m = std::max(a.rows(), a.cols());
    const Index n = std::min(a.rows(), a.cols());
    for (Index j = 0; j < n; ++j) {
      const Real<T> d = std::real(l(j, j));
      if (!(d > 0)) {
        l(j, j) = d;
        sim::report(info, origin + j);
        return;
      }
      l(j, j) = std::sqrt(d);
      for (Index i = j + 1; i < m; ++i) l(i, j) /= std::sqrt(d);
      for (Index k = j + 1; k < n; ++k) {
        for (Index i = k; i < m; ++i) l(i, k) -= l(i, j) * math::conj(l(k, j));
      }
    }
  }
};

/// Factors a block column of L, or a block row of U, from its diagonal element in column `origin` on. After a
/// failure, only the columns before it have a meaning.
template <Scalar T>
void cholesky_panel(Queue& queue, Uplo uplo, DeviceView<T> a, Index origin, InfoView info, Site site = {}) {
  require(uplo == Uplo::lower ? a.rows() >= a.cols() : a.rows() <= a.cols(),
          "cholesky_panel: the diagonal block is not whole", site);
  if (a.empty()) return;
  run(queue, {"cholesky panel", site, {writes(a), writes(info)}}, CholeskyPanel<T>{uplo, a, origin, info});
}

}  // namespace tandem::gpu
