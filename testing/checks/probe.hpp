// What the error measures share: their units, and products with a random vector.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "checks/operator.hpp"
#include "checks/residual.hpp"
#include "support/random.hpp"

namespace tandem::testing {

/// The unit roundoff, which is LAPACK's eps.
template <Scalar T>
constexpr double eps = std::numeric_limits<Real<T>>::epsilon() / 2;

/// LAPACK's thresholds suit the orders that it tests, which are below 64. Beyond that, the rounding errors of
/// a sum add up like a random walk.
inline double growth(Index n) { return std::sqrt(std::max(1.0, static_cast<double>(n) / 64)); }

/// In this order of divisions, tiny and huge matrices neither underflow nor overflow.
inline double ratio(double residual, double scale, double tolerance) {
  if (!std::isfinite(scale)) return std::numeric_limits<double>::quiet_NaN();
  return residual == 0 ? 0 : residual / scale / tolerance;
}

inline bool probes(Method method, Index m, Index n, Index k) {
  constexpr double largest_full_product = 1024.0 * 1024 * 1024;
  const double product = static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
  // A few right-hand sides make a small product, but of a matrix too large to copy lightly.
  const bool large = product > largest_full_product || m * n > Index{2048} * 2048;
  return method == Method::probe || (method == Method::automatic && large);
}

void require_shape(auto a, Index rows, Index cols) {
  if (a.rows() != rows || a.cols() != cols) throw std::invalid_argument("residual: shapes do not fit");
}

/// The power of two that brings `size` close to 1.
inline double normalizer(double size) {
  if (size == 0 || !std::isfinite(size)) return 1;
  return std::ldexp(1.0, std::clamp(-std::ilogb(size), -1000, 1000));
}

template <Scalar T>
double one_norm(const Operator<T>& a) {
  const auto sums =
      a.flipped().apply(std::vector<double>(a.rows()), [](Wide<T> entry, double) { return abs1(entry); });
  return std::accumulate(sums.begin(), sums.end(), 0.0, worse);
}

/// An entry of a product with a random vector, and the sum of the squares of the terms that went into it.
template <Scalar W>
struct Sample {
  W value = 0;
  double squares = 0;

  Sample& operator+=(const Sample& other) {
    value += other.value;
    squares += other.squares;
    return *this;
  }
};

template <Scalar T>
using Samples = std::vector<Sample<Wide<T>>>;

/// Moduli between 1/2 and 3/2: no column is hidden, and no two errors are likely to cancel.
inline double probe_weight(Index i) {
  constexpr RandomEntries<double> random(0x70726f6265);
  return random(i, 0) + std::copysign(0.5, random(i, 0));
}

template <Scalar T>
Samples<T> random_probe(Index n) {
  Samples<T> x(n);
  for (Index i = 0; i < n; ++i) x[i] = {probe_weight(i), squared(probe_weight(i))};
  return x;
}

/// (scale A) x, where `scale` can keep the squares in range.
template <Scalar T>
Samples<T> scaled_product(double scale, const Operator<T>& a, const Samples<T>& x) {
  using S = Sample<Wide<T>>;
  return a.apply(x, [scale](Wide<T> entry, const S& s) {
    entry *= scale;
    return S{entry * s.value, squared(entry) * s.squares};
  });
}

template <Scalar T>
Samples<T> operator*(const Operator<T>& a, const Samples<T>& x) {
  return scaled_product(1, a, x);
}

}  // namespace tandem::testing
