// Errors of the eigenvalues and eigenvectors of a general matrix, judged as in eigen_error.hpp.
// T is not deduced: write geev_error<T>(a, eigenvalues_of<T>(wr, wi), vl, vr).
#pragma once

#include <complex>
#include <vector>

#include "checks/residual.hpp"
#include "tandem/eigen.hpp"

namespace tandem::testing {

using Eigenvalues = std::vector<std::complex<double>>;

/// From the column `w` and, if T is real, the column `wi` of their imaginary parts.
template <Scalar T>
Eigenvalues eigenvalues_of(Input<T> w, Input<Real<T>> wi = {}) {
  Eigenvalues values(w.rows());
  for (Index j = 0; j < w.rows(); ++j) {
    values[j] = {std::real(w(j, 0)), is_complex<T> ? std::imag(w(j, 0)) : wi(j, 0)};
  }
  return values;
}

/// Which of its multiples of length 1 a complex eigenvector has to be.
enum class Phase : std::uint8_t { largest_real, any };

/// `vl` and `vr` are stored as LAPACK stores them, and either may be empty. The worst of
/// - the residuals A v - lambda v and u^H A - lambda u^H;
/// - each vector's distance from length 1, and from having a largest entry that is real;
/// - how far the eigenvalues are from giving the traces of A and A^2, which shows one that is missing.
/// If T is real, infinite unless complex eigenvalues come in conjugate pairs, the upper one first.
/// A solver that balances A by scaling makes the residuals of the balanced matrix small, and not always
/// these.
template <Scalar T>
double geev_error(Input<T> a, const Eigenvalues& w, Input<T> vl, Input<T> vr,
                  Method method = Method::automatic, Phase phase = Phase::largest_real);

/// Whether `t` is triangular but for a block for each conjugate pair of a real T, with `w` on its diagonal.
template <Scalar T>
bool holds_schur_form(Input<T> t, const Eigenvalues& w);

/// The worst of the residual A Z - Z T, Z's distance from unitary, and the traces as in `geev_error`. `z` may
/// be empty. Infinite unless `t` holds the Schur form, with blocks whose off-diagonal entries differ in sign.
template <Scalar T>
double schur_error(Input<T> a, Input<T> t, const Eigenvalues& w, Input<T> z,
                   Method method = Method::automatic);

/// How far `w`, in any order, is from the `known` eigenvalues of a normal matrix, against the largest.
template <Scalar T>
double spectrum_error(const Eigenvalues& known, Eigenvalues w);

/// What geevx says that it did to A: the B = D^-1 P^T A P D whose condition numbers it gives.
template <Scalar T>
struct Balancing {
  Range active;
  HostView<const Real<T>> scale;
  Real<T> norm = 0;
};

/// How far the norm is from the 1-norm of B. Infinite unless B is triangular outside the active rows and
/// columns, and D holds powers of two.
template <Scalar T>
double balancing_error(Input<T> a, const Balancing<T>& balancing);

/// How far `rconde` is from the cosine between each eigenvalue's left and right eigenvectors of B.
template <Scalar T>
double rconde_error(const Balancing<T>& balancing, const Eigenvalues& w, Input<T> vl, Input<T> vr,
                    Input<Real<T>> rconde);

/// What the host's geevx finds, in double precision and O(n^3) time.
struct Separations {
  Eigenvalues w;
  std::vector<double> rcondv;
  double norm = 0;  ///< of B
};

template <Scalar T>
Separations host_separations(Balance balance, Input<T> a);

/// An estimate depends on the Schur form that it was made from, so the threshold stands for a factor of
/// 10 sqrt(n) between `rcondv` and the host's value for the nearest eigenvalue.
template <Scalar T>
double rcondv_error(const Separations& known, const Eigenvalues& w, Input<Real<T>> rcondv);

}  // namespace tandem::testing
