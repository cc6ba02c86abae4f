// The state of flexible GMRES: an orthonormal basis V, directions Z with K Z = V H, and the small
// least-squares problem in H.
#pragma once

#include <cmath>
#include <vector>

#include "gpublas/blas/gemm.hpp"
#include "gpublas/elementwise/elementwise.hpp"
#include "gpublas/math/arithmetic.hpp"
#include "hybrid/refine/mirrored.hpp"

namespace tandem::hybrid {

/// It works on the panel queue.
template <Scalar T>
class Krylov {
 public:
  Krylov(gpu::Context& ctx, Index order, Index most_steps)
      : queue_(ctx.panel),
        v_(ctx.device_memory, order, most_steps + 1),
        z_(ctx.device_memory, order, most_steps),
        coefficients_(ctx, 2 * most_steps + 1, 1) {}

  [[nodiscard]] DeviceView<T> basis(Index k) const { return v_.view().col_block({k, k + 1}); }
  [[nodiscard]] DeviceView<T> direction(Index k) const { return z_.view().col_block({k, k + 1}); }

  /// Starts afresh from the residual in basis(0), and returns its length.
  double start() {
    triangle_.clear();
    rotations_.clear();
    curvature_.clear();
    rotated_ = orthonormalize(0);
    return std::abs(rotated_.back());
  }

  /// Takes in basis(k + 1) = K direction(k), where k steps have been taken, and returns the length of the
  /// least residual.
  double extend() {
    std::vector<T> h = orthonormalize(std::ssize(triangle_) + 1);
    const std::size_t k = triangle_.size();
    const double length = std::hypot(std::abs(h[k + 1]), std::abs(rotate_by_all(h)));
    rotations_.push_back({h[k] / length, std::real(h[k + 1]) / length});
    h[k] = length;
    triangle_.push_back(std::move(h));
    rotated_.push_back(0);
    rotations_.back().apply(rotated_[k], rotated_[k + 1]);
    return std::abs(rotated_.back());
  }

  /// Takes in basis(k + 1) = K direction(k) for a Hermitian K, before it is weighted or extends the basis,
  /// and says whether K is positive definite on the directions so far. Waits for the queue.
  [[nodiscard]] bool stays_positive_definite() {
    const Index k = std::ssize(curvature_);
    const Range all{0, k + 1};
    gpu::inner_products<T>(queue_, {z_.view().col_block(all)}, {basis(k + 1)}, 0,
                           coefficients_.device().row_block(all));
    const HostView<T> found = coefficients_.download(all);
    std::vector<T> u(found.data(), found.data() + all.end);
    double pivot = std::real(u[k]);
    for (Index i = 0; i < k; ++i) {
      for (Index j = 0; j < i; ++j) u[i] -= gpu::math::conj(curvature_[i][j]) * u[j];
      u[i] /= curvature_[i][i];
      pivot -= std::norm(u[i]);
    }
    u[k] = std::sqrt(pivot);
    curvature_.push_back(std::move(u));
    return pivot > 0;
  }

  /// Adds the combination of the directions that leaves that residual.
  void add_best(DeviceView<T> x) const {
    const Range steps{0, std::ssize(triangle_)};
    const HostView<T> y = coefficients_.host();
    for (Index i = steps.end - 1; i >= 0; --i) {
      T sum = rotated_[i];
      for (Index j = i + 1; j < steps.end; ++j) sum -= triangle_[j][i] * y(j, 0);
      y(i, 0) = sum / triangle_[i][i];
    }
    gpu::gemm<T>(queue_, Op::none, Op::none, 1, z_.view().col_block(steps), coefficients_.upload(steps), 1,
                 x);
  }

 private:
  struct Rotation {
    T cosine;
    double sine;

    void apply(T& upper, T& lower) const {
      const T first = upper;
      upper = gpu::math::conj(cosine) * first + sine * lower;
      lower = cosine * lower - sine * first;
    }
  };

  /// Applies the rotations so far to a new column of H, and returns its diagonal element.
  T rotate_by_all(std::vector<T>& h) const {
    for (std::size_t k = 0; k < rotations_.size(); ++k) rotations_[k].apply(h[k], h[k + 1]);
    return h[rotations_.size()];
  }

  /// Classical Gram-Schmidt, twice, for basis(k). Returns its coefficients, and waits for the queue.
  [[nodiscard]] std::vector<T> orthonormalize(Index k) const {
    const gpu::Oriented<T> earlier{v_.view().col_block({0, k})};
    const gpu::Oriented<T> w{basis(k)};
    for (const Range pass : {Range{0, k}, Range{k, 2 * k}}) {
      const DeviceView<T> h = coefficients_.device().row_block(pass);
      gpu::inner_products<T>(queue_, earlier, w, 0, h);
      gpu::gemm<T>(queue_, -1, earlier, {h}, 1, w);
    }
    gpu::inner_products<T>(queue_, w, w, 0, coefficients_.device().row_block({2 * k, 2 * k + 1}));

    const HostView<T> found = coefficients_.download({0, 2 * k + 1});
    const double length = std::sqrt(std::real(found(2 * k, 0)));
    if (length > 0) gpu::scale(queue_, 1 / length, w.stored);
    std::vector<T> h(k + 1, length);
    for (Index i = 0; i < k; ++i) h[i] = found(i, 0) + found(k + i, 0);
    return h;
  }

  gpu::Queue& queue_;
  gpu::DeviceBuffer<T> v_;
  gpu::DeviceBuffer<T> z_;
  Mirrored<T> coefficients_;
  std::vector<Rotation> rotations_;
  std::vector<std::vector<T>> triangle_;   ///< the columns of H after the rotations
  std::vector<T> rotated_;                 ///< and the first residual in the basis
  std::vector<std::vector<T>> curvature_;  ///< the columns of U, where U^H U = Z^H K Z
};

}  // namespace tandem::hybrid
