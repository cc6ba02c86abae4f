// What the files behind host_lapack.hpp share.
#pragma once

#include <complex>
#include <stdexcept>
#include <utility>
#include <vector>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <cblas.h>
#include <lapacke.h>

#include "support/host_lapack.hpp"
#include "support/scalar.hpp"

// The _work forms leave out LAPACKE's scan for NaN, which would count against the host in a timing.
#define LAPACKE(name) \
  pick<T>(LAPACKE_s##name##_work, LAPACKE_d##name##_work, LAPACKE_c##name##_work, LAPACKE_z##name##_work)
#define LAPACKE_DRIVER(name) pick<T>(LAPACKE_s##name, LAPACKE_d##name, LAPACKE_c##name, LAPACKE_z##name)
#define LAPACKE_OR_UN(name)                                                             \
  pick<T>(LAPACKE_sor##name##_work, LAPACKE_dor##name##_work, LAPACKE_cun##name##_work, \
          LAPACKE_zun##name##_work)
#define LAPACKE_SY_HE(name) \
  pick<T>(LAPACKE_ssy##name, LAPACKE_dsy##name, LAPACKE_che##name, LAPACKE_zhe##name)

namespace tandem::testing::host {

inline constexpr int layout = LAPACK_COL_MAJOR;

inline lapack_int narrow(Index value) {
  if (!std::in_range<lapack_int>(value)) throw std::out_of_range("too large for the host LAPACK's integers");
  return static_cast<lapack_int>(value);
}

inline std::vector<lapack_int> narrow(HostView<const Index> ipiv) {
  std::vector<lapack_int> pivots(ipiv.rows());
  for (Index i = 0; i < ipiv.rows(); ++i) pivots[i] = narrow(ipiv(i, 0));
  return pivots;
}

constexpr char letter(auto option) { return static_cast<char>(option); }

template <Scalar T>
constexpr char adjoint_letter(Op op) {
  return letter(op == Op::adjoint && !is_complex<T> ? Op::transpose : op);
}

/// A size that came through a float may have been rounded down.
Index rounded_up(auto wanted) { return static_cast<Index>(std::real(wanted) * 1.001) + 1; }

/// Calls a routine whose last arguments are `work` and `lwork`, with as much as it asks for.
template <Scalar T>
Index with_workspace(auto routine, auto... arguments) {
  T wanted = 0;
  if (const Index info = routine(layout, arguments..., &wanted, -1); info != 0) return info;
  Matrix<T> work(rounded_up(wanted), 1);
  return routine(layout, arguments..., work.data(), narrow(work.rows()));
}

/// CBLAS takes a real factor by value, and a complex one by address.
template <Scalar T>
auto pass(const T& factor) {
  return pick<T>(factor, factor, &factor, &factor);
}

}  // namespace tandem::testing::host
