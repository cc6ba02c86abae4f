// Errors of the Hermitian eigensolvers and of their steps, in the units of residual.hpp. A residual is judged
// column by column in the 2-norm, against the 2-norm of the matrix, with the allowance of qr_error.hpp.
// `d`, `e`, `tau` and `w` are columns. T is not deduced: write hetrd_error<T>(uplo, a, factors, d, e, tau).
#pragma once

#include <optional>
#include <vector>

#include "checks/residual.hpp"
#include "tandem/eigen.hpp"

namespace tandem::testing {

/// The worst entry of `result` - (alpha A x + beta y), against the terms summed in it. All three vectors are
/// columns. With beta = 0, y is not read.
template <Scalar T>
double hemv_error(Uplo uplo, T alpha, Input<T> a, Input<T> x, T beta, Input<T> y, Input<T> result);

/// The worse of A - Q T Q^H and the worst reflector's distance from a unitary matrix.
template <Scalar T>
double hetrd_error(Uplo uplo, Input<T> a, Input<T> factors, Input<Real<T>> d, Input<Real<T>> e, Input<T> tau,
                   Method method = Method::automatic);

/// Whether the diagonal of `factors` and the one beside it hold exactly `d` and `e`, as LAPACK leaves them.
template <Scalar T>
bool holds_tridiagonal(Uplo uplo, Input<T> factors, Input<Real<T>> d, Input<Real<T>> e);

/// How far `q` is from the product of hetrd's reflectors.
template <Scalar T>
double ungtr_error(Uplo uplo, Input<T> reflectors, Input<T> tau, Input<T> q,
                   Method method = Method::automatic);

/// How far `product` is from op(Q) C or C op(Q).
template <Scalar T>
double unmtr_error(Side side, Uplo uplo, Op trans, Input<T> reflectors, Input<T> tau, Input<T> c,
                   Input<T> product, Method method = Method::automatic);

/// With B = L L^H and C = `reduced`: A - L C L^H for Pencil::ax_lbx, and else C - L^H A L.
template <Scalar T>
double hegst_error(Pencil pencil, Uplo uplo, Input<T> a, Input<T> factor, Input<T> reduced,
                   Method method = Method::automatic);

/// A standard problem, or with `pencil` a generalized one. B must be well conditioned: the errors of every
/// solver that factors it grow with its condition number, and the allowance does not.
template <Scalar T>
struct Eigenproblem {
  Uplo uplo = Uplo::lower;
  HostView<const T> a;
  std::optional<Pencil> pencil = {};
  HostView<const T> b = {};
  HostView<const T> factor = {};  ///< of B. Without it, Pencil::bax_lx takes a factorization on the host.
};

/// How orthogonal a method promises its vectors to be.
enum class Orthogonality : std::uint8_t {
  by_construction,  ///< they are products of rotations or reflectors: the allowance grows as sqrt(n)
  by_accuracy,      ///< each is found by itself, as in LAPACK's heevr and heevx: n ulp, as in its own tests
};

/// The worse of the residual of the pairs (w(j), z(:, j)), and of Z^H Z - I, Z^H B Z - I or, for
/// Pencil::bax_lx, Z^H B^-1 Z - I. Infinite unless `w` ascends. There may be fewer than n pairs; if n pairs
/// pass, no eigenvalue is missing.
template <Scalar T>
double eigenpairs_error(const Eigenproblem<T>& problem, Input<Real<T>> w, Input<T> z,
                        Method method = Method::automatic,
                        Orthogonality orthogonality = Orthogonality::by_construction);

/// All eigenvalues, from the host LAPACK in double precision and O(n^3) time.
template <Scalar T>
std::vector<double> host_spectrum(const Eigenproblem<T>& problem);

/// How far `w` is from the `subset` of `spectrum`, against the largest eigenvalue. Infinite unless `w`
/// ascends and has the right length. An eigenvalue within rounding of an end of an interval may lie on either
/// side.
template <Scalar T>
double eigenvalue_error(const std::vector<double>& spectrum, const Subset& subset, Input<Real<T>> w);

}  // namespace tandem::testing
