// LAPACK's larfg on the host, with the kernels' arithmetic.
#pragma once

#include "cpu/blas.hpp"
#include "gpublas/math/householder.hpp"

namespace tandem::gpu {

template <Scalar T>
T inner_product(core::Given<HostView<const T>> x, core::Given<HostView<const T>> y) {
  T result{};
  cpu::gemv<T>(Op::adjoint, 1, x, y, 0, {&result, 1, 1});
  return result;
}

/// Reflector number `j`, for the column `x`. That becomes beta and the tail of v, and `v` gets all of it.
template <Scalar T>
math::Reflection<T> make_reflector(Index j, HostView<T> x, HostView<T> v) {
  const HostView<T> tail = v.row_block({1, x.rows()});
  int e = math::least_exponent<Real<T>>;
  for (Index i = 1; i < x.rows(); ++i) e = std::max(e, math::exponent(x(i, 0)));
  for (Index i = 1; i < x.rows(); ++i) v(i, 0) = x(i, 0) * math::power_of_two<Real<T>>(-e);
  const math::Reflection<T> h(x(0, 0), std::real(inner_product<T>(tail, tail)), e);

  for (Index i = 1; i < x.rows(); ++i)
    v(i, 0) = x(i, 0) = h.element(x(i, 0), static_cast<std::uint32_t>(i), static_cast<std::uint32_t>(j));
  v(0, 0) = 1;
  x(0, 0) = h.beta();
  return h;
}

}  // namespace tandem::gpu
