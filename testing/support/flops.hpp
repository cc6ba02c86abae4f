// Real floating-point operations, as LAPACK Working Note 41 counts them.
#pragma once

#include <algorithm>

#include "tandem/view.hpp"

namespace tandem::testing::flops {

template <Scalar T>
constexpr double total(double multiplications, double additions) {
  return is_complex<T> ? 6 * multiplications + 2 * additions : multiplications + additions;
}

template <Scalar T>
constexpr double getrf(Index rows, Index cols) {
  const auto m = static_cast<double>(std::max(rows, cols));
  const auto n = static_cast<double>(std::min(rows, cols));
  const double updates = m * n * n / 2 - n * n * n / 6;
  return total<T>(updates + m * n / 2 - n * n / 2 + 2 * n / 3, updates - m * n / 2 + n / 6);
}

template <Scalar T>
constexpr double potrf(Index order) {
  const auto n = static_cast<double>(order);
  return total<T>(n * n * n / 6 + n * n / 2 + n / 3, n * n * n / 6 - n / 6);
}

template <Scalar T>
constexpr double trtrs(Index order, Index nrhs) {
  const auto n = static_cast<double>(order);
  return static_cast<double>(nrhs) * total<T>(n * (n + 1) / 2, n * (n - 1) / 2);
}

template <Scalar T>
constexpr double getrs(Index order, Index nrhs) {
  const auto n = static_cast<double>(order);
  return static_cast<double>(nrhs) * total<T>(n * n, n * (n - 1));
}

template <Scalar T>
constexpr double potrs(Index order, Index nrhs) {
  return 2 * trtrs<T>(order, nrhs);
}

}  // namespace tandem::testing::flops
