// The scan that keeps NaN and Inf from LAPACK's iterations, which may not return from them.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <type_traits>

#include "core/conventions.hpp"
#include "tandem/view.hpp"

namespace tandem::cpu {

using core::none_converged;
using core::not_finite;

/// Not 0 if there is a NaN or an infinity, for which alone 0 x is not 0. Without branches or sums of
/// floating-point numbers, the loop is vectorized.
template <Scalar T>
auto poison_in(const T* numbers, Index count) {
  using Bits = std::conditional_t<sizeof(Real<T>) == sizeof(float), std::uint32_t, std::uint64_t>;
  Bits poison = 0;
  for (const Real<T> part :
       std::span(reinterpret_cast<const Real<T>*>(numbers), (is_complex<T> ? 2 : 1) * count))
    poison |= std::bit_cast<Bits>(part * 0);
  return poison << 1;  // without the sign of -0
}

template <Scalar T>
bool all_finite(HostView<T> a) {
  for (Index j = 0; j < a.cols(); ++j) {
    if (poison_in(&a(0, j), a.rows()) != 0) return false;
  }
  return true;
}

}  // namespace tandem::cpu
