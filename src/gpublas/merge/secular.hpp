// The secular equation 1 + sum_i w_i / (d_i - x) = 0, whose roots are the eigenvalues of diag(d) + y y^T for
// w = y^2. The kernels and the simulated device share this code.
//
// The threads of a `Group` share the sums and products over the poles.
#pragma once

#include "gpublas/math/group.hpp"
#include "tandem/view.hpp"

namespace tandem::gpu::math {

struct alignas(16) Pole {
  double value;
  double weight;
};

/// A number as the nearest pole plus an offset, so that its distance to every pole is accurate.
struct alignas(16) Root {
  double origin;
  double offset;

  [[nodiscard]] TANDEM_SHARED double minus(double pole) const { return (origin - pole) + offset; }
};

/// The sums of w / (d - x), of its modulus, of w / (d - x)^2 and of w / (d - x)^3 over some poles.
struct PoleSums {
  double value = 0;
  double size = 0;
  double slope = 0;
  double bend = 0;

  TANDEM_SHARED void add(double weight, double distance) {
    const double inverse = 1 / distance;
    const double term = weight * inverse;
    const double derivative = term * inverse;
    value += term;
    size += std::fabs(term);
    slope += derivative;
    bend += derivative * inverse;
  }
};

/// One step towards the root t > 0 of g(t) = weight / t, where g increases and has no pole nearer than the
/// origin. The right side is kept exact, and g becomes a constant plus one pole, placed so that two
/// derivatives agree. That converges cubically, and is not misled by a heavy pole behind a light origin. The
/// result is negative, infinite or NaN if this model has no root.
TANDEM_SHARED double rational_step(double t, double weight, const PoleSums& g) {
  const double inverse_pole = g.slope > 0 ? g.bend / g.slope : 0;
  // The new t solves a x^2 + b x = c.
  const double a = g.slope - inverse_pole * g.value;
  const double b = g.value - a * t + weight * inverse_pole;
  const double c = weight * (1 + inverse_pole * t);
  const double radical = std::sqrt(b * b + 4 * a * c);
  // A short step is more accurate as an increment.
  const double b_from_t = b + 2 * a * t;
  const double step = 2 * (weight - g.value * t) / (b_from_t + radical);
  if (b_from_t > 0 && std::fabs(step) <= t / 2) return t + step;
  return b > 0 ? 2 * c / (b + radical) : (radical - b) / (2 * a);
}

/// The poles ascend. They and the sum of the weights are below 8, while their gaps exceed about epsilon^2 and
/// the weights 2^-128. So offsets exceed `least_offset`, and nothing here overflows or underflows.
template <class Group>
class SecularEquation {
 public:
  TANDEM_SHARED SecularEquation(Group group, const Pole* poles, Index count)
      : group_(group), poles_(poles), count_(count) {}

  /// The root above pole k. Bisection takes over after `rational_steps`, and whenever one leaves the bracket.
  [[nodiscard]] TANDEM_SHARED Root root(Index k, int rational_steps = 24) const {
    const bool last = k + 1 == count_;
    Pole origin = poles_[k];
    Pole other = last ? Pole{} : poles_[k + 1];
    double t = last ? total_weight() : (other.value - origin.value) / 2;
    PoleSums far = sums_beyond(k, {origin.value, t});

    // A root in the upper half is sought in the mirror image, so that t stays positive.
    double sign = 1;
    if (!last && 1 + far.value + (other.weight - origin.weight) / t < 0) {
      sign = -1;
      other = origin;
      origin = poles_[k + 1];
    }

    double low = least_offset;
    double high = 2 * t;
    for (int step = 0; step < rational_steps + bisections; ++step) {
      PoleSums g{sign * (1 + far.value), 1 + far.size, far.slope, sign * far.bend};
      if (!last) g.add(other.weight, sign * (other.value - origin.value) - t);
      const double residual = g.value - origin.weight / t;
      const double next = rational_step(t, origin.weight, g);
      if (std::fabs(next - t) <= final_step * t) return {origin.value, sign * next};
      if (std::fabs(residual) <= DBL_EPSILON * g.size) break;

      (residual < 0 ? low : high) = t;
      if (high - low <= 2 * DBL_EPSILON * high) break;
      // Long steps can jump to and fro between the ends of the bracket, so the late ones take turns with
      // bisection.
      const bool trusted = step < 4 || step % 2 == 1 || std::fabs(next - t) <= t / 8;
      t = trusted && step < rational_steps && low < next && next < high ? next : std::sqrt(low * high);
      far = sums_beyond(k, {origin.value, sign * t});
    }
    return {origin.value, sign * t};
  }

  /// The factor for y_k that makes the computed roots exact, and so their vectors orthogonal (Gu and
  /// Eisenstat). Roots and poles interlace, which keeps the product of any of these ratios in range.
  [[nodiscard]] TANDEM_SHARED double correction(Index k, const Root* roots) const {
    const Pole pole = poles_[k];
    double product = 1;
    for (Index i = group_.rank(); i < count_; i += Group::size)
      product *= roots[i].minus(pole.value) / (i == k ? pole.weight : poles_[i].value - pole.value);
    return std::sqrt(group_.product(product));
  }

 private:
  static constexpr double least_offset = 0x1p-256;
  /// Geometric ones: 8 find the exponent, and 53 the digits.
  static constexpr int bisections = 64;
  /// The error after a rational step of this relative length is its cube.
  static constexpr double final_step = 0x1p-20;

  /// Over all poles but k and k + 1.
  [[nodiscard]] TANDEM_SHARED PoleSums sums_beyond(Index k, Root x) const {
    PoleSums sums;
    for (Index i = group_.rank(); i < count_; i += Group::size) {
      const Pole pole = poles_[i];
      if (i != k && i != k + 1) sums.add(pole.weight, -x.minus(pole.value));
    }
    return {group_.sum(sums.value), group_.sum(sums.size), group_.sum(sums.slope), group_.sum(sums.bend)};
  }

  /// Bounds the last root's offset.
  [[nodiscard]] TANDEM_SHARED double total_weight() const {
    double sum = 0;
    for (Index i = group_.rank(); i < count_; i += Group::size) sum += poles_[i].weight;
    return group_.sum(sum);
  }

  Group group_;
  const Pole* poles_;
  Index count_;
};

}  // namespace tandem::gpu::math
