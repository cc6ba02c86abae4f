// The power of two that keeps the work on a Schur form from overflow and underflow.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace tandem::cpu {

/// In LAPACK's range the product of two entries is a precision away from overflow and underflow. A large
/// matrix goes no further than it must, so as to keep its small entries.
template <class R>
class SchurScaling {
  using Limits = std::numeric_limits<R>;

 public:
  static constexpr int limit = (Limits::max_exponent - 1) / 2 - (Limits::digits - 1);

  /// The QR iteration alone needs no more room than this. LAPACK's hseqr does not scale, and so keeps
  /// eigenvalues that are smaller than the largest entry by most of the range.
  static constexpr int limit_of_iteration = Limits::max_exponent - Limits::digits;

  /// For a matrix with that largest real or imaginary part, which is finite, and is to stay below 2^ceiling.
  explicit SchurScaling(R largest = 0, int ceiling = limit) {
    const int exponent = largest > 0 ? std::max(std::ilogb(largest), Limits::min_exponent - 1) : 0;
    if (exponent >= ceiling) there_ = std::ldexp(R{1}, ceiling - 2 - exponent);
    if (exponent < -limit) there_ = std::ldexp(R{1}, -exponent);
  }

  [[nodiscard]] bool needed() const { return there_ != 1; }
  [[nodiscard]] R there() const { return there_; }
  [[nodiscard]] R back() const { return 1 / there_; }

  /// Raises a number that would vanish on the way back. A pair must not underflow to real eigenvalues, or its
  /// block and its vectors would be misread.
  void protect(R& part) const {
    const R least = Limits::denorm_min() * there_;
    if (part != 0 && std::abs(part) < least) part = std::copysign(least, part);
  }

 private:
  R there_ = 1;
};

}  // namespace tandem::cpu
