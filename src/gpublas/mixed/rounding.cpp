#include "gpublas/mixed/rounding.hpp"

#include <bit>
#include <cmath>
#include <vector>

#include "cpu/blas.hpp"
#include "cpu/library/host_library.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {
namespace {

constexpr unsigned fraction_bits = 10;
constexpr unsigned dropped_bits = 23 - fraction_bits;
constexpr unsigned half_sign = 0x8000;
constexpr unsigned half_infinity = 0x7c00;

/// TF32 takes ties away from zero.
void round_to(float x, float& to) {
  const std::uint32_t raised = std::bit_cast<std::uint32_t>(x) + (1U << (dropped_bits - 1));
  to = std::isfinite(x) ? std::bit_cast<float>(raised >> dropped_bits << dropped_bits) : x;
}

/// FP16 takes them to even. A significand that rounds up to 2 carries into the exponent.
void round_to(float x, Half& to) {
  unsigned bits = std::isnan(x) ? half_infinity + 1 : half_infinity;
  if (std::abs(x) < 65520) {
    const int e = std::max(math::exponent(x), -14);
    const auto significand =
        static_cast<unsigned>(std::nearbyint(std::abs(x) * math::power_of_two<float>(10 - e)));
    bits = (static_cast<unsigned>(e + 14) << fraction_bits) + significand;
  }
  to = static_cast<Half>(std::signbit(x) ? bits | half_sign : bits);
}

float value_of(float x) { return x; }

float value_of(Half x) {
  const unsigned bits = static_cast<unsigned>(x) & ~half_sign;
  const unsigned above_least = std::max(bits >> fraction_bits, 1U) - 1;
  float size = static_cast<float>(bits - (above_least << fraction_bits)) *
               math::power_of_two<float>(static_cast<int>(above_least) - 24);
  if (bits >= half_infinity) size = bits == half_infinity ? INFINITY : NAN;
  return (static_cast<unsigned>(x) & half_sign) != 0 ? -size : size;
}

template <class Low>
std::vector<float> values_of(HostView<const Low> a) {
  std::vector<float> values;
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) values.push_back(value_of(a(i, j)));
  }
  return values;
}

}  // namespace

template <class Low>
void RoundOperand<Low>::reference() const {
  scalars->set_factors(alpha, beta);
  const auto factor = math::power_of_two<float>(scalars->shift(side));
  for (int part = 0; part < parts; ++part) {
    const HostView<Low> low = sim::open(advanced(to, part * distance));
    for (Index j = 0; j < low.cols(); ++j) {
      for (Index i = 0; i < low.rows(); ++i) {
        const float x = from(i, j) * factor;
        round_to(x, low(i, j));
        if (parts > 1 && part == side) round_to(x - value_of(low(i, j)), low(i, j));
      }
    }
  }
}

template <class Low>
void RoundedGemm<Low>::reference() const {
  const cpu::ThreadCap cap(1);
  for (Index k = 0; k < batch.count; ++k) {
    const std::vector<float> a = values_of(sim::open(advanced(first.a, k * batch.a)));
    const std::vector<float> b = values_of(sim::open(advanced(first.b, k * batch.b)));
    cpu::gemm<float>(first.op_a, first.op_b, *first.alpha, {a.data(), first.a.rows(), first.a.cols()},
                     {b.data(), first.b.rows(), first.b.cols()}, *first.beta,
                     sim::open(advanced(first.c, k * batch.c)));
  }
}

template void RoundOperand<Half>::reference() const;
template void RoundOperand<float>::reference() const;
template void RoundedGemm<Half>::reference() const;
template void RoundedGemm<float>::reference() const;

}  // namespace tandem::gpu
